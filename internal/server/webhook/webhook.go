package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
)

// The routes.
const (
	GitHubPath = "/webhooks/github"
	AlertsPath = "/webhooks/alerts"
)

const (
	// MaxBody is the largest request that is read. GitHub sends none larger.
	MaxBody = 25 << 20
	// smallBody is read from anyone. Only largeSlots requests to a route may hold more at once, which bounds their memory.
	smallBody  = 256 << 10
	largeSlots = 4
	slotWait   = 5 * time.Second
	// maxValues bounds what is decoded whole. It allows for some ten thousand alerts.
	maxValues = 400_000
)

// Receiver answers 2xx only once a request's jobs are stored.
type Receiver struct {
	// WebhookSecrets and AlertTokens each hold all that are valid now. An empty one never is.
	WebhookSecrets, AlertTokens []string
	// Grace is how long an app must have been stuck before it is diagnosed.
	Grace  time.Duration
	Queue  *queue.Queue
	Index  *index.Index
	Logger *slog.Logger

	// decoding is held for a large body, whose decoded form takes many times its size.
	decoding sync.Mutex
}

// refusal is an answer other than 2xx.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string { return r.reason }

// sender is one route's way of reading a request.
type sender interface {
	// admit looks at the headers, so that a stranger's body isn't read.
	admit(*http.Request) error
	// events returns none for a request that is ignored.
	events(request *http.Request, body []byte) ([]queue.Event, error)
}

// GitHub serves GitHubPath.
func (r *Receiver) GitHub() http.Handler { return r.handler(gitHubSender{r}) }

// Alerts serves AlertsPath.
func (r *Receiver) Alerts() http.Handler { return r.handler(alertSender{r}) }

func (r *Receiver) handler(from sender) http.Handler {
	large := make(slots, largeSlots)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		receipt, err := r.receive(from, large, request)
		switch {
		case err != nil:
			r.refuse(w, request, err)
		case receipt == queue.Receipt{}:
			reply(w, http.StatusOK, map[string]bool{"ignored": true})
		default:
			reply(w, http.StatusAccepted, receipt)
		}
	})
}

func (r *Receiver) receive(from sender, large slots, request *http.Request) (queue.Receipt, error) {
	if err := from.admit(request); err != nil {
		return queue.Receipt{}, err
	}
	body, release, err := large.read(request)
	defer release()
	if err != nil {
		return queue.Receipt{}, err
	}
	events, err := r.decode(from, request, body)
	if len(events) == 0 || err != nil {
		return queue.Receipt{}, err
	}
	return r.Queue.Submit(request.Context(), events...)
}

func (r *Receiver) decode(from sender, request *http.Request, body []byte) ([]queue.Event, error) {
	if len(body) > smallBody {
		r.decoding.Lock()
		defer r.decoding.Unlock()
	}
	return from.events(request, body)
}

// checkValues counts the characters that start a JSON value, which takes up to some hundred bytes once decoded.
func checkValues(body []byte) error {
	values := 0
	for _, start := range []string{",", "[", "{"} {
		values += bytes.Count(body, []byte(start))
	}
	if values > maxValues {
		reason := fmt.Sprintf("the body has more values than the limit of %d; send fewer alerts at once", maxValues)
		return &refusal{http.StatusRequestEntityTooLarge, reason}
	}
	return nil
}

// slots has an element for each large body that is in memory.
type slots chan struct{}

func (s slots) read(request *http.Request) (body []byte, release func(), err error) {
	release = func() {}
	tooLarge := &refusal{
		http.StatusRequestEntityTooLarge,
		fmt.Sprintf("the body is larger than the limit of %d MiB", MaxBody>>20),
	}
	if request.ContentLength > MaxBody {
		return nil, release, tooLarge
	}
	body, err = io.ReadAll(io.LimitReader(request.Body, smallBody))
	if err == nil && len(body) == smallBody {
		if !s.take(request.Context()) {
			return nil, release, &refusal{http.StatusServiceUnavailable, "too many large requests at once"}
		}
		release = func() { <-s }
		// Sized once, since growing would leave as much again as garbage.
		whole := bytes.NewBuffer(make([]byte, 0, max(request.ContentLength, smallBody)+bytes.MinRead))
		whole.Write(body)
		_, err = whole.ReadFrom(io.LimitReader(request.Body, MaxBody-smallBody+1))
		body = whole.Bytes()
	}
	switch {
	case err != nil:
		return nil, release, &refusal{http.StatusRequestTimeout, "the body broke off or came too slowly"}
	case len(body) > MaxBody:
		return nil, release, tooLarge
	}
	return body, release, nil
}

func (s slots) take(ctx context.Context) bool {
	select {
	case s <- struct{}{}:
		return true
	case <-time.After(slotWait):
	case <-ctx.Done():
	}
	return false
}

// refuse answers 503 for whatever is our own failure, since Alertmanager retries nothing in the 400s.
func (r *Receiver) refuse(w http.ResponseWriter, request *http.Request, err error) {
	answer, ok := errors.AsType[*refusal](err)
	if !ok {
		answer = &refusal{http.StatusServiceUnavailable, "the database is not available"}
	}
	if errors.Is(err, queue.ErrFull) {
		answer.reason = err.Error()
	}
	if answer.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "30")
	}
	r.Logger.Warn("request refused", "route", request.Pattern, "status", answer.status,
		"from", request.RemoteAddr, "error", err)
	reply(w, answer.status, map[string]string{"error": answer.reason})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
