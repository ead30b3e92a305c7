package evidence

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/text"
)

// Alert is one app's part of a webhook post.
type Alert struct {
	Evidence model.Evidence
	// Key is the same for every repeat of an alert. Alertmanager's and Grafana's keep it when they resolve.
	Key      string
	Resolved bool
	// Since is when the alert or the stuck operation began; zero if the sender doesn't say.
	Since time.Time
}

// Alerts reads a post from Argo CD Notifications, Alertmanager or Grafana, or a dispatch payload. Valid JSON that tells
// of no app, such as a test notification, gives no alerts and no error. Any other input that can't be read gives
// *MalformedError or ErrTooLarge.
func Alerts(body []byte) ([]Alert, error) {
	if len(body) > MaxSize {
		return nil, ErrTooLarge
	}
	values, err := decodeJSON(text.Decode(body))
	if err != nil {
		return nil, err
	}
	alerts, known := fromValue(values, 0)
	if !known {
		prose := text.Shorten(strings.Join(proseIn(values, 0), "\n"), MaxTextSize)
		alerts = plainAlerts(slices.DeleteFunc(fromText(prose, 0), func(e model.Evidence) bool { return e.App == "" }))
	}
	return slices.DeleteFunc(alerts, func(a Alert) bool { return a.Evidence.App == "" && a.Evidence.Text == "" }), nil
}

func (s status) alert() Alert { return AlertOf(s.evidence()) }

// AlertOf makes an alert of an app's status.
func AlertOf(e model.Evidence) Alert {
	alert := plainAlert(e)
	// An operation that ended before this revision arrived says nothing of how long the app has been stuck.
	if operationUnfinished(e) {
		alert.Since = e.Since
	}
	return alert
}

// plainAlert keys an alert that has no identity of its own on the state that it reports.
func plainAlert(e model.Evidence) Alert {
	key := digest([]any{
		e.AppNamespace, e.App, e.Text, e.Cluster, e.Repo, e.Revision, e.Compared, e.Sync, e.Health, e.Phase,
	})
	return Alert{Evidence: e, Key: "app:" + key, Resolved: e.Recovered}
}

func plainAlerts(all []model.Evidence) []Alert {
	var alerts []Alert
	for _, e := range all {
		alerts = append(alerts, plainAlert(e))
	}
	return alerts
}

func digest(value any) string {
	// Only YAML can hold what JSON can't encode, and keys are used for JSON alone.
	encoded, _ := json.Marshal(value)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:16])
}

// fromAlertmanager also reads Grafana's posts, which have the same shape.
func fromAlertmanager(post kube.Fields) []Alert {
	var alerts []Alert
	for _, alert := range post.List("alerts") {
		if synthetic(alert) {
			continue
		}
		e, ok := alertEvidence(alert)
		if !ok {
			continue
		}
		resolved := cmp.Or(alert.String("status"), post.String("status")) == "resolved"
		if alert.String("labels", "alertname") == RecoveryAlert {
			// Its end says nothing: it ends after a while, and also when the app is stuck again.
			if !resolved {
				alerts = append(alerts, recoveryAlert(e, timeOf(alert["startsAt"])))
			}
			continue
		}
		e.Recovered = resolved
		identity := []any{alert["fingerprint"], alert["startsAt"]}
		if alert.String("fingerprint") == "" {
			identity[0] = alert["labels"]
		}
		alerts = append(alerts, Alert{
			Evidence: e, Key: "alert:" + digest(identity), Resolved: resolved, Since: timeOf(alert["startsAt"]),
		})
	}
	return alerts
}

// RecoveryAlert names the Prometheus rule that fires when an app that was stuck is Synced and Healthy.
const RecoveryAlert = "ArgoCDAppRecovered"

func recoveryAlert(e model.Evidence, since time.Time) Alert {
	e.Recovered = true
	e.Since = since
	return Alert{Evidence: e, Key: "alert:" + digest(e), Resolved: true, Since: since}
}

// synthetic recognises Grafana's test notifications, and its alerts about a query that failed or returned nothing.
func synthetic(alert kube.Fields) bool {
	reason := alert.String("annotations", "grafana_state_reason")
	grafanasOwn := []string{"TestAlert", "DatasourceNoData", "DatasourceError"}
	return slices.Contains(grafanasOwn, alert.String("labels", "alertname")) ||
		strings.Contains(reason, "NoData") || strings.Contains(reason, "Error")
}

// alertEvidence takes no symptoms from annotations: they are written before the fault, and list what it might be.
func alertEvidence(alert kube.Fields) (model.Evidence, bool) {
	labels := alert.Map("labels")
	var s status
	name := field(labels, "name", "exported_name", "application", "application_name")
	s.setName(name, field(labels, "exported_namespace", "namespace"))
	s.Cluster = word(labels["dest_server"])
	s.Namespace = word(labels["dest_namespace"])
	s.Repo = word(labels["repo"])
	s.Sync = payloadSync(labels)
	s.Health = payloadHealth(labels)
	s.Phase = phaseState(labels["phase"])
	if s.App != "" {
		return s.Evidence, true
	}
	namedForArgo := strings.Contains(strings.ToLower(labels.String("alertname")), "argo")
	aboutArgo := s.Sync != "" || s.Health != "" || s.Cluster != "" || namedForArgo
	annotations := alert.Map("annotations")
	s.Text = word(strings.Join([]string{
		annotations.String("summary"), annotations.String("description"), annotations.String("message"),
	}, " "))
	return s.Evidence, aboutArgo && s.Text != ""
}
