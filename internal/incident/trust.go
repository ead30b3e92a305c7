package incident

import (
	"context"
	"slices"
	"strings"
	"time"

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

// account is who we are, as far as that is known.
type account struct {
	asked bool
	login string
}

// isSelf reports whether this account is known to be ours.
func (r *run) isSelf(ctx context.Context, user forge.User) (bool, error) {
	if !r.self.asked {
		login, err := r.Forge.Login(ctx)
		if err != nil {
			return false, err
		}
		*r.self = account{asked: true, login: login}
	}
	return r.self.login != "" && strings.EqualFold(user.Login, r.self.login), nil
}

// trusted reports whether a pull request's author could have pushed its branch. That lets the command line, the Action
// and the App share their pull requests, while a stranger's marker counts for nothing.
func (r *run) trusted(ctx context.Context, pull forge.Pull) (bool, error) {
	if pull.Author.Bot {
		return true, nil
	}
	if self, err := r.isSelf(ctx, pull.Author); self || err != nil {
		return self, err
	}
	return r.Forge.CanWrite(ctx, pull.Author.Login)
}

// ownPull is a pull request that syncmend opened.
type ownPull struct {
	forge.Pull
	marker
	// recoveredNow is set when this run has added to Healthy.
	recoveredNow bool
}

// own reads a pull request's marker, if it is on the branch that the marker implies and has a trusted author.
func (r *run) own(ctx context.Context, pull forge.Pull) (ownPull, bool, error) {
	m, ok := readMarker(pull.Body)
	if !ok || pull.Fork || !isBranchOf(m.ID, pull.Branch) {
		return ownPull{}, false, nil
	}
	trusted, err := r.trusted(ctx, pull)
	return ownPull{Pull: pull, marker: m}, trusted, err
}

// openPulls lists our open pull requests, oldest first.
func (r *run) openPulls(ctx context.Context) ([]ownPull, error) {
	all, err := r.Forge.OpenPulls(ctx)
	if err != nil {
		return nil, err
	}
	return r.ownAmong(ctx, all)
}

// closedPulls lists our closed and merged pull requests that changed since a time.
func (r *run) closedPulls(ctx context.Context, since time.Time) ([]ownPull, error) {
	all, err := r.Forge.ClosedPulls(ctx, since)
	if err != nil {
		return nil, err
	}
	return r.ownAmong(ctx, all)
}

// recentPulls lists our pull requests for this folder that are open or were closed lately, oldest first.
func (r *run) recentPulls(ctx context.Context) ([]ownPull, error) {
	open, err := r.openPulls(ctx)
	if err != nil {
		return nil, err
	}
	closed, err := r.closedPulls(ctx, time.Now().Add(-FollowFor))
	pulls := slices.DeleteFunc(slices.Concat(closed, open), func(pull ownPull) bool { return pull.Folder != r.Folder })
	slices.SortStableFunc(pulls, func(a, b ownPull) int { return a.Number - b.Number })
	// One that was closed between the two lists is in both.
	return slices.CompactFunc(pulls, func(a, b ownPull) bool { return a.Number == b.Number }), err
}

func (r *run) ownAmong(ctx context.Context, all []forge.Pull) ([]ownPull, error) {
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
