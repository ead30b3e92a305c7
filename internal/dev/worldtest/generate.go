package worldtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Gate is the Application health check of a generated repo.
type Gate int

// The gates.
const (
	NoGate     Gate = iota
	HealthGate      // copies the child's health
	SyncedGate      // wants Synced and Healthy
)

// Layout is how a generated repo's apps come about.
type Layout int

// The layouts.
const (
	Loose Layout = iota
	AppOfApps
	Rolling
)

// Stages is the number of RollingSync steps in a Rolling repo.
const Stages = 3

// Repo is a generated repo, in terms that need no YAML to understand.
type Repo struct {
	Layout Layout
	Gate   Gate
	Apps   []App
}

// App is one Application. All share one namespace.
type App struct {
	Name string
	// Order is its wave under a root, or its RollingSync step.
	Order int
	// Retries is nil for Argo CD's default, and negative for no limit.
	Retries *int
	Objects []Object
}

// Object is a Secret, a CRD, a custom resource ("Widget"), a Deployment, a StatefulSet or a Job.
type Object struct {
	Kind, Name string
	Wave       int
	// Hook is the phase of a hook Job.
	Hook string
	// Secrets are what a pod reads, and Defines the group that a CRD serves or a Widget uses.
	Secrets    []string
	Defines    string
	SkipDryRun bool
}

// Generate gives the same repo for the same seed. Every need has a provider somewhere.
func Generate(seed uint64) Repo {
	random := rand.New(rand.NewPCG(seed, 1))
	repo := Repo{Layout: Layout(random.IntN(3)), Gate: Gate(random.IntN(3)), Apps: make([]App, 1+random.IntN(4))}
	for i := range repo.Apps {
		repo.Apps[i] = App{Name: fmt.Sprint("app", i), Order: random.IntN(Stages)}
		if limit := []int{-1, 0, 20, 5, 5, 5}[random.IntN(6)]; limit != 5 && repo.Layout != Rolling {
			repo.Apps[i].Retries = &limit
		}
	}
	count := 0
	place := func(at int, object Object) string {
		object.Name = fmt.Sprint("o", count)
		object.Wave = []int{-1, 0, 0, 0, 1}[random.IntN(5)]
		repo.Apps[at].Objects = append(repo.Apps[at].Objects, object)
		count++
		return object.Name
	}
	for at := range repo.Apps {
		var own []string
		for range 1 + random.IntN(2) {
			provider := at
			if random.IntN(3) == 0 {
				provider = random.IntN(len(repo.Apps))
			}
			switch kind := []string{"Deployment", "StatefulSet", "Job", "Widget"}[random.IntN(4)]; kind {
			case "Widget":
				group := fmt.Sprintf("g%d.example.com", count)
				place(provider, Object{Kind: "CustomResourceDefinition", Defines: group})
				place(at, Object{Kind: kind, Defines: group, SkipDryRun: random.IntN(4) == 0})
			default:
				if len(own) == 0 || random.IntN(2) == 0 {
					own = append(own, place(provider, Object{Kind: "Secret"}))
				}
				object := Object{Kind: kind, Secrets: slices.Clone(own)}
				if kind == "Job" {
					object.Hook = []string{"", "PreSync", "Sync", "PostSync"}[random.IntN(4)]
				}
				place(at, object)
			}
		}
	}
	return repo
}
