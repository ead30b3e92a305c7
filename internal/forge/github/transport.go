package github

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/syncmend/syncmend/internal/forge"
)

const (
	maxAttempts    = 6
	firstBackoff   = 200 * time.Millisecond
	attemptTimeout = time.Minute
	// maxReply holds a blob of the largest size that is read, in base64.
	maxReply = 128 << 20
)

// customProperties is a key of each repository in a reply. go-github v62 takes its values for strings, and fails on
// the list of a multi-select property. Under another name of the same length, it is passed over.
var customProperties = regexp.MustCompile(`"custom_properties"(\s*:)`)

// transport retries failed calls and waits out rate limits.
type transport struct {
	next    http.RoundTripper
	base    *url.URL
	token   string
	maxWait time.Duration
	sleep   func(context.Context, time.Duration) error
}

// notRepeatable marks, in a context, a call that would do harm if it took effect twice.
type notRepeatable struct{}

// neverRetried marks a call that must happen at once or not at all, even under a rate limit.
type neverRetried struct{}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	ctx := request.Context()
	var waited time.Duration
	for attempt := 1; ; attempt++ {
		response, body, err := t.try(request)
		pause := backoff(attempt)
		last := attempt == maxAttempts || ctx.Value(neverRetried{}) != nil
		switch {
		case err == nil && rateLimited(response, body):
			pause = rateLimitWait(response.Header, attempt)
			if waited += pause; waited > t.maxWait || last {
				return nil, &forge.RateLimitError{Forge: "GitHub", Until: time.Now().Add(pause)}
			}
		case err == nil && response.StatusCode < http.StatusInternalServerError:
			// Told that nothing remains, go-github would refuse the next call instead of letting us wait.
			response.Header.Del("X-RateLimit-Reset")
			return response, nil
		case last || ctx.Value(notRepeatable{}) != nil:
			return response, err
		}
		if err := t.sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// try reads the whole reply, so that one which breaks off is retried like any other failure.
func (t *transport) try(request *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(request.Context(), attemptTimeout)
	defer cancel()
	request = request.Clone(ctx)
	if request.GetBody != nil {
		var err error
		if request.Body, err = request.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if t.token != "" && request.URL.Scheme == t.base.Scheme && request.URL.Host == t.base.Host {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	_ = response.Body.Close()
	if err != nil {
		return nil, nil, err
	}
	if len(body) > maxReply {
		return nil, nil, fmt.Errorf("the reply is larger than the limit of %d MiB", maxReply>>20)
	}
	body = customProperties.ReplaceAll(body, []byte(`"unread_properties"$1`))
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, nil
}

func rateLimited(response *http.Response, body []byte) bool {
	if response.StatusCode != http.StatusForbidden {
		return response.StatusCode == http.StatusTooManyRequests
	}
	return response.Header.Get("Retry-After") != "" || response.Header.Get("X-RateLimit-Remaining") == "0" ||
		bytes.Contains(bytes.ToLower(body), []byte("rate limit"))
}

// rateLimitWait follows GitHub's advice: Retry-After, else the reset time, else a minute that grows.
func rateLimitWait(header http.Header, attempt int) time.Duration {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil || header.Get("X-RateLimit-Remaining") != "0" {
		return time.Minute << (attempt - 1)
	}
	// The reset time is by GitHub's clock, which ours may not match.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(time.Unix(reset, 0).Sub(now), 0) + backoff(attempt)
}

func backoff(attempt int) time.Duration {
	pause := firstBackoff << (attempt - 1)
	return pause + rand.N(pause/2)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
