package incident

import (
	"context"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/forge"
)

const botSuffix = "[bot]"

// Allowed reports whether an account may start the bot: it has write access, or is a bot that the settings name.
// A label proves nothing, since the triage role and issue forms can add one.
func Allowed(ctx context.Context, accounts forge.Accounts, login string, settings config.Bot) (bool, error) {
	if login == "" {
		return false, nil
	}
	if name, isBot := strings.CutSuffix(login, botSuffix); isBot {
		return slices.ContainsFunc(settings.AllowedBots, func(allowed string) bool {
			return strings.EqualFold(strings.TrimSuffix(allowed, botSuffix), name)
		}), nil
	}
	return accounts.CanWrite(ctx, login)
}

// isSelf reports whether we may be this account. An installation's token can't ask for its own name, so then any bot
// may be.
func (r *run) isSelf(user forge.User) (bool, error) {
	login, err := r.login()
	if login == "" {
		return user.Bot, err
	}
	return strings.EqualFold(user.Login, login), err
}

// trusted reports whether a pull request's author could have pushed its branch. That lets the command line, the Action
// and the App share their pull requests, while a stranger's marker counts for nothing.
func (r *run) trusted(ctx context.Context, pull forge.Pull) (bool, error) {
	if pull.Author.Bot {
		return true, nil
	}
	if self, err := r.isSelf(pull.Author); self || err != nil {
		return self, err
	}
	return r.Forge.CanWrite(ctx, pull.Author.Login)
}

// ownPull is a pull request that syncmend opened.
type ownPull struct {
	forge.Pull
	marker
}

// own reads a pull request's marker, if it is on the branch that the marker implies and has a trusted author.
func (r *run) own(ctx context.Context, pull forge.Pull) (ownPull, bool, error) {
	m, ok := readMarker(pull.Body)
	if !ok || !strings.HasPrefix(pull.Branch+"-", branchPrefix+m.ID+"-") {
		return ownPull{}, false, nil
	}
	trusted, err := r.trusted(ctx, pull)
	return ownPull{pull, m}, trusted, err
}

// openPulls lists our open pull requests, oldest first.
func (r *run) openPulls(ctx context.Context) ([]ownPull, error) {
	all, err := r.Forge.OpenPulls(ctx)
	if err != nil {
		return nil, err
	}
	var pulls []ownPull
	for _, pull := range all {
		own, ok, err := r.own(ctx, pull)
		if err != nil {
			return nil, err
		}
		if ok {
			pulls = append(pulls, own)
		}
	}
	return pulls, nil
}
