package boot_test

import (
	"math"
	"testing"
	"time"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

func TestWindow(t *testing.T) {
	for name, c := range map[string]struct {
		retry argo.Retry
		want  time.Duration
	}{
		"the default waits 10, 20, 40, 80 and 160 s": {boot.DefaultRetry(), 310 * time.Second},
		"no limit means no retries":                  {argo.Retry{Duration: time.Minute, Factor: 2}, 0},
		"a negative limit never ends":                {argo.Retry{Limit: -1}, model.Forever},
		"the cap holds":                              {argo.Retry{Limit: 10, Duration: 15 * time.Second, Factor: 2, MaxDuration: 5 * time.Minute}, 2250 * time.Second},
		"a factor of one":                            {argo.Retry{Limit: 4, Duration: time.Minute, Factor: 1, MaxDuration: time.Hour}, 4 * time.Minute},
		"a huge limit doesn't overflow":              {argo.Retry{Limit: math.MaxInt32, Duration: time.Second, Factor: 9}, model.Forever},
	} {
		if got := boot.Window(c.retry); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestRollingSyncRetriesByDefaultFrom31(t *testing.T) {
	for minor, want := range map[int]int{0: 0, 1: 5} {
		if got := boot.RetryOf(&model.App{}, argo.Version{Major: 3, Minor: minor}, true).Limit; got != want {
			t.Errorf("3.%d: %d retries, want %d", minor, got, want)
		}
	}
}
