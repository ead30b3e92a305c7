package prompts

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/syncmend/syncmend/internal/text/redact"
)

const maxExcerpt = 16 << 10

// redacted is a text that is masked and cut as it is written.
type redacted string

func (r redacted) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.1000s", redact.Text(string(r))), nil
}

// shown is all that a model sees of a finding. Diffs and snippets stay out, because they quote files.
type shown struct {
	Rule    redacted `json:"rule"`
	Verdict redacted `json:"verdict"`
	Basis   redacted `json:"basis"`
	App     redacted `json:"app"`
	Message redacted `json:"message"`
	Effect  redacted `json:"effect,omitempty"`
	Chain   []struct {
		App  redacted `json:"app"`
		Kind redacted `json:"kind"`
		Name redacted `json:"name"`
		Step redacted `json:"step,omitempty"`
	} `json:"chain,omitempty"`
	Evidence []redacted `json:"evidence,omitempty"`
	Fix      struct {
		Summary redacted `json:"summary,omitempty"`
		Advice  redacted `json:"advice,omitempty"`
	} `json:"fix,omitzero"`
}

func excerpt(finding any) (string, error) {
	data, err := json.Marshal(finding)
	if err != nil {
		return "", err
	}
	var part shown
	if err := json.Unmarshal(data, &part); err != nil {
		return "", err
	}
	if part.Message == "" {
		return "", errors.New("it has no message")
	}
	part.Evidence = part.Evidence[:min(len(part.Evidence), 3)]
	if data, err = json.Marshal(part); len(data) > maxExcerpt {
		return "", fmt.Errorf("it is larger than the limit of %d KiB", maxExcerpt>>10)
	}
	return string(data), err
}
