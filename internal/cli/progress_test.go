package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgress(t *testing.T) {
	for name, c := range map[string]struct {
		width int
		lasts time.Duration
		want  string
	}{
		"quick work on a terminal": {80, 400 * time.Millisecond, ""},
		"quick work in a log":      {0, 4 * time.Second, ""},
		"a narrow terminal":        {16, 550 * time.Millisecond, eraseLine + "syncmend: rende" + eraseLine},
		"a log":                    {0, 11 * time.Second, "syncmend: rendering a\\x1b (5s)\nsyncmend: rendering a\\x1b (10s)\n"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var shown strings.Builder
			update, stop := startProgress(&shown, c.width)
			update("rendering a\x1b")
			time.Sleep(c.lasts)
			stop()
			if shown.String() != c.want {
				t.Errorf("%s: got %q, want %q", name, &shown, c.want)
			}
		})
	}
}
