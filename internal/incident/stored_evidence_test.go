package incident

import (
	"testing"

	"github.com/syncmend/syncmend/internal/model"
)

func TestHealthyAppsAreNotStored(t *testing.T) {
	all := []model.Evidence{{App: "broker", Recovered: true}, {App: "shop"}}
	kept, partial := evidenceToStore(all, &model.Finding{App: "shop"})
	if len(kept) != 1 || kept[0].App != "shop" || partial || all[0].App != "broker" {
		t.Errorf("kept %+v of %+v, partial %v", kept, all, partial)
	}
}
