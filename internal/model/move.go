package model

import "github.com/syncmend/syncmend/internal/kube"

// AbsentPath is a file or folder that an app names, and that the repo doesn't have.
type AbsentPath struct {
	// Written is the name as it is written, and Path what it comes to from the top of the repo.
	Written, Path string
	At            Location
	// Field is where the Application has the name. It is nil if the kustomization at At lists it.
	Field kube.Path
}

// Move is one guess at where an app's absent files went. The app renders without an error under it.
type Move struct {
	// Written holds the name to write for each of App.Absent, and Paths what those come to.
	Written, Paths []string
	Objects        []*Object
}
