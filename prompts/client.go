package prompts

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	maxReply     = 1 << 20
	defaultPause = time.Second
)

// patientClient tries a second time when the server is busy, and bounds the reply. go-openai does neither.
type patientClient struct{}

func (patientClient) Do(request *http.Request) (*http.Response, error) {
	response, err := send(request)
	if err != nil || !isBusy(response.StatusCode) {
		return response, err
	}
	pause := defaultPause
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		pause = time.Duration(seconds) * time.Second
	}
	if deadline, _ := request.Context().Deadline(); time.Until(deadline) < pause {
		return response, nil
	}
	_ = response.Body.Close()
	select {
	case <-request.Context().Done():
		return nil, request.Context().Err()
	case <-time.After(pause):
	}
	if request.Body, err = request.GetBody(); err != nil {
		return nil, err
	}
	return send(request)
}

func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// send follows no redirect, which would carry Azure's key header to another host.
func send(request *http.Request) (*http.Response, error) {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("it redirects") }}
	response, err := client.Do(request)
	if err == nil {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(response.Body, maxReply), response.Body}
	}
	return response, err
}
