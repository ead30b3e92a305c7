package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/text/redact"
)

// The limits on one request.
const (
	MaxResponseSize = 256 << 20
	Timeout         = time.Minute
)

const (
	pageSize = "250"
	maxPages = 400
)

// client reads JSON from one server.
type client struct {
	base  *url.URL
	http  http.Client
	token string
}

func newClient(base *url.URL, transport http.RoundTripper, token string) *client {
	// A redirect would carry the credentials elsewhere, and neither API uses one.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{
		base:  base,
		token: token,
		http:  http.Client{Transport: transport, Timeout: Timeout, CheckRedirect: stay},
	}
}

type statusError struct {
	host, message string
	code          int
}

func (e *statusError) Error() string {
	answer := fmt.Sprintf("%s answers %d %s: %s", e.host, e.code, http.StatusText(e.code), e.message)
	return strings.TrimSuffix(answer, ": ")
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == code
}

func (c *client) get(ctx context.Context, path string, query url.Values, into any) error {
	u := c.base.JoinPath(path)
	u.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("can't reach %s: %w", u.Host, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var status struct{ Message string }
		_ = json.NewDecoder(io.LimitReader(response.Body, 4<<10)).Decode(&status) // the code alone will do
		if c.token != "" {
			status.Message = strings.ReplaceAll(status.Message, c.token, redact.Mask)
		}
		return &statusError{host: u.Host, code: response.StatusCode, message: redact.Text(status.Message)}
	}
	body := &io.LimitedReader{R: response.Body, N: MaxResponseSize}
	if err := json.NewDecoder(body).Decode(into); body.N == 0 {
		return fmt.Errorf("the answer of %s is larger than the limit of %d MiB", u.Host, MaxResponseSize>>20)
	} else if err != nil {
		return fmt.Errorf("%s doesn't answer with the API's JSON; a login page or a proxy may be in the way: %w", u.Host, err)
	}
	return nil
}

// list visits the items of every page. They are decoded one at a time, since most are dropped at once.
func (c *client) list(ctx context.Context, path string, query url.Values, visit func(kube.Fields)) error {
	for range maxPages {
		var page struct {
			Metadata struct{ Continue string }
			Items    []json.RawMessage
		}
		if err := c.get(ctx, path, query, &page); err != nil {
			return err
		}
		for _, raw := range page.Items {
			var item kube.Fields
			if json.Unmarshal(raw, &item) == nil && item != nil {
				visit(item)
			}
		}
		if page.Metadata.Continue == "" {
			return nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
	return fmt.Errorf("the list is longer than the limit of %d pages", maxPages)
}
