package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/report"
	"github.com/syncmend/syncmend/internal/text/escape"
)

type renderCommand struct {
	input  inputFlags
	report reportFlags
}

// renderedApp is an app in the JSON of render: its entry of the report, with what it renders to.
type renderedApp struct {
	model.AppReport
	Manifests []json.RawMessage `json:"manifests"`

	objects []*model.Object
}

func newRenderCommand() *cobra.Command {
	var render renderCommand
	cmd := &cobra.Command{
		Use:   "render [DIR]",
		Short: "Print the objects that Argo CD would apply",
		Long: `Print what each app in DIR renders to, with the values of Secrets masked.
What can't be rendered is named on standard error.`,
		Example: `  syncmend render --app shop
  syncmend render --format json | jq '.apps[].manifests[].kind'`,
		RunE: render.run,
	}
	render.input.addRepoFlags(cmd)
	addFormat(cmd, &render.report.format, "yaml", "json")
	cmd.Flags().BoolVar(&render.report.strict, "strict", false, "fail if an app wasn't rendered in full")
	return cmd
}

func (r *renderCommand) run(cmd *cobra.Command, args []string) error {
	opts, err := r.input.options(cmd, args)
	if err != nil {
		return err
	}
	result, err := withProgress(cmd, opts, engine.Scan)
	if err != nil {
		return err
	}
	apps, write := renderedApps(result, opts.Apps), writeYAML
	if r.report.format == "json" {
		write = writeManifests
	}
	if err := output(cmd, func(w io.Writer) error { return write(w, apps) }); err != nil {
		return err
	}
	var printed model.Report
	for _, app := range apps {
		printed.Apps = append(printed.Apps, app.AppReport)
		if app.Rendered != model.Full {
			warn(cmd, app.Name+" was not rendered in full: "+app.Reason)
		}
	}
	return r.report.outcome(cmd, &printed, false)
}

// renderedApps returns the report's apps. Given names, it leaves out the apps that those only wait for.
func renderedApps(result *engine.Result, names []string) []renderedApp {
	type key struct{ world, app string }
	objects := map[key][]*model.Object{}
	for _, world := range result.Repo.Worlds {
		for _, app := range world.Apps {
			// The catalog's stand-ins are not what Argo CD applies.
			isStandIn := func(o *model.Object) bool { return o.StandIn != nil }
			objects[key{world.Name, app.Name}] = slices.DeleteFunc(slices.Clone(app.Objects), isStandIn)
		}
	}
	var all, named []renderedApp
	for _, entry := range result.Report.Apps {
		entry.Sources = append([]model.Source{}, entry.Sources...)
		app := renderedApp{AppReport: entry, Manifests: []json.RawMessage{}, objects: objects[key{entry.World, entry.Name}]}
		all = append(all, app)
		if slices.Contains(names, app.Name) {
			named = append(named, app)
		}
	}
	if len(named) > 0 {
		return named
	}
	return all
}

func writeYAML(w io.Writer, apps []renderedApp) error {
	out := bufio.NewWriter(w)
	for _, app := range apps {
		for _, object := range app.objects {
			masked, err := manifest.Masked(object)
			if err != nil {
				return fmt.Errorf("app %s: %w", app.Name, err)
			}
			origin := object.Origin.File
			if origin == "" {
				origin = object.Origin.Remote
			}
			fmt.Fprintf(out, "---\n# %s\n%s",
				escape.Terminal("app: "+app.Name+", world: "+app.World+", source: "+origin), masked)
		}
	}
	return out.Flush()
}

func writeManifests(w io.Writer, apps []renderedApp) error {
	for i, app := range apps {
		for _, object := range app.objects {
			masked, err := manifest.Masked(object)
			if err == nil {
				masked, err = yaml.YAMLToJSON(masked)
			}
			if err != nil {
				return fmt.Errorf("app %s: %w", app.Name, err)
			}
			apps[i].Manifests = append(apps[i].Manifests, json.RawMessage(masked))
		}
	}
	return report.WriteJSON(w, struct {
		Schema int           `json:"schema"`
		Apps   []renderedApp `json:"apps"`
	}{1, append([]renderedApp{}, apps...)})
}
