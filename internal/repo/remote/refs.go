package remote

import (
	"maps"
	"slices"
	"strings"
)

// refs maps full ref names to object ids.
type refs map[string]string

// parseRefs reads the output of ls-remote, or a packed-refs file. An annotated tag gets the id of its commit.
func parseRefs(text string) refs {
	all := refs{}
	var last string
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 2 && isObjectID(fields[0]):
			last = strings.TrimSuffix(fields[1], "^{}")
			all[last] = fields[0]
		case len(fields) == 1 && isObjectID(strings.TrimPrefix(fields[0], "^")):
			all[last] = strings.TrimPrefix(fields[0], "^")
		}
	}
	return all
}

// resolve gives the object id, perhaps abbreviated, that a branch, a tag, a range of tags or a commit stands for.
func (r refs) resolve(revision string, branchFolders ...string) (string, error) {
	for _, folder := range append(branchFolders, "refs/tags/", "") {
		if id := r[folder+revision]; id != "" {
			return id, nil
		}
	}
	if isHex(strings.ToLower(revision)) && len(revision) >= 7 {
		return strings.ToLower(revision), nil
	}
	var tags []string
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	if i, err := choose(tags, revision); err == nil {
		return r["refs/tags/"+tags[i]], nil
	}
	return "", ErrNoRevision
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

func isObjectID(text string) bool { return (len(text) == 40 || len(text) == 64) && isHex(text) }
