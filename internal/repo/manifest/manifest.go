package manifest

import (
	"bytes"
	"errors"
	"path"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

// Error is input that can't be read. It never quotes a value, which could be a Secret's.
type Error struct {
	Location model.Location
	Cause    string
}

func (e *Error) Error() string { return e.Location.String() + ": " + e.Cause }

func errorAt(file string, line int, cause string) *Error {
	return &Error{Location: model.Location{File: file, Line: line}, Cause: cause}
}

// File is what one file holds.
type File struct {
	Objects []*model.Object
	// Duplicates are the keys that a mapping repeats. The last one was used.
	Duplicates []*Error
}

// Parse returns the objects in a file. YAML that doesn't look like a manifest has none, and is no error.
// An error is an *Error, and comes with the objects of the documents that could be read.
func Parse(file string, data []byte) ([]*model.Object, error) {
	parsed, err := Read(file, data)
	return parsed.Objects, err
}

// Read is Parse that also reports duplicate keys.
func Read(file string, data []byte) (File, error) {
	text := decode(data)
	parsed, err := ReadStream(file, text)
	if err != nil && len(parsed.Objects) == 0 && !claimsToBeManifest(file, text) {
		return File{}, nil
	}
	return parsed, err
}

// claimsToBeManifest mirrors getObjsFromYAMLOrJSON in Argo CD 3.5's reposerver/repository/repository.go.
func claimsToBeManifest(file string, text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	if path.Ext(file) == ".json" {
		return has(`"apiVersion"`) && has(`"kind"`) && has(`"metadata"`)
	}
	return has("apiVersion:") && has("kind:") && has("metadata:")
}

// ReadStream reads a renderer's output, in which every document must be a manifest.
func ReadStream(file string, data []byte) (File, error) {
	documents, err := Documents(file, data)
	var parsed File
	for _, document := range documents {
		origin := model.Origin{Kind: model.FromManifest, File: file, Line: document.Line}
		objects, objectErr := FromValue(document.Value, origin)
		if err == nil {
			err = objectErr
		}
		parsed.Objects = append(parsed.Objects, objects...)
		parsed.Duplicates = append(parsed.Duplicates, document.Duplicates...)
	}
	return parsed, err
}

// FromValue returns the object that a decoded document is, or the items of a list.
func FromValue(value any, origin model.Origin) ([]*model.Object, error) {
	body := kube.AsFields(value)
	if body == nil {
		return nil, errorAt(origin.File, origin.Line, "the document is not a mapping, so it is no Kubernetes object")
	}
	items, isList := ListItems(body)
	if !isList {
		object, err := FromFields(body, origin)
		if err != nil {
			return nil, err
		}
		return []*model.Object{object}, nil
	}
	var objects []*model.Object
	var errs []error
	for _, item := range items {
		inner, err := FromValue(item, origin)
		objects = append(objects, inner...)
		errs = append(errs, err)
	}
	first, _ := errors.AsType[*Error](errors.Join(errs...))
	if first != nil {
		return objects, first
	}
	return objects, nil
}

// ListItems returns the items of a List. Like Argo CD, it goes by the items field and not by the kind.
func ListItems(body kube.Fields) (items []any, isList bool) {
	value, present := body["items"]
	if !present || body.String("kind") == "" {
		return nil, false
	}
	if items, isList = value.([]any); isList {
		return items, true
	}
	_, hasSpec := body["spec"]
	_, hasStatus := body["status"]
	return nil, value == nil && !hasSpec && !hasStatus
}
