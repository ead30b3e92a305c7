package fake

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
)

// Config says what the fakes believe.
type Config struct {
	// Known describes the operators.
	Known *needs.Knowledge `json:"-"`
	// Given are objects that count as present, though the cluster lacks them.
	Given []kube.Ref
	// Installed names the operators that count as running from the start.
	Installed []string
	// Annotated are the kinds whose health is told by HealthAnnotation, for Argo CD to read with HealthCheck. Their
	// operator counts as running unless it is a known one.
	Annotated []kube.GroupKind
	// ClearCABundles makes the API server trust the fake webhooks where their configuration names another authority.
	ClearCABundles bool
}

// Fakes acts on one cluster.
type Fakes struct {
	api    *kubeapi.Client
	config Config
	given  map[kube.Ref]bool

	// Only the goroutine that plays uses these.
	startable map[string]time.Time
	written   map[string]podState
	runs      map[string][]string
	reported  map[string]argo.Health

	mu       sync.Mutex
	faults   []PodFault
	supplies []*Supply
	// worked holds, for each namespace, when there last was work to do in it.
	worked map[string]time.Time
	// played is when the last finished round began.
	played  time.Time
	used    map[string]bool
	reasons map[string]string
}

const interval = 250 * time.Millisecond

// Start plays the fakes until ctx ends.
func Start(ctx context.Context, api *kubeapi.Client, config Config) *Fakes {
	f := &Fakes{
		api:       api,
		config:    config,
		given:     map[kube.Ref]bool{},
		startable: map[string]time.Time{},
		written:   map[string]podState{},
		runs:      map[string][]string{},
		reported:  map[string]argo.Health{},
		worked:    map[string]time.Time{},
		used:      map[string]bool{},
		reasons:   map[string]string{},
	}
	for _, ref := range config.Given {
		f.given[ref] = true
	}
	go func() {
		for {
			f.play()
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
		}
	}()
	return f
}

// play does one round. A write that fails is tried again in the next.
func (f *Fakes) play() {
	began := time.Now()
	f.clearCABundles()
	f.bindClaims()
	f.runPods()
	f.assignAddresses()
	f.markAutoscalers()
	f.createSupplies()
	f.runOperators()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.played = began
}

// work notes that a fake has something to do in a namespace.
func (f *Fakes) work(fake, namespace string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.worked[namespace] = time.Now()
	f.used[fake] = true
}

// IdleSince reports whether a whole round since a moment has found nothing to do in these namespaces.
func (f *Fakes) IdleSince(moment time.Time, namespaces map[string]bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for namespace := range namespaces {
		if !f.worked[namespace].Before(f.played) {
			return false
		}
	}
	return f.played.After(moment)
}

// Used names the fakes that have had work so far.
func (f *Fakes) Used() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.used))
}

// WhyNotReady says what keeps a Pod or a custom resource from turning ready. It is "" if nothing does.
func (f *Fakes) WhyNotReady(object kube.Fields) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reasons[kubeapi.UID(object)]
}

func (f *Fakes) noteReason(object kube.Fields, reason string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reasons[kubeapi.UID(object)] = reason
}

func timestamp(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }

func condition(conditionType string, holds bool, reason, message string) kube.Fields {
	status := "False"
	if holds {
		status = "True"
	}
	return kube.Fields{
		"type": conditionType, "status": status, "reason": reason, "message": message,
		"lastTransitionTime": timestamp(time.Now()),
	}
}
