package rehearse

import (
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/argo"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/text"
)

// changing matches what differs from one run to the next in a message of Argo CD.
var changing = regexp.MustCompile(
	`\.? Retrying attempt #.*| \(retried \d+ times\)\.?|"/[^"]*/\d+"|\b\d+(\.\d+){3}\b`)

// symptoms lists what a stuck app shows. They are the same for every run that ends alike.
func symptoms(app App) []string {
	var lines []string
	for _, line := range slices.Concat(reasonsIn(app.Message), slices.Sorted(slices.Values(app.Details))) {
		if words := strings.Fields(changing.ReplaceAllString(line, "")); len(words) > 0 {
			lines = append(lines, strings.TrimSuffix(strings.Join(words, " "), "."))
		}
	}
	return lines
}

// nextReason matches the comma with which Argo CD joins the errors of a sync's tasks.
var nextReason = regexp.MustCompile(`,([A-Za-z])`)

// reasonsIn sorts the errors in a message, which come in the order in which their tasks happened to fail.
func reasonsIn(message string) []string {
	message = changing.ReplaceAllString(message, "")
	_, reasons, hasReasons := strings.Cut(message, ", reason: ")
	if !hasReasons {
		return []string{message}
	}
	const separator = "\x00"
	return slices.Sorted(strings.SplitSeq(nextReason.ReplaceAllString(reasons, separator+"$1"), separator))
}

func quote(app App) string {
	if lines := symptoms(app); len(lines) > 0 {
		return text.Shorten(strings.Join(lines, "; "), 400)
	}
	return app.state()
}

// awaitedObjects lists what a fault's first object waits for, and the objects that differ.
func awaitedObjects(ruling *engine.Ruling) []kube.Ref {
	var objects []kube.Ref
	for i, link := range ruling.Finding.Chain {
		if i > 0 {
			objects = append(objects, kube.Ref{Kind: link.Kind, Name: link.Name})
		}
	}
	for _, difference := range ruling.Finding.Differences {
		objects = append(objects, difference.Object)
	}
	return objects
}

// faultyObjects lists the object that waits, and the one that a finding points to.
func faultyObjects(ruling *engine.Ruling) []kube.Ref {
	var objects []kube.Ref
	if chain := ruling.Finding.Chain; len(chain) > 0 {
		objects = append(objects, kube.Ref{Kind: chain[0].Kind, Name: chain[0].Name})
	}
	if object := ruling.Fault.At.Object; object != nil {
		objects = append(objects, object.Ref)
	}
	return objects
}

// namesAny reports whether some line names one of the objects, by its kind and its name.
func namesAny(lines []string, objects []kube.Ref) bool {
	for _, line := range lines {
		words := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(` "'/:,`, c) })
		for _, object := range objects {
			kind := strings.ToLower(object.Kind)
			if object.Kind == argo.AppProjectKind {
				kind = "project" // as Argo CD's messages call it
			}
			if slices.Contains(words, object.Name) && strings.Contains(strings.ToLower(line), kind) {
				return true
			}
		}
	}
	return false
}
