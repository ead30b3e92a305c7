package server

import (
	"context"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/text/redact"
)

// minSecret is the shortest secret that is hidden. Hiding a shorter one would garble ordinary words, and give it away
// by that.
const minSecret = 8

// secrets hides the server's own secrets, and whatever looks like anyone's.
type secrets struct{ own *strings.Replacer }

func newSecrets(c Config) *secrets {
	known := slices.Concat(c.WebhookSecrets, c.AlertTokens)
	if c.Live != nil {
		known = append(known, c.Live.Token)
	}
	if address, err := url.Parse(c.Database); err == nil {
		password, _ := address.User.Password()
		known = append(known, password)
	}
	var pairs []string
	for _, secret := range known {
		if len(secret) >= minSecret {
			pairs = append(pairs, secret, "[redacted]")
		}
	}
	return &secrets{strings.NewReplacer(pairs...)}
}

func (s *secrets) hide(text string) string { return redact.Text(s.own.Replace(text)) }

// redacting is a log handler that passes all text through hide.
type redacting struct {
	slog.Handler
	secrets *secrets
}

func (h redacting) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, h.secrets.hide(record.Message), record.PC)
	record.Attrs(func(attr slog.Attr) bool {
		if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			attr.Value = slog.StringValue(h.secrets.hide(attr.Value.String()))
		}
		clean.AddAttrs(attr)
		return true
	})
	return h.Handler.Handle(ctx, clean)
}

func (h redacting) WithAttrs(attrs []slog.Attr) slog.Handler {
	return redacting{h.Handler.WithAttrs(attrs), h.secrets}
}

func (h redacting) WithGroup(name string) slog.Handler {
	return redacting{h.Handler.WithGroup(name), h.secrets}
}
