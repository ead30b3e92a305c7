package checkout

import (
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/source"
)

// Bot returns a bot for the folder in opts, which may hold anything and so is compared with the base branch.
// An empty base is the default branch. The caller must call done, unless there is an error.
func Bot(client forge.Forge, base string, opts engine.Options, fix Fixer) (bot *incident.Bot, done func(), err error) {
	settings, err := Settings(opts.Dir)
	if err != nil {
		return nil, nil, err
	}
	_, folder, err := Top(opts.Dir)
	if err != nil {
		return nil, nil, err
	}
	bot = &incident.Bot{Forge: client, Base: base, Worktree: opts.Dir, Folder: folder}
	bot.Configure(settings)
	return bot, Connect(bot, &opts, fix, "").Close, nil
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
