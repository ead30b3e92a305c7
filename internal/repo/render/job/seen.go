package job

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"strings"
	"sync"

	"github.com/syncmend/syncmend/internal/source"
)

// Seen is all that a render learnt of one checkout. In any checkout that gives the same answers, the render has the
// same output.
type Seen struct {
	// Dir is empty for the work tree.
	Dir string
	// Questions are each a kind of question followed by a path.
	Questions []string
	// Answers is one digest of them all.
	Answers string
}

// The kinds of question.
const (
	askEntry    = "e"
	askContent  = "c"
	askChildren = "l"
)

// record is a Seen in the making. It holds what was really read, so a file that changes meanwhile can't be mistaken.
type record struct {
	questions []string
	answers   hash.Hash
	last      map[string]string
}

func newRecord() *record { return &record{answers: sha256.New(), last: map[string]string{}} }

func (r *record) add(question, answer string) {
	if earlier, asked := r.last[question]; !asked || earlier != answer {
		r.last[question] = answer
		r.questions = append(r.questions, question)
		r.answers.Write(appendAnswer(nil, answer))
	}
}

func appendAnswer(all []byte, answer string) []byte {
	return append(binary.AppendUvarint(all, uint64(len(answer))), answer...)
}

func failureAnswer(err error) string { return fmt.Sprintf("failed %t %v", IsUnseen(err), err) }

func entryAnswer(entry Entry, err error) string {
	switch {
	case err != nil:
		return failureAnswer(err)
	case entry.IsDir:
		return "folder " + entry.Path
	}
	return "file " + entry.Path
}

func contentAnswer(digest source.Digest, err error) string {
	if err != nil {
		return failureAnswer(err)
	}
	return "content " + string(digest[:])
}

func childrenAnswer(children []Child, err error) string {
	if err != nil {
		return failureAnswer(err)
	}
	var answer strings.Builder
	for _, child := range children {
		switch {
		case child.IsDir:
			answer.WriteString("/d")
		case child.IsLink:
			answer.WriteString("/l")
		default:
			answer.WriteString("/f")
		}
		answer.WriteString(child.Name)
	}
	return answer.String()
}

// Checkout answers for a folder as it is on disk, outside any render. It is safe for concurrent use.
type Checkout struct {
	mu      sync.Mutex
	files   *Files
	answers map[string]string
}

// NewCheckout leaves out the tree's edits.
func NewCheckout(tree *source.Tree) *Checkout {
	return &Checkout{files: newFiles(Repo{}, tree.OnDisk()), answers: map[string]string{}}
}

// List is Files.List.
func (c *Checkout) List(dir string) ([]Child, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.files.List(dir)
}

// Shows reports whether the checkout gives the answers that a render got.
func (c *Checkout) Shows(seen Seen) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	answers := sha256.New()
	var buffer []byte
	for _, question := range seen.Questions {
		answer, known := c.answers[question]
		if !known {
			answer = c.answer(question)
			c.answers[question] = answer
		}
		buffer = appendAnswer(buffer[:0], answer)
		answers.Write(buffer)
	}
	return string(answers.Sum(nil)) == seen.Answers
}

func (c *Checkout) answer(question string) string {
	if name, ok := strings.CutPrefix(question, askEntry); ok {
		return entryAnswer(c.files.lookUp(name))
	}
	if name, ok := strings.CutPrefix(question, askContent); ok {
		return contentAnswer(c.files.tree.Digest(name))
	}
	return childrenAnswer(c.files.children(strings.TrimPrefix(question, askChildren)))
}
