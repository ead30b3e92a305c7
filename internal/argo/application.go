package argo

import (
	"slices"
	"time"

	"github.com/syncmend/syncmend/internal/kube"
)

// The kinds in Argo CD's API group.
const (
	ApplicationKind    = "Application"
	ApplicationSetKind = "ApplicationSet"
	AppProjectKind     = "AppProject"
)

// Application is an Argo CD Application, from Git or from a cluster.
type Application struct {
	Name      string
	Namespace string
	// Set is the name of the ApplicationSet that owns the app, if one does.
	Set string
	// Generated is set when an ApplicationSet owns the app.
	Generated  bool
	Finalizers []string
	// DeletedAt is when the app's deletion was asked for, or zero.
	DeletedAt time.Time
	Spec      Spec
	Status    Status
	// Errors lists the fields that have the wrong type. Each was read as if it were absent.
	Errors []FieldError
}

// DecodeApplication reads an Application, or the template of an ApplicationSet. It keeps all that it can read, so
// that one bad field hides no other. The result shares maps with the manifest, and neither may be changed.
func DecodeApplication(manifest kube.Fields) Application {
	var errors []FieldError
	if manifest == nil {
		return Application{}
	}
	root := field{value: manifest, errors: &errors}
	metadata := root.key("metadata")
	app := Application{
		Name:       metadata.key("name").text(),
		Namespace:  metadata.key("namespace").text(),
		Finalizers: metadata.key("finalizers").texts(),
		DeletedAt:  metadata.key("deletionTimestamp").timestamp(),
		Spec:       decodeSpec(root.key("spec")),
		Status:     decodeStatus(root.key("status")),
	}
	for _, owner := range metadata.key("ownerReferences").items() {
		if owner.key("kind").text() == ApplicationSetKind {
			app.Generated = true
			app.Set = owner.key("name").text()
		}
	}
	app.Errors = errors
	return app
}

// IsOwnKind reports whether a kind is one of Argo CD's three. Argo's other projects share their group.
func IsOwnKind(kind kube.GroupKind) bool {
	kinds := []string{ApplicationKind, ApplicationSetKind, AppProjectKind}
	return kind.Group == Group && slices.Contains(kinds, kind.Kind)
}
