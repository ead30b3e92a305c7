package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
)

// MaxOutputSize is how large one source's objects may be together, as JSON.
const MaxOutputSize = 100 << 20

// workerRequest is what a worker is sent. Both ends are the same binary, so the format has no version.
type workerRequest struct {
	Task       *task
	Overlay    map[string][]byte `json:",omitempty"`
	Fetched    []job.Fetched     `json:",omitempty"`
	NoFetching bool              `json:",omitempty"`
}

// reply is one line of JSON, followed by each object's JSON as it is. So no manifest is escaped or scanned twice,
// and the parent never decodes a CRD's schemas.
type reply struct {
	job.Output
	Wants []job.Want `json:",omitempty"`
	Reads job.Reads
	Heads []objectHead
}

type objectHead struct {
	Origin      model.Origin
	StandIn     *model.StandIn `json:",omitempty"`
	Known       *model.StandIn `json:",omitempty"`
	Volatile    bool           `json:",omitempty"`
	RandomPaths []kube.Path    `json:",omitempty"`
	Size        int
	Length      int
	// Body is given only where it isn't the object's JSON.
	Body kube.Fields `json:",omitempty"`
}

func (r reply) encode() ([]byte, error) {
	total := 0
	for _, object := range r.Objects {
		head := objectHead{
			Origin:      object.Origin,
			StandIn:     object.StandIn,
			Known:       object.Known,
			Volatile:    object.Volatile,
			RandomPaths: object.RandomPaths,
			Size:        object.Size,
			Length:      len(object.JSON),
		}
		if object.IsCRD() {
			head.Body = object.Body
		}
		r.Heads = append(r.Heads, head)
		total += len(object.JSON)
	}
	if total > MaxOutputSize {
		return nil, fmt.Errorf("its objects are larger than the limit of %d MiB", MaxOutputSize>>20)
	}
	line, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	encoded := append(append(make([]byte, 0, len(line)+1+total), line...), '\n')
	for _, object := range r.Objects {
		encoded = append(encoded, object.JSON...)
	}
	return encoded, nil
}

func decodeReply(encoded []byte) (reply, error) {
	line, rest, _ := bytes.Cut(encoded, []byte("\n"))
	var r reply
	if err := json.Unmarshal(line, &r); err != nil {
		return reply{}, fmt.Errorf("read the worker's reply: %w", err)
	}
	for _, head := range r.Heads {
		if head.Length < 0 || head.Length > len(rest) {
			return reply{}, errors.New("the worker's reply is cut short")
		}
		text := rest[:head.Length:head.Length]
		rest = rest[head.Length:]
		body := map[string]any(head.Body)
		if body == nil {
			var value any // decoding into any takes the library's path that uses no reflection
			if err := json.Unmarshal(text, &value); err != nil {
				return reply{}, fmt.Errorf("read the worker's reply: %w", err)
			}
			body = kube.AsFields(value)
		}
		object := manifest.Assemble(body, text, head.Origin)
		object.Size = head.Size
		object.StandIn = head.StandIn
		object.Known = head.Known
		object.Volatile = head.Volatile
		object.RandomPaths = head.RandomPaths
		r.Objects = append(r.Objects, object)
	}
	return r, nil
}
