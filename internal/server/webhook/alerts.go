package webhook

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/observe/evidence"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/task"
)

type alertSender struct{ *Receiver }

// admit takes the token as a bearer token, or as the password of basic authentication.
func (s alertSender) admit(request *http.Request) error {
	_, given, _ := request.BasicAuth()
	if scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = strings.TrimSpace(token)
	}
	for _, token := range s.AlertTokens {
		// Hashes are compared so that the time taken doesn't tell the token's length.
		a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
		if token != "" && subtle.ConstantTimeCompare(a[:], b[:]) == 1 {
			return nil
		}
	}
	return &refusal{http.StatusUnauthorized, "the bearer token is missing or wrong"}
}

func (s alertSender) events(request *http.Request, body []byte) ([]queue.Event, error) {
	if err := checkValues(body); err != nil {
		return nil, err
	}
	alerts, err := evidence.Alerts(body)
	if err != nil {
		return nil, &refusal{http.StatusBadRequest, err.Error()}
	}
	repo, now := request.URL.Query().Get("repo"), time.Now()
	var events []queue.Event
	var healthy []evidence.Alert
	for _, alert := range alerts {
		events = append(events, task.ForAlert(alert, repo, s.Grace, now))
		if alert.Evidence.Healthy() {
			healthy = append(healthy, alert)
		}
	}
	if len(healthy) == 0 {
		return events, nil
	}
	watches, err := s.Index.Watches(request.Context())
	for _, watch := range watches {
		for _, alert := range healthy {
			mayBeItsRepo := repo == "" || strings.EqualFold(repo, watch.Repo.Name)
			if alert.Evidence.App == watch.App && mayBeItsRepo {
				events = append(events, task.ForRecovery(alert, watch.Repo, watch.Merged))
			}
		}
	}
	return events, err
}
