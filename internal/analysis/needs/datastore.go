package needs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// datastoreName fits the end of an image's or a workload's name.
var datastoreName = regexp.MustCompile(
	`(^|[/-])(db|database|postgres(ql)?|postgis|pgvector|timescaledb(-ha)?|mysql|mariadb|` +
		`mongo(db)?|redis|valkey|rabbitmq|kafka|nats|elasticsearch|opensearch|clickhouse(-server)?|` +
		`cassandra|cockroach|neo4j|minio|etcd|influxdb)$`)

// makesCredentials fits the name of a Job that prepares what a datastore starts with, and so is no client of it.
var makesCredentials = regexp.MustCompile(
	`(^|-)((secrets?|certs?)-(init|gen\w*|create)|(init|gen\w*|create)-(secrets?|certs?)|certgen)(-|$)`)

func (c *cluster) isDatastore(node *model.Node) bool {
	if c.factsOf(node.Ref.GroupKind()).described.Datastore {
		return true
	}
	if !node.RunsPods() {
		return false
	}
	names := append(imagesOf(node), node.Ref.Name)
	return slices.ContainsFunc(names, datastoreName.MatchString) || opensDatastorePort(node)
}

// opensDatastorePort looks for the ports of SQL Server, MySQL, PostgreSQL, AMQP, Redis, Cassandra and MongoDB.
func opensDatastorePort(node *model.Node) bool {
	return slices.ContainsFunc(podSpec(node).List("containers"), func(container kube.Fields) bool {
		return slices.ContainsFunc(container.List("ports"), func(port kube.Fields) bool {
			number, _ := port.Int("containerPort")
			return slices.Contains([]int{1433, 3306, 5432, 5672, 6379, 9042, 27017}, number)
		})
	})
}

// needDatastores gives soft needs for the databases and brokers of the same app. A workload needs those whose Service
// it names. A Job needs them all: its address is usually in a Secret, and a migration moved ahead of its database
// would be the next deadlock. Any other StatefulSet counts for a Job that names its Service.
func (c *cluster) needDatastores(app *model.App) {
	nodes := c.graph.Nodes[app]
	for _, store := range nodes {
		knownDatastore := c.isDatastore(store)
		if !knownDatastore && !store.Ref.Is("apps", "StatefulSet") {
			continue
		}
		services := c.servicesOf(store)
		for _, client := range nodes {
			mayBeClient := podSpec(client) != nil && client != store && !c.isDatastore(client)
			if !mayBeClient || !mayUse(client, services, knownDatastore) {
				continue
			}
			for _, part := range append([]*model.Node{store}, services...) {
				need := c.need(client, model.Soft, part.Ref)
				if need.FailsAt == model.Soft {
					need.Assumption = client.Ref.String() + " can't do its work without " + store.Ref.String()
				}
			}
		}
	}
}

// servicesOf lists the Services of a workload's own app that select it.
func (c *cluster) servicesOf(workload *model.Node) []*model.Node {
	isWorkload := func(p model.Provider) bool { return p.Node == workload }
	var services []*model.Node
	for _, node := range c.graph.Nodes[workload.App] {
		if node.Ref.Is("", "Service") && slices.ContainsFunc(c.backends(node.Ref), isWorkload) {
			services = append(services, node)
		}
	}
	return services
}

// mayUse reports whether a workload may talk to the store behind these Services. It asks for more proof if the store
// is only a StatefulSet, and not known to be a datastore.
func mayUse(client *model.Node, services []*model.Node, knownDatastore bool) bool {
	if !knownDatastore {
		return client.IsJob() && namesAny(ownTexts(client), services)
	}
	mayMigrate := client.IsJob() && !makesCredentials.MatchString(client.Ref.Name)
	return mayMigrate || namesAny(sharedTexts(client), services)
}

// ownTexts are a client's commands, arguments and environment values.
func ownTexts(client *model.Node) []string {
	var texts []string
	for _, container := range kube.Containers(podSpec(client)) {
		texts = slices.Concat(texts, container.Strings("command"), container.Strings("args"))
		for _, variable := range container.List("env") {
			texts = append(texts, variable.String("value"))
		}
	}
	return texts
}

// sharedTexts adds the ConfigMaps that a client reads, which may well name more than it uses.
func sharedTexts(client *model.Node) []string {
	texts := ownTexts(client)
	for _, need := range client.Needs {
		if need.Target.Is("", "ConfigMap") && len(need.Providers) > 0 {
			data := need.Providers[0].Node.Object.Body.Map("data")
			for key := range data {
				texts = append(texts, data.String(key))
			}
		}
	}
	return texts
}

func namesAny(texts []string, services []*model.Node) bool {
	return slices.ContainsFunc(services, func(service *model.Node) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return hasHost(text, service.Ref.Name) })
	})
}

// hasHost reports whether a text holds a host name as a whole word.
func hasHost(text, host string) bool {
	endsLabel := func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-", r) }
	return strings.Contains(text, host) && slices.Contains(strings.FieldsFunc(text, endsLabel), host)
}
