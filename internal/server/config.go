package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/syncmend/syncmend/internal/observe/live"
	"github.com/syncmend/syncmend/internal/server/index"
	"github.com/syncmend/syncmend/internal/server/queue"
	"github.com/syncmend/syncmend/internal/server/sandbox"
)

// The values of a Config that are left zero.
const (
	DefaultListen      = ":8080"
	DefaultDatabase    = "syncmend.db"
	DefaultMaxRepoSize = 1 << 30
)

// Config is all that the operator decides. Nothing in it comes from a repository.
type Config struct {
	Listen, Database, WorkDir string

	AppID                       int64
	PrivateKey                  []byte
	GitHubAPIURL                string
	WebhookSecrets, AlertTokens []string

	Grace     time.Duration
	Overrides []index.Override
	Live      *live.Options
	// Poll is how often Live is asked what is stuck. Zero means never.
	Poll   time.Duration
	DryRun bool

	MaxRepoSize int64
	Queue       queue.Options
	Sandbox     sandbox.Sandbox
	Logger      *slog.Logger
}

// checked fills in the defaults, and names all that is wrong at once.
func (c Config) checked() (Config, error) {
	c.Listen = cmp.Or(c.Listen, DefaultListen)
	c.Database = cmp.Or(c.Database, DefaultDatabase)
	c.MaxRepoSize = cmp.Or(c.MaxRepoSize, DefaultMaxRepoSize)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.WebhookSecrets = usable(c.WebhookSecrets)
	c.AlertTokens = usable(c.AlertTokens)
	var problems []error
	refuse := func(wrong bool, problem string) {
		if wrong {
			problems = append(problems, errors.New(problem))
		}
	}
	refuse(c.AppID <= 0, "the App's id is missing")
	refuse(len(c.PrivateKey) == 0, "the App's private key is missing")
	refuse(len(c.WebhookSecrets) == 0, "the webhook secret is missing")
	refuse(len(c.AlertTokens) == 0, "the alert token is missing")
	q := c.Queue
	shortest := min(c.Grace, c.Poll, c.Sandbox.Timeout, q.RetryDelay, q.RescueAfter, q.Drain, q.Retention)
	refuse(shortest < 0, "a duration is negative")
	refuse(min(c.MaxRepoSize, c.Sandbox.Memory, int64(q.Workers), int64(q.MaxWaiting)) < 0, "a limit is negative")
	refuse(q.RescueAfter > 0 && q.RescueAfter < time.Second, "the time before a rescue must be a second or more")
	for _, override := range c.Overrides {
		problems = append(problems, override.Validate())
	}
	for _, network := range c.Sandbox.AllowedNetworks {
		_, notRange := netip.ParsePrefix(network)
		_, notAddress := netip.ParseAddr(network)
		refuse(notRange != nil && notAddress != nil,
			fmt.Sprintf("the allowed network %q is neither a range such as 10.1.0.0/16 nor an address", network))
	}
	if c.Sandbox.Executable == "" {
		var err error
		c.Sandbox.Executable, err = os.Executable()
		problems = append(problems, err)
	}
	// A job may diagnose twice, and needs time to download and to write.
	c.Queue.JobTimeout = 2*cmp.Or(c.Sandbox.Timeout, sandbox.DefaultTimeout) + 5*time.Minute
	return c, errors.Join(problems...)
}

// usable drops the line break that a secret picks up in a file, and the secrets that are then empty.
func usable(secrets []string) []string {
	secrets = slices.Clone(secrets)
	for i := range secrets {
		secrets[i] = strings.TrimSpace(secrets[i])
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}
