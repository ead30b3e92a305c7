package child

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/analysis/needs"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/rehearse/cluster"
	"github.com/syncmend/syncmend/internal/rehearse/fake"
	"github.com/syncmend/syncmend/internal/rehearse/guard"
	"github.com/syncmend/syncmend/internal/rehearse/judge"
	"github.com/syncmend/syncmend/internal/rehearse/kubeapi"
	"github.com/syncmend/syncmend/internal/text/redact"
)

func (j job) boot(ctx context.Context, dir string, files []cluster.File, progress func(string)) (_ *Answer, err error) {
	planned := j.Plan
	if planned.Fakes.Known, err = needs.Load(planned.Controllers, nil); err != nil {
		return nil, err
	}
	progress("starting Kubernetes and Argo CD")
	running, err := cluster.Start(ctx, cluster.Options{
		Programs:  j.Programs,
		Dir:       dir,
		Namespace: planned.Namespace,
		Settings:  planned.Guard.Settings,
		Params:    planned.Params,
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, running.Stop()) }()

	answer := &Answer{}
	if answer.ArgoVersion, err = running.ArgoVersion(); err != nil {
		return nil, err
	}
	fakes := fake.Start(running.Context(), running.API, planned.Fakes)
	if err := errors.Join(guard.Install(running, &planned.Guard, fakes.Webhook), j.serve(running, files)); err != nil {
		return nil, err
	}
	if err := j.supply(running, fakes); err != nil {
		return nil, err
	}
	progress("applying the roots")
	trial := judge.Trial{Roots: planned.Roots, Progress: func(line string) {
		name, _, _ := strings.Cut(line, ":")
		if _, takesPart := planned.Guard.Apps[name]; takesPart {
			progress(redact.Text(line))
		}
	}}
	if answer.Result, err = judge.Run(ctx, running, fakes, trial); err != nil {
		return nil, err
	}
	answer.Imitated = fakes.Used()
	answer.Refused = running.Refused()
	answer.Live = liveObjects(running.API, answer.Apps)
	return answer, nil
}

func (j job) serve(running *cluster.Cluster, files []cluster.File) error {
	var standIns []cluster.File
	for name, data := range j.Plan.StandIns {
		standIns = append(standIns, cluster.File{Name: name, Data: data})
	}
	for url, content := range map[string][]cluster.File{guard.WorkTreeURL: files, guard.StandInURL: standIns} {
		repo, err := running.NewRepo(url)
		if err == nil {
			_, err = repo.Commit(slices.Values(content))
		}
		if err != nil {
			return fmt.Errorf("commit the work tree to a scratch repository: %w", err)
		}
		if url == guard.WorkTreeURL {
			for _, served := range j.Plan.Guard.ServedURLs() {
				running.ServeGit(served, repo.GitDir)
			}
		}
	}
	return nil
}

// supply returns once what is there from the start is in place. That takes a round for the namespaces and CRDs, and
// one for what is in them.
func (j job) supply(running *cluster.Cluster, fakes *fake.Fakes) error {
	for _, supply := range j.Plan.Supplies {
		fakes.AddSupply(supply)
	}
	for range 3 {
		began := time.Now()
		err := running.Await("what comes from outside the repo", func() error {
			if !fakes.IdleSince(began, nil) {
				return errors.New("it is still being created")
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// liveObjects reads the objects of each unsettled app, the CRDs of their kinds, and the Pods and events around them.
func liveObjects(api *kubeapi.Client, apps []judge.App) []kube.Fields {
	var live []kube.Fields
	namespaces := map[string]bool{}
	seen := map[string]bool{}
	add := func(resource kubeapi.Resource, namespace, name string) {
		key := fmt.Sprint(resource, namespace, "/", name)
		if seen[key] {
			return
		}
		seen[key] = true
		if object, err := api.Get(resource, namespace, name); err == nil {
			live = append(live, object)
		}
	}
	for _, app := range apps {
		if app.Settled {
			continue
		}
		applied := app.Object.List("status", "operationState", "syncResult", "resources")
		for _, each := range slices.Concat(app.Object.List("status", "resources"), applied) {
			version := strings.TrimPrefix(each.String("group")+"/"+each.String("version"), "/")
			resource, namespaced, err := api.ResourceOf(version, each.String("kind"))
			if err != nil || resource == kubeapi.Applications {
				continue
			}
			namespace := ""
			if namespaced {
				namespace = each.String("namespace")
			}
			namespaces[namespace] = true
			add(resource, namespace, each.String("name"))
			if !kube.IsBuiltInGroup(resource.Group) {
				add(kubeapi.CRDs, "", resource.Resource+"."+resource.Group)
			}
		}
	}
	for _, resource := range []kubeapi.Resource{kubeapi.ReplicaSets, kubeapi.Pods, kubeapi.Events} {
		for _, object := range api.List(resource) {
			if namespaces[kubeapi.Namespace(object)] {
				live = append(live, object)
			}
		}
	}
	return live
}
