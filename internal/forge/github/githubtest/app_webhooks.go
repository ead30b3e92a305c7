package githubtest

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// hook is the App's webhook, with its log of attempts, oldest first.
type hook struct {
	urls     []string
	attempts []attempt
}

type attempt struct {
	guid, event, action string
	body                []byte
	status              int
	at                  time.Time
	redelivery          bool
}

// Sign returns the X-Hub-Signature-256 of a body.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// Event adds to a payload what each event of the App has: the repository, the installation and the sender.
func (r *Repo) Event(sender string, payload JSON) JSON {
	repo := r.Describe()
	repo["custom_properties"] = customProperties()
	payload["repository"] = repo
	payload["installation"] = JSON{"id": InstallationID}
	payload["sender"] = User(sender)
	return payload
}

// SetWebhook says where events go. Several addresses take turns, as behind a load balancer.
func (a *App) SetWebhook(urls ...string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hook.urls = urls
}

// Deliver sends a signed event once, and returns its id and the answer's status, which is 0 if there was none.
func (a *App) Deliver(event string, payload JSON) (guid string, status int) {
	body, err := json.Marshal(payload)
	if err != nil {
		a.server.t.Error(err)
	}
	action, _ := payload["action"].(string)
	guid = rand.Text()
	return guid, a.attempt(attempt{guid: guid, event: event, action: action, body: body})
}

func (a *App) attempt(next attempt) int {
	a.mu.Lock()
	url := a.hook.urls[len(a.hook.attempts)%len(a.hook.urls)]
	a.mu.Unlock()
	next.status = post(url, next)
	next.at = time.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hook.attempts = append(a.hook.attempts, next)
	return next.status
}

func post(url string, delivery attempt) int {
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(delivery.body))
	if err != nil {
		return 0
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", delivery.event)
	request.Header.Set("X-GitHub-Delivery", delivery.guid)
	request.Header.Set("X-Hub-Signature-256", Sign(AppWebhookSecret, delivery.body))
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

func (a *App) attemptLog() []attempt {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clip(a.hook.attempts)
}

// serveDeliveries numbers the attempts from 1. A cursor is the number of the next to list.
func (a *App) serveDeliveries() {
	a.server.Handle("GET /app/hook/deliveries", func(request *Request) Reply {
		log, page := a.attemptLog(), []JSON{}
		id, err := strconv.Atoi(request.FormValue("cursor"))
		if err != nil {
			id = len(log)
		}
		for ; id > 0 && len(page) < 100; id-- {
			made := log[id-1]
			page = append(page, JSON{
				"id": id, "guid": made.guid, "event": made.event, "action": made.action,
				"redelivery": made.redelivery, "status_code": made.status, "delivered_at": made.at.UTC().Format(time.RFC3339),
			})
		}
		reply := Reply{Status: http.StatusOK, Body: page}
		if id > 0 {
			reply.Header = http.Header{"Link": {fmt.Sprintf(`<%s/app/hook/deliveries?cursor=%d>; rel="next"`, a.server.URL, id)}}
		}
		return reply
	})
	a.server.Handle("POST /app/hook/deliveries/{delivery_id}/attempts", func(request *Request) Reply {
		log := a.attemptLog()
		id, _ := strconv.Atoi(request.PathValue("delivery_id"))
		if id < 1 || id > len(log) {
			return Refuse(http.StatusUnprocessableEntity, "No such delivery")
		}
		again := log[id-1]
		again.redelivery = true
		a.attempt(again)
		return Reply{Status: http.StatusAccepted, Body: JSON{}}
	})
}
