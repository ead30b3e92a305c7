package checkout

import (
	"cmp"
	"context"

	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/source"
)

// Bot returns a bot for the folder in opts, which may hold anything and so is compared with the base branch.
// An empty base is the default branch.
func Bot(client forge.Forge, base string, opts engine.Options, fix Fixer) (incident.Bot, error) {
	settings, err := Settings(opts.Dir)
	if err != nil {
		return incident.Bot{}, err
	}
	_, folder, err := Top(opts.Dir)
	bot := incident.Bot{Forge: client, Base: base, Worktree: opts.Dir, Folder: folder}
	bot.Configure(settings)
	bot.Diagnose = func(ctx context.Context, query incident.Query) (*incident.Diagnosis, error) {
		repo, err := client.Repo(ctx)
		if err != nil {
			return nil, err
		}
		opts.Branches.WorkTree = []string{cmp.Or(base, repo.DefaultBranch)}
		return DiagnoseWith(ctx, opts, query, fix)
	}
	return bot, err
}

// Settings reads the bot's part of a folder's settings.
func Settings(dir string) (config.Bot, error) {
	tree, err := source.Open(dir)
	if err != nil {
		return config.Bot{}, err
	}
	defer tree.Close()
	settings, err := config.Load(tree)
	return settings.Bot, err
}
