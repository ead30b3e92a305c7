package prompts

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/syncmend/syncmend/internal/text/redact"
)

const (
	defaultTimeout = 30 * time.Second
	// maxTokens leaves room for a model that reasons before it answers.
	maxTokens = 2000
	// maxParagraph is several times what the prompt asks for. A longer answer has gone astray.
	maxParagraph = 1500
)

//go:embed explain.txt
var explainPrompt string

// Options names the model and its server.
type Options struct {
	// Model is the model's name, or on Azure the deployment's.
	Model string
	// BaseURL ends in /v1, or is the resource's address on Azure. Empty means OpenAI.
	BaseURL string
	APIKey  string
	// AzureAPIVersion selects Azure OpenAI.
	AzureAPIVersion string
	// LegacyMaxTokens limits the answer with max_tokens, for a server that ignores max_completion_tokens, as Ollama does.
	LegacyMaxTokens bool
	// Timeout covers all attempts. Zero means 30 seconds.
	Timeout time.Duration
}

// FromEnv reads Options from SYNCMEND_EXPLAIN_MODEL, OPENAI_BASE_URL, OPENAI_API_KEY, OPENAI_API_VERSION,
// SYNCMEND_EXPLAIN_LIMIT_FIELD and SYNCMEND_EXPLAIN_TIMEOUT.
func FromEnv(getenv func(string) string) (Options, error) {
	opts := Options{
		Model:           getenv("SYNCMEND_EXPLAIN_MODEL"),
		BaseURL:         getenv("OPENAI_BASE_URL"),
		APIKey:          strings.TrimSpace(getenv("OPENAI_API_KEY")),
		AzureAPIVersion: getenv("OPENAI_API_VERSION"),
	}
	switch getenv("SYNCMEND_EXPLAIN_LIMIT_FIELD") {
	case "", "max_completion_tokens":
	case "max_tokens":
		opts.LegacyMaxTokens = true
	default:
		return opts, errors.New("SYNCMEND_EXPLAIN_LIMIT_FIELD must be max_tokens or max_completion_tokens")
	}
	var err error
	opts.Timeout, err = time.ParseDuration(cmp.Or(getenv("SYNCMEND_EXPLAIN_TIMEOUT"), "0"))
	if err != nil || opts.Timeout < 0 {
		return opts, errors.New("SYNCMEND_EXPLAIN_TIMEOUT must be a duration, such as 2m")
	}
	return opts, opts.check()
}

func (o Options) check() error {
	switch base, err := url.Parse(o.BaseURL); {
	case o.Model == "":
		return errors.New("an explanation needs the name of a model in SYNCMEND_EXPLAIN_MODEL")
	case o.BaseURL == "" && (o.APIKey == "" || o.AzureAPIVersion != ""):
		return errors.New("an explanation needs OPENAI_API_KEY for OpenAI, or OPENAI_BASE_URL for any other server")
	case o.BaseURL != "" && (err != nil || base.Host == ""):
		return errors.New("OPENAI_BASE_URL must be a URL, such as http://localhost:11434/v1")
	default:
		return nil
	}
}

// Explain returns one paragraph of plain, untrusted text. The finding is any value that encoding/json writes as a
// finding of syncmend's JSON report, such as a json.RawMessage.
func Explain(ctx context.Context, finding any, opts Options) (string, error) {
	if err := opts.check(); err != nil {
		return "", err
	}
	shown, err := excerpt(finding)
	if err != nil {
		return "", fmt.Errorf("read the finding: %w", err)
	}
	timeout := cmp.Or(opts.Timeout, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := opts.client().CreateChatCompletion(limited, opts.request(shown))
	switch {
	case err == nil:
		return paragraph(reply)
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("the model gave no answer within %s", timeout)
	default:
		return "", fmt.Errorf("the model's server failed: %.300s", opts.masked(err.Error()))
	}
}

// masked is for a server's error text, which may quote the key.
func (o Options) masked(text string) string {
	if o.APIKey != "" {
		text = strings.ReplaceAll(text, o.APIKey, "***")
	}
	return redact.Text(text)
}

func (o Options) client() *openai.Client {
	config := openai.DefaultConfig(o.APIKey)
	if o.AzureAPIVersion != "" {
		config = openai.DefaultAzureConfig(o.APIKey, o.BaseURL)
		config.APIVersion = o.AzureAPIVersion
		config.AzureModelMapperFunc = url.PathEscape
	}
	config.BaseURL = strings.TrimRight(cmp.Or(o.BaseURL, config.BaseURL), "/")
	config.HTTPClient = patientClient{}
	return openai.NewClientWithConfig(config)
}

// request sets no temperature, because reasoning models refuse one.
func (o Options) request(finding string) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: o.Model, Messages: []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: explainPrompt},
		{Role: openai.ChatMessageRoleUser, Content: finding},
	}}
	if o.LegacyMaxTokens {
		request.MaxTokens = maxTokens //nolint:staticcheck // Some servers read no other limit.
	} else {
		request.MaxCompletionTokens = maxTokens
	}
	return request
}

func paragraph(reply openai.ChatCompletionResponse) (string, error) {
	if len(reply.Choices) == 0 {
		return "", errors.New("the model gave no answer")
	}
	text := reply.Choices[0].Message.Content
	// Local reasoning models put their thoughts in front of the answer.
	if _, answer, ok := strings.Cut(text, "</think>"); ok {
		text = answer
	}
	switch text = strings.Join(strings.Fields(redact.Text(text)), " "); {
	case reply.Choices[0].FinishReason == openai.FinishReasonLength || len(text) > maxParagraph:
		return "", errors.New("the model's answer ran on past the limit")
	case text == "":
		return "", errors.New("the model's answer was empty")
	default:
		return text, nil
	}
}
