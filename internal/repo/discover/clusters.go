package discover

import (
	"cmp"
	"encoding/base64"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/appset"
)

// clusterOf gives one name to a cluster, whether an Application spells it by name or by server.
func clusterOf(l appManifest, destination argo.Destination, known []appset.Cluster) string {
	name, server := cmp.Or(l.Cluster, destination.Name), strings.TrimSuffix(destination.Server, "/")
	for _, cluster := range known {
		sameServer := name == "" && server != "" && strings.TrimSuffix(cluster.Server, "/") == server
		if cluster.Name == name || sameServer {
			name, server = cluster.Name, cluster.Server
			break
		}
	}
	if name+server == "" || (argo.Destination{Name: name, Server: server}).InCluster() {
		return l.home
	}
	return cmp.Or(name, appset.GuessedName(server), withoutUser(server))
}

// clusters returns the clusters that the settings list, or else those that Secrets among objects register.
func (ld *load) clusters(objects []*model.Object) appset.Clusters {
	byName := map[string]appset.Cluster{}
	for _, object := range objects {
		if cluster, ok := registeredBy(object); ok {
			byName[cluster.Name] = cluster
		}
	}
	for _, stated := range ld.opts.Config.Clusters {
		cluster := byName[stated.Name]
		cluster.Name = stated.Name
		cluster.Server = cmp.Or(stated.Server, cluster.Server)
		cluster.Labels = union(cluster.Labels, stated.Labels)
		cluster.Annotations = union(cluster.Annotations, stated.Annotations)
		byName[stated.Name] = cluster
	}
	found := appset.Clusters{Complete: len(ld.opts.Config.Clusters) > 0}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		cluster := byName[name]
		onlyNamedInCluster := name == argo.InCluster && cluster.Server == ""
		if argo.IsInClusterServer(cluster.Server) || onlyNamedInCluster {
			cluster.Server = argo.InClusterServer
		}
		// A repo that registers one other cluster is taken to register them all.
		found.Known = append(found.Known, cluster)
		found.Complete = found.Complete || cluster.Server != argo.InClusterServer
	}
	return found
}

// selfRegistrations returns the Secrets that give Argo CD's own cluster the name to which a root deploys. They are
// deployed under that very name, so they can't be found by looking on Argo CD's own cluster.
func selfRegistrations(world *model.World) []*model.Object {
	ofRoots := map[string]bool{}
	for _, app := range world.Apps {
		if app.Parent == nil && app.Set == nil {
			ofRoots[app.Cluster] = true
		}
	}
	if ofRoots[argo.InCluster] {
		return nil // such a Secret is then for another cluster's own Argo CD
	}
	var secrets []*model.Object
	for _, app := range world.Apps {
		for _, object := range app.Objects {
			cluster, ok := registeredBy(object)
			if ok && ofRoots[app.Cluster] && cluster.Name == app.Cluster && argo.IsInClusterServer(cluster.Server) {
				secrets = append(secrets, object)
			}
		}
	}
	return secrets
}

func union(base, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}

// registeredBy reads a cluster Secret, or the template from which a controller makes one.
// It never reads the credentials.
func registeredBy(object *model.Object) (appset.Cluster, bool) {
	secret, encoded := object.Body, true
	switch object.Kind {
	case "Secret":
	case "ExternalSecret":
		secret, encoded = object.Body.Map("spec", "target", "template"), false
	case "SealedSecret":
		secret, encoded = object.Body.Map("spec", "template"), false
	default:
		return appset.Cluster{}, false
	}
	if secret.String("metadata", "labels", appset.SecretTypeLabel) != "cluster" {
		return appset.Cluster{}, false
	}
	field := func(key string) string {
		text := secret.String("data", key)
		if encoded {
			decoded, _ := base64.StdEncoding.DecodeString(text) // What is encrypted reads as absent.
			text = cmp.Or(secret.String("stringData", key), string(decoded))
		}
		if !plainValue.MatchString(text) {
			return ""
		}
		return text
	}
	cluster := appset.Cluster{
		Name: field("name"), Server: withoutUser(field("server")), Project: field("project"),
		Labels: textsOf(secret.Map("metadata", "labels")), Annotations: textsOf(secret.Map("metadata", "annotations")),
	}
	return cluster, cluster.Name != ""
}

// plainValue tells a name or a URL from a template, a placeholder and ciphertext.
var plainValue = regexp.MustCompile(`^\w[\w.:/@-]*$`)

func textsOf(fields kube.Fields) map[string]string {
	texts := map[string]string{}
	for key := range fields {
		texts[key] = fields.String(key)
	}
	return texts
}

// reportedCluster returns the destination of an app in the evidence for which the world has only a guess.
func (ld *load) reportedCluster(world *model.World) appset.Cluster {
	for _, evidence := range ld.opts.Evidence {
		named := slices.ContainsFunc(world.Apps, func(app *model.App) bool {
			return app.Name == evidence.App && app.Cluster != appset.PlaceholderCluster
		})
		guessed := slices.ContainsFunc(world.Apps, func(app *model.App) bool {
			return app.Cluster == appset.PlaceholderCluster && answersTo(app, evidence.App)
		})
		switch {
		case named || !guessed || evidence.Cluster == "":
		case argo.IsInClusterServer(evidence.Cluster):
			return appset.Cluster{Server: argo.InClusterServer}
		case strings.Contains(evidence.Cluster, "://"):
			return appset.Cluster{Server: evidence.Cluster}
		default:
			return appset.Cluster{Name: evidence.Cluster}
		}
	}
	return appset.Cluster{}
}

func answersTo(app *model.App, name string) bool {
	matches, _ := path.Match(app.Pattern, name)
	fitsPattern := matches && name != ""
	return app.Name == name || fitsPattern
}

// providedAPIs lists what the CRDs of each of these clusters serve, in both forms that Argo CD passes to Helm.
func providedAPIs(world *model.World, clusters map[string]bool) map[string][]string {
	provided := map[string][]string{}
	for _, app := range world.Apps {
		if !clusters[app.Cluster] {
			continue
		}
		for _, object := range app.Objects {
			if object.IsCRD() {
				provided[app.Cluster] = append(provided[app.Cluster], servedBy(object.Body.Map("spec"))...)
			}
		}
	}
	for cluster, versions := range provided {
		slices.Sort(versions)
		provided[cluster] = slices.Compact(versions)
	}
	return provided
}

func servedBy(crd kube.Fields) []string {
	var served []string
	for _, version := range append(crd.List("versions"), kube.Fields{"name": crd["version"]}) {
		if name := version.String("name"); name != "" && version["served"] != false {
			groupVersion := crd.String("group") + "/" + name
			served = append(served, groupVersion, groupVersion+"/"+crd.String("names", "kind"))
		}
	}
	return served
}
