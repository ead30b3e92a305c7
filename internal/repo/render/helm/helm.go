package helm

import (
	"cmp"
	"fmt"

	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// Cluster is what a chart is told about the cluster, and which Helm renders it.
type Cluster struct {
	Helm4       bool   `json:",omitempty"`
	KubeVersion string `json:",omitempty"`
	// APIVersions are served besides the built-in ones.
	APIVersions []string `json:",omitempty"`
}

// Release is one run of helm template.
type Release struct {
	Cluster
	Name      string
	Namespace string
	// Values and then Parameters run from the lowest precedence to the highest.
	Values     []Values
	Parameters []Parameter
	// ValuesUnseen is set when some values were out of reach, so that a failure may not be the chart's fault.
	ValuesUnseen bool

	SkipCRDs, SkipTests, SkipHooks, SkipSchema bool
}

// RenderFolder renders the chart in a folder of a checkout.
func RenderFolder(session *job.Session, files *job.Files, dir string, release Release) job.Output {
	chart, err := newLoader(session).folder(files, dir, 0)
	if err == nil {
		err = chart.addDependencies(session, files, dir)
	}
	if err != nil {
		return job.Failed(model.Location{}, files.Place(err))
	}
	return render(session, chart, release)
}

// RenderRemote renders a chart of a chart repository. If it can't be fetched, its gap is put at the given place.
func RenderRemote(session *job.Session, remote model.Remote, at model.Location, release Release) job.Output {
	chart, err := newLoader(session).fetch(remote, at)
	if err != nil {
		return job.Failed(at, err)
	}
	return render(session, chart, release)
}

// RenderUnseen yields the gap, with its stand-ins, for a source that may be a chart and couldn't be fetched.
func RenderUnseen(session *job.Session, remote model.Remote, cause error, release Release) job.Output {
	out := render(session, placeholder("unseen", absence{remote: remote, cause: cause}), release)
	out.Refusals = nil // it may as well be no chart
	return out
}

func render(session *job.Session, chart *chart, release Release) job.Output {
	if session.Waiting() {
		return job.Output{}
	}
	release.Namespace = cmp.Or(release.Namespace, "default")
	missing := release.readFrom(chart)
	run := &run{session: session, root: chart, release: release}
	if missing != nil {
		run.out.Fail(model.Location{}, missing)
	}
	run.out.AskedAPIs = chart.askedAPIs()
	if err := run.all(); err != nil {
		run.out.Fail(model.Location{File: chart.localFile(chartFile)}, err)
	}
	run.addRefusals()
	for chart := range chart.all() {
		if chart.chosen != "" {
			run.out.Remark(fmt.Sprintf("chart %s was rendered at version %s", chart.metadata.Name, chart.chosen))
		}
	}
	return run.out
}
