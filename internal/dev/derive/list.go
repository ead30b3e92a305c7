package derive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/repo/catalog/facts"
)

// Table lists the entries in Markdown, as docs/catalog.md shows them.
func (s Store) Table() (string, error) {
	index, err := s.Catalog().Index()
	if err != nil {
		return "", err
	}
	var table strings.Builder
	table.WriteString("| Entry | Stands for | Versions | Samples | Read from |\n|---|---|---|---|---|\n")
	for _, match := range index {
		entry, err := s.Catalog().Entry(match.Entry)
		if err != nil {
			return "", err
		}
		samples := entry.Outline()
		if len(samples) == 0 {
			return "", fmt.Errorf("entry %s has no samples", match.Entry)
		}
		newest := samples[len(samples)-1]
		versions := strings.Join(slices.Compact([]string{samples[0].Version, newest.Version}), " to ")
		fmt.Fprintf(&table, "| %s | %s | %s | %d | %s |\n",
			match.Entry, forms(match), versions, len(samples), strings.TrimPrefix(newest.Source.Repo, "github.com/"))
	}
	return table.String(), nil
}

func forms(match facts.Match) string {
	var all []string
	if len(match.Charts) > 0 {
		all = append(all, "chart")
	}
	if len(match.URLs) > 0 {
		all = append(all, "URL")
	}
	if len(match.Paths) > 0 {
		all = append(all, "git path")
	}
	return strings.Join(all, ", ")
}
