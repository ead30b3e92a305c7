package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/forge/github/ghapp"
	"github.com/syncmend/syncmend/internal/server/webhook"
)

const acceptRemedy = "in the App's settings, under Permissions & events. Then accept the change in the installation."

func checkApp(ctx context.Context, opts Options) []Check {
	failed := func(detail, remedy string) []Check { return []Check{{"App", Failed, detail, remedy}} }
	app, err := ghapp.New(opts.AppID, opts.PrivateKey, opts.APIURL)
	var login string
	if err == nil {
		login, err = app.Login(ctx)
	}
	if err != nil {
		return failed(err.Error(), "Check SYNCMEND_APP_ID, SYNCMEND_PRIVATE_KEY_FILE and GITHUB_API_URL.")
	}
	installation, err := app.InstallationOn(ctx, opts.Repository)
	if errors.Is(err, forge.ErrNotFound) {
		return failed(login+" is not installed on "+opts.Repository, "Install it there, from the App's page on GitHub.")
	} else if err != nil {
		return failed(err.Error(), "Check GITHUB_API_URL and the network.")
	}
	checks := []Check{{Name: "App", Status: Passed, Detail: login + " is installed on " + opts.Repository}}
	permissions := ghapp.Permissions()
	for _, permission := range slices.Sorted(maps.Keys(permissions)) {
		checks = append(checks, checkPermission(installation, permission, permissions[permission]))
	}
	return append(checks, checkEvents(installation))
}

func checkPermission(installation ghapp.Installation, permission, level string) Check {
	name := permission + ": " + level
	lost := map[string]string{
		"checks":       "a pull request gets only a comment, and no check run",
		"members":      "no team is asked for a review",
		"merge_queues": "a merge queue gets no check",
	}
	remedy := fmt.Sprintf("Add `%s` %s", name, acceptRemedy)
	switch {
	case installation.Allows(permission, level):
		return Check{Name: name, Status: Passed, Detail: "the installation has it"}
	case ghapp.RequiredPermissions()[permission] != "":
		return Check{name, Failed, "the installation lacks it", remedy}
	default:
		return Check{name, Limited, "the installation lacks it, so " + lost[permission], remedy}
	}
}

func checkEvents(installation ghapp.Installation) Check {
	missing := slices.DeleteFunc(webhook.Subscriptions(), func(event string) bool {
		// GitHub sends these two to every App that may write checks.
		comesUnasked := strings.HasPrefix(event, "check_") && installation.Allows("checks", "write")
		return comesUnasked || slices.Contains(installation.Events, event)
	})
	if len(missing) == 0 {
		return Check{Name: "events", Status: Passed, Detail: "the App gets all that it acts on"}
	}
	return Check{"events", Limited, "the App doesn't get " + strings.Join(missing, ", "), "Add them " + acceptRemedy}
}
