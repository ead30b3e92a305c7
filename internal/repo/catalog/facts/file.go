package facts

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// format is the version of the layout of an entry's file.
const format = 1

// IndexFile lists the Match of every entry. Each entry is a file beside it, named after the entry.
const IndexFile = "index.json"

// Entry is all that is known of one source. Samples share their objects and rules, which are decoded only on demand.
type Entry struct {
	Hints   Hints
	samples []storedSample
	objects []json.RawMessage
	rules   []json.RawMessage
}

type storedSample struct {
	Sample
	ObjectIndexes []int `json:"objects"`
	RuleIndexes   []int `json:"rules,omitempty"`
}

// Decode reads an entry's file.
func Decode(data []byte) (*Entry, error) {
	var file struct {
		Format  int               `json:"format"`
		Hints   Hints             `json:"hints"`
		Samples []storedSample    `json:"samples"`
		Objects []json.RawMessage `json:"objects"`
		Rules   []json.RawMessage `json:"rules"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	if file.Format != format {
		return nil, fmt.Errorf("the entry has format %d, and only format %d is known", file.Format, format)
	}
	return &Entry{Hints: file.Hints, samples: file.Samples, objects: file.Objects, rules: file.Rules}, nil
}

// Outline returns the samples, oldest first, without their objects and rules.
func (e *Entry) Outline() []Sample {
	samples := make([]Sample, len(e.samples))
	for i, stored := range e.samples {
		samples[i] = stored.Sample
	}
	return samples
}

// Sample returns one whole sample, by its index in Outline.
func (e *Entry) Sample(index int) (Sample, error) {
	stored := e.samples[index]
	sample := stored.Sample
	var err error
	if sample.Objects, err = pick[Object](e.objects, stored.ObjectIndexes); err != nil {
		return Sample{}, fmt.Errorf("objects of version %s: %w", sample.Version, err)
	}
	if sample.Rules, err = pick[Rule](e.rules, stored.RuleIndexes); err != nil {
		return Sample{}, fmt.Errorf("rules of version %s: %w", sample.Version, err)
	}
	return sample, nil
}

func pick[T any](shared []json.RawMessage, indexes []int) ([]T, error) {
	items := make([]T, len(indexes))
	for i, index := range indexes {
		if index < 0 || index >= len(shared) {
			return nil, fmt.Errorf("there is no item %d", index)
		}
		if err := json.Unmarshal(shared[index], &items[i]); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// Encode writes an entry's file, with one sample, object or rule a line.
func Encode(hints Hints, samples []Sample) ([]byte, error) {
	var objects, rules pool
	stored := make([]storedSample, len(samples))
	for i, sample := range samples {
		stored[i].Sample = sample
		var err error
		if stored[i].ObjectIndexes, err = share(&objects, sample.Objects); err != nil {
			return nil, err
		}
		if stored[i].RuleIndexes, err = share(&rules, sample.Rules); err != nil {
			return nil, err
		}
	}
	hintsText, err := json.Marshal(hints)
	if err != nil {
		return nil, err
	}
	samplesText, err := Lines(stored)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "{\"format\":%d,\n\"hints\":%s,\n\"samples\":%s,\n\"objects\":%s,\n\"rules\":%s}\n",
		format, hintsText, samplesText, joinLines(objects.items), joinLines(rules.items)), nil
}

// Lines writes a JSON list with one item a line, so that a change to one item is a change to one line.
func Lines[T any](items []T) ([]byte, error) {
	lines := make([][]byte, len(items))
	for i, item := range items {
		var err error
		if lines[i], err = json.Marshal(item); err != nil {
			return nil, err
		}
	}
	return joinLines(lines), nil
}

func joinLines(lines [][]byte) []byte {
	return fmt.Appendf(nil, "[\n%s\n]", bytes.Join(lines, []byte(",\n")))
}

// pool holds each distinct item once.
type pool struct {
	items   [][]byte
	indexes map[string]int
}

func share[T any](p *pool, items []T) ([]int, error) {
	if p.indexes == nil {
		p.indexes = map[string]int{}
	}
	indexes := make([]int, len(items))
	for i, item := range items {
		text, err := json.Marshal(item)
		if err != nil {
			return nil, err
		}
		index, seen := p.indexes[string(text)]
		if !seen {
			index = len(p.items)
			p.indexes[string(text)] = index
			p.items = append(p.items, text)
		}
		indexes[i] = index
	}
	return indexes, nil
}
