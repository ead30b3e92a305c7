package live

import (
	"cmp"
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

func isNotFound(err error) bool { return hasStatus(err, http.StatusNotFound) }

func (c *client) get(ctx context.Context, path string, query url.Values, into any) error {
	return c.read(ctx, path, query, func(body *json.Decoder) error { return body.Decode(into) })
}

func (c *client) read(ctx context.Context, path string, query url.Values, decode func(*json.Decoder) error) error {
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
	if err := decode(json.NewDecoder(body)); body.N == 0 {
		return fmt.Errorf("the answer of %s is larger than the limit of %d MiB", u.Host, MaxResponseSize>>20)
	} else if err != nil {
		return fmt.Errorf("%s doesn't answer with the API's JSON; a login page or a proxy may be in the way: %w", u.Host, err)
	}
	return nil
}

// list visits the items of every page.
func (c *client) list(ctx context.Context, path string, query url.Values, visit func(kube.Fields)) error {
	for range maxPages {
		var next string
		err := c.read(ctx, path, query, func(body *json.Decoder) (err error) {
			next, err = decodePage(body, visit)
			return err
		})
		if err != nil || next == "" {
			return err
		}
		query.Set("continue", next)
	}
	return fmt.Errorf("the list is longer than the limit of %d pages", maxPages)
}

// decodePage decodes one item at a time, since Argo CD's API puts all its apps on one page. It returns the token of
// the next page.
func decodePage(body *json.Decoder, visit func(kube.Fields)) (next string, err error) {
	if start, err := body.Token(); start != json.Delim('{') {
		return "", cmp.Or(err, errors.New("it is no list"))
	}
	for body.More() {
		key, err := body.Token()
		if err != nil {
			return "", err
		}
		var value any
		if key == "items" {
			err = decodeItems(body, visit)
		} else if err = body.Decode(&value); key == "metadata" {
			next = kube.AsFields(value).String("continue")
		}
		if err != nil {
			return "", err
		}
	}
	_, err = body.Token()
	return next, err
}

func decodeItems(body *json.Decoder, visit func(kube.Fields)) error {
	// An empty list may be null.
	if start, err := body.Token(); start != json.Delim('[') {
		return err
	}
	for body.More() {
		var item any
		if err := body.Decode(&item); err != nil {
			return err
		}
		if object := kube.AsFields(item); object != nil {
			visit(object)
		}
	}
	_, err := body.Token()
	return err
}
