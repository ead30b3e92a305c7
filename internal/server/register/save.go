package register

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
)

func prepareFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("can't make a folder for the credentials: %w", err)
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		return errors.Join(fmt.Errorf("%s must be empty, so that no credentials are overwritten", dir), err)
	}
	probe := filepath.Join(dir, "probe")
	if err := os.WriteFile(probe, nil, 0o600); err != nil {
		return fmt.Errorf("can't write to the folder for the credentials: %w", err)
	}
	return os.Remove(probe)
}

// save names the files as the Helm chart names its Secret's keys, and keeps the folder out of git.
func save(dir string, app ghapp.Credentials) error {
	var errs []error
	for name, text := range map[string]string{
		"app-id":         strconv.FormatInt(app.ID, 10),
		"private-key":    app.PrivateKey,
		"webhook-secret": app.WebhookSecret,
		"alert-token":    rand.Text(),
		".gitignore":     "*\n",
	} {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("the App exists, but its credentials were not saved; "+
			"make a new key and secret in its settings: %w", err)
	}
	return nil
}
