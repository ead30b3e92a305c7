package checkout

import (
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/forge"
	"github.com/syncmend/syncmend/internal/incident"
	"github.com/syncmend/syncmend/internal/repair"
	"github.com/syncmend/syncmend/internal/source"
)

// Bot returns a bot for the folder in opts, which may hold anything and so is compared with the base branch.
func Bot(client forge.Forge, opts engine.Options) (incident.Bot, error) {
	settings, err := Settings(opts.Dir)
	if err != nil {
		return incident.Bot{}, err
	}
	_, folder, err := Top(opts.Dir)
	return incident.Bot{
		Forge:      client,
		Worktree:   opts.Dir,
		Folder:     folder,
		MaxOpenPRs: settings.MaxOpenPRs,
		Diagnose:   Diagnoser(opts, repair.Fix),
	}, err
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
