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
	`(^|[/-])(db|database|postgres(ql)?|postgis|pgvector|timescaledb(-ha)?|mysql|mariadb|mongo(db)?|redis|valkey|rabbitmq|kafka|nats|` +
		`elasticsearch|opensearch|clickhouse(-server)?|cassandra|cockroach|neo4j|minio|etcd|influxdb)$`)

// makesCredentials fits the name of a Job that prepares what a datastore starts with, and so is no client of it.
var makesCredentials = regexp.MustCompile(`(^|-)((secrets?|certs?)-(init|gen\w*|create)|(init|gen\w*|create)-(secrets?|certs?)|certgen)(-|$)`)

func (c *cluster) isDatastore(node *model.Node) bool {
	return c.factsOf(node.Ref.GroupKind()).described.Datastore ||
		node.RunsPods() && (slices.ContainsFunc(append(imagesOf(node), node.Ref.Name), datastoreName.MatchString) || opensDatastorePort(node))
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
		certain := c.isDatastore(store)
		if !certain && !store.Ref.Is("apps", "StatefulSet") {
			continue
		}
		services := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool {
			return !node.Ref.Is("", "Service") || !slices.ContainsFunc(c.backends(node.Ref), func(p model.Provider) bool { return p.Node == store })
		})
		for _, client := range nodes {
			if podSpec(client) == nil || client == store || c.isDatastore(client) || !mayUse(client, services, certain) {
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

// mayUse reports whether a workload is a client of the store behind these Services, which is certain to be one or not.
func mayUse(client *model.Node, services []*model.Node, certain bool) bool {
	if !certain {
		return client.IsJob() && namesAny(ownTexts(client), services)
	}
	mayMigrate := client.IsJob() && !makesCredentials.MatchString(client.Ref.Name)
	return mayMigrate || namesAny(sharedTexts(client), services)
}

func ownTexts(client *model.Node) []string {
	var texts []string
	for _, container := range containersOf(podSpec(client)) {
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

func hasHost(text, host string) bool {
	return strings.Contains(text, host) && slices.Contains(strings.FieldsFunc(text, func(r rune) bool {
		return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), host)
}
