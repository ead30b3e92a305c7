package engine

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/analysis/diagnose"
	"github.com/syncmend/syncmend/internal/model"
)

// withPlayedWorlds puts the first judged world in the place of each that an edit left as it was, so that only the
// others are played again. The comparison is cheap, as both share the objects of every render that wasn't repeated.
func (s *Session) withPlayedWorlds(repo *model.Repo) *model.Repo {
	same := *repo
	same.Worlds = slices.Clone(repo.Worlds)
	for i, world := range repo.Worlds {
		if known, wasPlayed := s.firstPlays[world.Name]; wasPlayed && reflect.DeepEqual(world, known.Graph.World) {
			same.Worlds[i] = known.Graph.World
		}
	}
	return &same
}

// playAll plays worlds side by side. They share only objects, which never change.
func (s *Session) playAll(worlds []*model.World, chosen selection) []diagnose.World {
	played := make([]diagnose.World, len(worlds))
	panics := make([]any, len(worlds))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, world := range worlds {
		group.Go(func() error {
			defer func() { panics[i] = recover() }()
			if known := s.firstPlays[world.Name]; known.Pass != nil && known.Graph.World == world {
				played[i] = diagnose.World{Pass: known.Pass, Faults: known.Faults, Healthy: chosen.healthy}
			} else {
				played[i] = s.play(world, chosen)
			}
			return nil
		})
	}
	_ = group.Wait() // none returns an error
	if cause := cmp.Or(panics...); cause != nil {
		panic(cause) // where the caller can recover from it
	}
	if s.firstPlays == nil {
		s.firstPlays = map[string]diagnose.World{}
		for i, world := range worlds {
			s.firstPlays[world.Name] = played[i]
		}
	}
	return played
}

func (s *Session) play(world *model.World, chosen selection) diagnose.World {
	pass := s.Pass(s.known.Build(world, diagnose.Reported(world, chosen.subjects)))
	orders := boot.Play(pass.Graph, boot.Options{
		Budget:   pass.Budget,
		Stuck:    diagnose.StuckApps(chosen.subjects),
		GateSeen: diagnose.ShowsAppHealthCheck(chosen.subjects),
	})
	return diagnose.World{Pass: pass, Faults: pass.Faults(orders), Healthy: chosen.healthy}
}
