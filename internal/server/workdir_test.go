//go:build unix

package server

import (
	"os"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

func TestTheFolderOfACrashedServerGoesAtOnceAndALiveOneStays(t *testing.T) {
	parent := t.TempDir()
	open := func() *workDir {
		work, err := newWorkDir(parent)
		testtool.Must(t, err)
		t.Cleanup(work.remove)
		return work
	}
	crashed, live, own := open(), open(), open()
	testtool.Must(t, crashed.lock.Close())
	own.tidy()
	for work, stays := range map[*workDir]bool{crashed: false, live: true, own: true} {
		if _, err := os.Stat(work.path); (err == nil) != stays {
			t.Errorf("%s: %v", work.path, err)
		}
	}
}
