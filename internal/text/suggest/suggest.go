package suggest

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxSuggestions = 3
	// maxWordLength bounds the quadratic comparison. No Kubernetes name is longer.
	maxWordLength = 253
	// minPartLength keeps a letter or two from counting as a part of every name.
	minPartLength = 3
)

// Nearest returns up to three of the known names, nearest first, or none if none is close.
func Nearest(word string, known []string) []string {
	typed := []rune(strings.ToLower(word))
	if len(typed) == 0 || len(typed) > maxWordLength {
		return nil
	}
	distances := map[string]int{}
	var near []string
	for _, name := range known {
		if _, seen := distances[name]; seen || len(name) > maxWordLength {
			continue
		}
		lower := strings.ToLower(name)
		distances[name] = distance(typed, []rune(lower))
		if distances[name] <= max(1, len(typed)/3) || overlaps(string(typed), lower) {
			near = append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
	return near[:min(len(near), maxSuggestions)]
}

func overlaps(a, b string) bool {
	return min(len(a), len(b)) >= minPartLength && (strings.Contains(a, b) || strings.Contains(b, a))
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
