package engine

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/syncmend/syncmend/internal/analysis/diagnose"
	"github.com/syncmend/syncmend/internal/model"
)

const maxPermissionsNamed = 5

// unseenNotes say what the snapshot lacks that the stuck apps' diagnoses could have used.
func unseenNotes(snapshot *model.Snapshot, subjects []diagnose.Subject) []model.Note {
	var notes []model.Note
	for _, subject := range subjects {
		app, seen := snapshot.Application(subject.Evidence.AppNamespace, subject.Evidence.App)
		if destination := app.Spec.Destination; seen && snapshot.At(destination) == nil {
			notes = append(notes, model.Note{App: app.Name, Message: fmt.Sprintf(
				"the objects on the cluster %s are unseen, as a kubeconfig reaches only Argo CD's own cluster; "+
					"--argocd-server reads them too", cmp.Or(subject.Evidence.Cluster, "of the app"))})
		}
	}
	permissions := snapshot.MissingPermissions()
	if len(permissions) == 0 || len(subjects) == 0 {
		return notes
	}
	if more := len(permissions) - maxPermissionsNamed; more > 0 {
		permissions = append(permissions[:maxPermissionsNamed], fmt.Sprintf("and %d more", more))
	}
	message := "some live objects are unseen for want of a permission: " + strings.Join(permissions, "; ")
	return append(notes, model.Note{Message: message})
}
