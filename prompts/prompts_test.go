package prompts

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const finding = `{"id": "7c1e94b0", "rule": "hook-deadlock", "app": "shop", "message": "Job migrate needs ConfigMap config",
	"chain": [{"kind": "Job", "name": "migrate", "file": "private/path.yaml"}],
	"evidence": ["can't clone https://user:hunter2hunter2@git.example/repo"],
	"fix": {"summary": "move the Job", "diff": "a line of a file", "snippet": "another line"}}`

func answer(content, finish string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		text, _ := json.Marshal(content)
		fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %s}, "finish_reason": %q}]}`, text, finish)
	}
}

func ask(t *testing.T, opts Options, handler http.HandlerFunc) (string, error) {
	server := httptest.NewServer(handler)
	defer server.Close()
	opts.BaseURL = server.URL + opts.BaseURL
	return Explain(t.Context(), json.RawMessage(finding), opts)
}

func TestEachKindOfServerGetsItsRequest(t *testing.T) {
	for _, c := range []struct {
		opts                Options
		url, header, tokens string
	}{
		{Options{Model: "gpt-5", BaseURL: "/v1/", APIKey: "key"}, "/v1/chat/completions", "Authorization", "max_completion_tokens"},
		{Options{Model: "llama3", BaseURL: "/v1", APIKey: "key", LegacyMaxTokens: true}, "/v1/chat/completions", "Authorization", "max_tokens"},
		{Options{Model: "gpt-4.1", APIKey: "key", AzureAPIVersion: "2024-10-21"},
			"/openai/deployments/gpt-4.1/chat/completions?api-version=2024-10-21", "Api-Key", "max_completion_tokens"},
	} {
		text, err := ask(t, c.opts, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.URL.String() != c.url || !strings.HasSuffix(r.Header.Get(c.header), "key") || !strings.Contains(string(body), `"`+c.tokens+`":`) {
				t.Errorf("%s: %s %v %s", c.opts.Model, r.URL, r.Header, body)
			}
			answer("<think>Hm.</think>\nThe Job\n\nwaits.", "stop")(w, r)
		})
		if text != "The Job waits." || err != nil {
			t.Errorf("%s: %q, %v", c.opts.Model, text, err)
		}
	}
}

func TestTheModelSeesNoFileAndNoSecret(t *testing.T) {
	var sent []byte
	_, err := ask(t, Options{Model: "m"}, func(w http.ResponseWriter, r *http.Request) {
		sent, _ = io.ReadAll(r.Body)
		answer("Fine.", "stop")(w, r)
	})
	for text, want := range map[string]bool{"needs ConfigMap config": true, "move the Job": true, "git.example": true,
		"hunter2": false, "private/path": false, "a line of a file": false, "another line": false} {
		if strings.Contains(string(sent), text) != want || err != nil {
			t.Errorf("%q sent is not %v (error %v) in %s", text, want, err, sent)
		}
	}
}

func TestBadRepliesAreErrors(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"was empty":             answer(" \n", "stop"),
		"ran on":                answer(strings.Repeat("word ", 1000), "stop"),
		"ran on past the limit": answer("The Job", "length"),
		"gave no answer":        func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") },
		"invalid character":     func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"unexpected EOF":        answer(strings.Repeat("x", 2*maxReply), "stop"),
		"wrong key ***": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "wrong key sesame", http.StatusUnauthorized)
		},
		"it redirects": http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP,
		"status code: 429": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		if text, err := ask(t, Options{Model: "m", APIKey: "sesame"}, handler); text != "" || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %.50q and %v", want, text, err)
		}
	}
}

func TestASlowServerIsGivenUpOn(t *testing.T) {
	_, err := ask(t, Options{Model: "m", Timeout: 50 * time.Millisecond}, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	})
	if !strings.Contains(fmt.Sprint(err), "no answer within 50ms") {
		t.Error(err)
	}
}

func TestABusyServerIsAskedAgain(t *testing.T) {
	calls := 0
	text, err := ask(t, Options{Model: "m"}, func(w http.ResponseWriter, r *http.Request) {
		if calls++; calls == 1 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		answer("Fine.", "stop")(w, r)
	})
	if text != "Fine." || err != nil {
		t.Errorf("%q, %v", text, err)
	}
}

func TestFromEnvNamesWhatIsWrong(t *testing.T) {
	for want, env := range map[string]map[string]string{
		"SYNCMEND_EXPLAIN_MODEL":       {"OPENAI_API_KEY": "k"},
		"OPENAI_API_KEY":               {"SYNCMEND_EXPLAIN_MODEL": "m"},
		"OPENAI_BASE_URL must be":      {"SYNCMEND_EXPLAIN_MODEL": "m", "OPENAI_BASE_URL": "localhost"},
		"SYNCMEND_EXPLAIN_TIMEOUT":     {"SYNCMEND_EXPLAIN_TIMEOUT": "soon"},
		"SYNCMEND_EXPLAIN_LIMIT_FIELD": {"SYNCMEND_EXPLAIN_LIMIT_FIELD": "tokens"},
		"<nil>":                        {"SYNCMEND_EXPLAIN_MODEL": "m", "OPENAI_API_KEY": "k"},
	} {
		if _, err := FromEnv(func(key string) string { return env[key] }); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v: %v", env, err)
		}
	}
}
