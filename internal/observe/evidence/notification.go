package evidence

import _ "embed"

// NotificationBody is the body of an Argo CD Notifications webhook template. It renders to a JSON object that Alerts
// and Read understand, and that fits a repository_dispatch's client_payload: ten keys, under 64 KB. So the source
// hydrator's status travels inside operationState. It sends no Helm values.
//
//go:embed notification.tmpl
var NotificationBody string
