package argo

import (
	"math"
	"testing"
	"time"
)

func TestRetryWindow(t *testing.T) {
	capped := Retry{Limit: 10, Duration: 15 * time.Second, Factor: 2, MaxDuration: 5 * time.Minute}
	steady := Retry{Limit: 4, Duration: time.Minute, Factor: 1, MaxDuration: time.Hour}
	huge := Retry{Limit: math.MaxInt32, Duration: time.Second, Factor: 9}
	for name, c := range map[string]struct {
		retry Retry
		want  time.Duration
	}{
		"the default waits 10, 20, 40, 80 and 160 s": {DefaultRetry(), 310 * time.Second},
		"no limit means no retries":                  {Retry{Duration: time.Minute, Factor: 2}, 0},
		"a negative limit never ends":                {Retry{Limit: -1}, Forever},
		"the cap holds":                              {capped, 2250 * time.Second},
		"a factor of one":                            {steady, 4 * time.Minute},
		"a huge limit doesn't overflow":              {huge, Forever},
	} {
		if got := c.retry.Window(); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
