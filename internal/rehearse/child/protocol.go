package child

import (
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/plan"
)

// modeVariable marks the child. Its value is one of the two modes.
const (
	modeVariable = "SYNCMEND_REHEARSAL"
	inNamespaces = "namespaces"
	onLoopback   = "loopback"
)

// job is the first JSON value on the child's standard input. The work tree's files follow, and then one with no name.
type job struct {
	Programs cluster.Programs
	Plan     *plan.Plan
}

// message is a JSON value on the child's standard output. One field is set.
type message struct {
	// Dir is the folder that the child works in. It is the first message, and shows that the child could start.
	Dir      string  `json:",omitempty"`
	Progress string  `json:",omitempty"`
	Answer   *Answer `json:",omitempty"`
	Error    string  `json:",omitempty"`
}

// Answer is what one rehearsal showed.
type Answer struct {
	judge.Result
	ArgoVersion string
	// Imitated names the fakes that had work.
	Imitated []string
	// Refused lists the hosts and repos that Argo CD asked for in vain.
	Refused []string
	// Live holds the objects of the apps that didn't settle. It has Secrets with their values.
	Live []kube.Fields
	// PrivateNetwork is set if the processes ran in a network namespace of their own.
	PrivateNetwork bool
}
