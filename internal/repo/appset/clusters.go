package appset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/kube"
)

const (
	// SecretTypeLabel makes a Secret register a cluster when its value is "cluster".
	SecretTypeLabel = "argocd.argoproj.io/secret-type"
	// PlaceholderCluster stands for whichever clusters a selector finds when none is known.
	PlaceholderCluster = UnknownPrefix + "cluster"
)

// Cluster is a cluster that is registered with Argo CD.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string `json:",omitempty"`
}

// Clusters is what is known of the registered clusters.
type Clusters struct {
	Known []Cluster
	// Complete is set when there are no others, so that nothing is guessed.
	Complete bool
	// Reported is a cluster that evidence shows to exist, by name or server alone. It takes the placeholder's place.
	Reported Cluster
}

func (c Cluster) isDestinationOf(app kube.Fields) bool {
	destination := argo.DecodeApplication(app).Spec.Destination
	return destination.Name == c.Name || destination.Server == c.Server
}

// A cluster whose address is unknown gets one that can't resolve.
const guessedScheme, guessedDomain = "https://", ".invalid"

// GuessedName returns the cluster for which an address was made up, or "".
func GuessedName(server string) string {
	if name, madeUp := strings.CutSuffix(server, guessedDomain); madeUp {
		return strings.TrimPrefix(name, guessedScheme)
	}
	return ""
}

// guess says how we came by a cluster that is registered nowhere in sight.
type guess int

const (
	notGuessed guess = iota
	fromMergeKey
	fromEvidence
	localOnly
	placeholder
)

func (g guess) remark(cluster string) string {
	const remedy = "; list the clusters in .syncmend.yaml to settle it"
	switch g {
	case fromMergeKey:
		return fmt.Sprintf("the cluster %q is taken from a merge key, and its labels are unknown", cluster) + remedy
	case fromEvidence:
		return fmt.Sprintf("the cluster %q is taken from the evidence, and its labels are unknown", cluster) + remedy
	case localOnly:
		return "only a running Argo CD knows the clusters, so this app is for its own" + remedy
	default:
		return "only a running Argo CD knows the clusters, so this app is for a placeholder that stands for them all" + remedy
	}
}

func (g *generator) clusterRows(spec kube.Fields, in scope) ([]row, error) {
	selector, err := parseSelector(spec.Map("selector"))
	if err != nil {
		return nil, err
	}
	rows := g.knownClusterRows(selector)
	hasInCluster := slices.ContainsFunc(rows, func(r row) bool { return r.Cluster.Server == argo.InClusterServer })
	if len(rows) == 0 && !g.clusters.Complete && !in.overriding {
		rows = g.guessedClusterRows(selector, in.keyed)
	} else if len(selector) == 0 && !hasInCluster {
		rows = append(rows, g.clusterRow(Cluster{Name: argo.InCluster, Server: argo.InClusterServer}, notGuessed))
	}
	if err := g.addValues(rows, spec.Map("values"), in); err != nil || !spec.Bool("flatList") {
		return rows, err
	}
	var flat row
	clusters := []any{}
	for _, r := range rows {
		if !r.Fallback {
			flat, clusters = flat.with(r, nil), append(clusters, map[string]any(r.Params))
		}
	}
	flat.Params = kube.Fields{"clusters": clusters}
	return []row{flat}, nil
}

func (g *generator) knownClusterRows(s selector) []row {
	var rows []row
	for _, cluster := range g.clusters.Known {
		labels := anyMap(cluster.Labels)
		labels[SecretTypeLabel] = "cluster"
		if s.matches(labels, false) {
			rows = append(rows, g.clusterRow(cluster, notGuessed))
		}
	}
	return rows
}

func (g *generator) guessedClusterRows(s selector, keyed []Cluster) []row {
	var rows []row
	for _, cluster := range keyed {
		cluster.Labels = s.implied()
		rows = append(rows, g.clusterRow(cluster, fromMergeKey))
	}
	last, how := Cluster{Name: PlaceholderCluster}, placeholder
	switch reported := g.clusters.Reported; {
	case reported.Name != "" || reported.Server != "":
		last, how = Cluster{Name: cmp.Or(reported.Name, PlaceholderCluster), Server: reported.Server}, fromEvidence
	case len(s) == 0:
		last, how = Cluster{Name: argo.InCluster}, localOnly
	}
	if last.Name == PlaceholderCluster {
		g.unknowns[PlaceholderCluster] = true
	}
	last.Labels = s.implied()
	fallback := g.clusterRow(last, how)
	fallback.Fallback = len(keyed) > 0
	return append(rows, fallback)
}

func (g *generator) clusterRow(cluster Cluster, how guess) row {
	if cluster.Name == argo.InCluster {
		cluster.Server = cmp.Or(cluster.Server, argo.InClusterServer)
	}
	cluster.Server = cmp.Or(cluster.Server, guessedScheme+normalize(cluster.Name)+guessedDomain)
	// In a map of strings, as Argo CD has here, a missing key reads as "". A guessed cluster's maps must take additions.
	metadata := map[string]any{"labels": cluster.Labels, "annotations": cluster.Annotations}
	if how != notGuessed {
		metadata = map[string]any{"labels": anyMap(cluster.Labels), "annotations": anyMap(cluster.Annotations)}
	}
	params := g.inDialect(kube.Fields{
		"name": cluster.Name, "nameNormalized": normalize(cluster.Name),
		"server": cluster.Server, "project": cluster.Project, "metadata": metadata,
	})
	return row{Params: params, Cluster: &Cluster{Name: cluster.Name, Server: cluster.Server}, Guess: how}
}

// appendKeyedClusters adds the clusters that rows name, if the merge is keyed by cluster.
func appendKeyedClusters(clusters []Cluster, rows []row, keys []string) []Cluster {
	for _, r := range rows {
		keyed := kube.Fields{}
		for _, key := range keys {
			keyed[key] = r.Params[key]
		}
		server := keyed.String("server")
		if server == argo.InClusterServer && keyed.String("name") == "" {
			keyed["name"] = argo.InCluster
		}
		host := normalize(strings.TrimPrefix(server, "https://"))
		name := cmp.Or(keyed.String("name"), keyed.String("nameNormalized"), host)
		isListed := slices.ContainsFunc(clusters, func(c Cluster) bool { return c.Name == name })
		if name != "" && r.Cluster == nil && !isListed {
			clusters = append(slices.Clip(clusters), Cluster{Name: name, Server: server})
		}
	}
	return clusters
}
