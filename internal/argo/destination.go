package argo

import "regexp"

// The name and the address of the cluster on which Argo CD itself runs.
const (
	InCluster       = "in-cluster"
	InClusterServer = "https://kubernetes.default.svc"
)

// Destination is where an app deploys to. It names the cluster either by Name or by Server.
type Destination struct {
	Name      string
	Server    string
	Namespace string
}

// InCluster reports whether the destination is the cluster on which Argo CD itself runs.
func (d Destination) InCluster() bool { return d.Name == InCluster || IsInClusterServer(d.Server) }

var inClusterServer = regexp.MustCompile(`^https://kubernetes\.default(\.svc(\.cluster\.local)?)?(:443)?/?$`)

// IsInClusterServer reports whether a URL is one of those by which a pod reaches its own API server.
func IsInClusterServer(server string) bool { return inClusterServer.MatchString(server) }

// IsInCluster is Destination.InCluster for a text that may be a cluster's name or its server.
func IsInCluster(nameOrServer string) bool {
	return Destination{Name: nameOrServer, Server: nameOrServer}.InCluster()
}

func decodeDestination(f field) Destination {
	return Destination{
		Name:      f.key("name").text(),
		Server:    f.key("server").text(),
		Namespace: f.key("namespace").text(),
	}
}
