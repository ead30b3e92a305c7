package boot_test

import (
	"testing"

	"github.com/syncmend/syncmend/internal/analysis/boot"
	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/model"
)

func TestRollingSyncRetriesByDefaultFrom31(t *testing.T) {
	for minor, want := range map[int]int{0: 0, 1: 5} {
		if got := boot.RetryOf(&model.App{}, argo.Version{Major: 3, Minor: minor}, true).Limit; got != want {
			t.Errorf("3.%d: %d retries, want %d", minor, got, want)
		}
	}
}
