package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repo/manifest"
	"github.com/syncmend/syncmend/internal/repo/render/job"
	"github.com/syncmend/syncmend/internal/source"
)

// MaxOutputSize is how large one source's objects may be together, as JSON.
const MaxOutputSize = 100 << 20

// workerRequest is what a worker is sent. Both ends are the same binary, so the format has no version.
type workerRequest struct {
	Task *task
	// WorkTree is the scanned folder.
	WorkTree   string
	Overlay    map[string][]byte `json:"-"`
	Fetched    []job.Fetched     `json:",omitempty"`
	NoFetching bool              `json:",omitempty"`
}

func (w workerRequest) encode() ([]byte, error) {
	head, err := json.Marshal(w)
	var encoded segments
	encoded.add(head)
	for name, data := range w.Overlay {
		encoded.addText(name)
		encoded.add(data)
	}
	return encoded, err
}

func decodeRequest(encoded []byte) (workerRequest, error) {
	in := segmentReader{rest: encoded}
	w := workerRequest{Overlay: map[string][]byte{}}
	err := json.Unmarshal(in.next(), &w)
	for in.more() {
		name := string(in.next())
		w.Overlay[name] = in.next()
	}
	return w, errors.Join(err, in.err)
}

// reply is what a worker answers, and what is kept on disk. Its segments are Seen, Reads, its other fields as JSON, and
// then each object's JSON as it is. So a stale reply is told by its start, and no manifest is escaped or scanned twice.
type reply struct {
	Seen  []job.Seen   `json:"-"`
	Reads source.Reads `json:"-"`

	job.Output
	Wants []job.Want `json:",omitempty"`
	Heads []objectHead
	// Layers holds the lists that the objects' origins share.
	Layers [][]model.Layer
}

type objectHead struct {
	Origin model.Origin
	// Layers is an index into the reply's.
	Layers      int
	StandIn     *model.StandIn `json:",omitempty"`
	Known       *model.StandIn `json:",omitempty"`
	Volatile    bool           `json:",omitempty"`
	RandomPaths []kube.Path    `json:",omitempty"`
	Size        int
	// HasBody is set when a second segment holds the object's body, so that a CRD's schemas are never decoded.
	HasBody bool `json:",omitempty"`
}

func (r reply) encode() ([]byte, error) {
	var objects segments
	for _, object := range r.Objects {
		r.addHead(object)
		objects.add(object.JSON)
		if object.IsCRD() {
			body, err := json.Marshal(object.Body)
			if err != nil {
				return nil, err
			}
			objects.add(body)
		}
	}
	if len(objects) > MaxOutputSize {
		return nil, fmt.Errorf("its objects are larger than the limit of %d MiB", MaxOutputSize>>20)
	}
	fields, err := json.Marshal(r)
	var encoded segments
	encoded.add(encodeSeen(r.Seen))
	encoded.addTexts(r.Reads.Files)
	encoded.addTexts(r.Reads.Folders)
	encoded.add(fields)
	return append(encoded, objects...), err
}

func (r *reply) addHead(object *model.Object) {
	if last := len(r.Layers) - 1; last < 0 || !reflect.DeepEqual(r.Layers[last], object.Origin.Layers) {
		r.Layers = append(r.Layers, object.Origin.Layers)
	}
	head := objectHead{
		Origin:      object.Origin,
		Layers:      len(r.Layers) - 1,
		StandIn:     object.StandIn,
		Known:       object.Known,
		Volatile:    object.Volatile,
		RandomPaths: object.RandomPaths,
		Size:        object.Size,
		HasBody:     object.IsCRD(),
	}
	head.Origin.Layers = nil
	r.Heads = append(r.Heads, head)
}

func encodeSeen(all []job.Seen) segments {
	var encoded segments
	for _, seen := range all {
		encoded.addText(seen.Dir)
		encoded.addTexts(seen.Questions)
		encoded.addText(seen.Answers)
	}
	return encoded
}

// decodeSeen reads only the start of a reply.
func decodeSeen(encodedReply []byte) ([]job.Seen, error) {
	outer := segmentReader{rest: encodedReply}
	in := segmentReader{rest: outer.next()}
	var all []job.Seen
	for in.more() {
		all = append(all, job.Seen{Dir: string(in.next()), Questions: in.nextTexts(), Answers: string(in.next())})
	}
	return all, errors.Join(outer.err, in.err)
}

// decodeReply leaves out Seen.
func decodeReply(encoded []byte, known *bodies) (reply, error) {
	in := segmentReader{rest: encoded}
	in.next()
	r := reply{Reads: source.Reads{Files: in.nextTexts(), Folders: in.nextTexts()}}
	err := json.Unmarshal(in.next(), &r)
	for i := 0; i < len(r.Heads) && err == nil; i++ {
		err = r.addObject(r.Heads[i], &in, known)
	}
	if err = errors.Join(in.err, err); err != nil {
		return reply{}, fmt.Errorf("read the worker's reply: %w", err)
	}
	return r, nil
}

func (r *reply) addObject(head objectHead, in *segmentReader, known *bodies) error {
	text := in.next()
	bodyText := text
	if head.HasBody {
		bodyText = in.next()
	}
	body, err := known.decode(bodyText)
	if err != nil {
		return err
	}
	if head.Layers < 0 || head.Layers >= len(r.Layers) {
		return errCutShort
	}
	head.Origin.Layers = slices.Clip(r.Layers[head.Layers])
	object := manifest.Assemble(body, text, head.Origin)
	object.Size = head.Size
	object.StandIn = head.StandIn
	object.Known = head.Known
	object.Volatile = head.Volatile
	object.RandomPaths = head.RandomPaths
	r.Objects = append(r.Objects, object)
	return nil
}
