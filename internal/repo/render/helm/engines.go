package helm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	chart3 "helm.sh/helm/v3/pkg/chart"
	loader3 "helm.sh/helm/v3/pkg/chart/loader"
	chartutil3 "helm.sh/helm/v3/pkg/chartutil"
	engine3 "helm.sh/helm/v3/pkg/engine"
	common4 "helm.sh/helm/v4/pkg/chart/common"
	commonutil4 "helm.sh/helm/v4/pkg/chart/common/util"
	archive4 "helm.sh/helm/v4/pkg/chart/loader/archive"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	loader4 "helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil4 "helm.sh/helm/v4/pkg/chart/v2/util"
	engine4 "helm.sh/helm/v4/pkg/engine"
	"k8s.io/client-go/kubernetes/scheme"
)

// skipSchemas keeps Helm from following a schema's $ref to a URL or to a file outside the repo. See breachesIn.
const skipSchemas = true

// texts holds a render's output under Helm's names for the files.
type texts struct {
	templates map[string]string
	crds      map[string]string
	// breaches are those of the values, which are known even if a template then fails.
	breaches []breach
}

func renderWith3(files []file, values map[string]any, release Release) (texts, error) {
	buffered := make([]*loader3.BufferedFile, len(files))
	for i, f := range files {
		buffered[i] = &loader3.BufferedFile{Name: f.name, Data: f.data}
	}
	loaded, err := loader3.LoadFiles(buffered)
	if err != nil {
		return texts{}, err
	}
	dropSharedNulls(values, loaded.Values)
	if err := chartutil3.ProcessDependenciesWithMerge(loaded, values); err != nil {
		return texts{}, err
	}
	version, err := chartutil3.ParseKubeVersion(release.KubeVersion)
	if err != nil {
		return texts{}, fmt.Errorf("kubeVersion: %w", err)
	}
	capabilities := chartutil3.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, BuiltinAPIs(), release.APIVersions)
	options := chartutil3.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	top, err := chartutil3.ToRenderValuesWithSchemaValidation(loaded, values, options, capabilities, skipSchemas)
	if err != nil {
		return texts{}, err
	}
	final, _ := top["Values"].(chartutil3.Values)
	dropSubchartNulls(final, loaded)
	out := texts{crds: map[string]string{}}
	if !release.SkipSchema {
		read := func(c *chart3.Chart) (string, []byte, []*chart3.Chart) { return c.Name(), c.Schema, c.Dependencies() }
		out.breaches = breachesIn(loaded, read, final, nil)
	}
	for _, crd := range loaded.CRDObjects() {
		out.crds[filepath.ToSlash(crd.Filename)] = string(crd.File.Data)
	}
	out.templates, err = engine3.Engine{}.Render(loaded, top)
	return out, err
}

func renderWith4(files []file, values map[string]any, release Release) (texts, error) {
	buffered := make([]*archive4.BufferedFile, len(files))
	for i, f := range files {
		buffered[i] = &archive4.BufferedFile{Name: f.name, Data: f.data}
	}
	loaded, err := loader4.LoadFiles(buffered)
	if err != nil {
		return texts{}, err
	}
	if err := chartutil4.ProcessDependencies(loaded, values); err != nil {
		return texts{}, err
	}
	version, err := common4.ParseKubeVersion(release.KubeVersion)
	if err != nil {
		return texts{}, fmt.Errorf("kubeVersion: %w", err)
	}
	capabilities := common4.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, BuiltinAPIs(), release.APIVersions)
	options := common4.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	top, err := commonutil4.ToRenderValuesWithSchemaValidation(loaded, values, options, capabilities, skipSchemas)
	if err != nil {
		return texts{}, err
	}
	out := texts{crds: map[string]string{}}
	if final, _ := top["Values"].(common4.Values); !release.SkipSchema {
		read := func(c *chart4.Chart) (string, []byte, []*chart4.Chart) { return c.Name(), c.Schema, c.Dependencies() }
		out.breaches = breachesIn(loaded, read, final, nil)
	}
	for _, crd := range loaded.CRDObjects() {
		out.crds[filepath.ToSlash(crd.Filename)] = string(crd.File.Data)
	}
	out.templates, err = engine4.Engine{}.Render(loaded, top)
	return out, err
}

// BuiltinAPIs lists what every cluster serves, in the form group/version/Kind that Argo CD passes and Helm's
// defaults lack. The caller must not change the list.
func BuiltinAPIs() []string { return builtinAPIs() }

var builtinAPIs = sync.OnceValue(func() []string {
	apis := []string{"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		_, isResource := goType.FieldByName("ObjectMeta")
		if isStable := !strings.ContainsAny(kind.Version, "ab_"); isStable && isResource {
			apis = append(apis, kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	slices.Sort(apis)
	return apis
})
