package render

import (
	"encoding/binary"
	"errors"
)

// segments is a row of byte strings, each after its length. Unlike JSON it needs neither escaping nor scanning.
type segments []byte

func (s *segments) add(data []byte) {
	*s = append(binary.AppendUvarint(*s, uint64(len(data))), data...)
}

func (s *segments) addText(text string) {
	*s = append(binary.AppendUvarint(*s, uint64(len(text))), text...)
}

// addTexts adds a whole list as one segment.
func (s *segments) addTexts(texts []string) {
	var list segments
	for _, text := range texts {
		list.addText(text)
	}
	s.add(list)
}

var errCutShort = errors.New("the message is cut short")

// segmentReader yields only empty segments once it has failed.
type segmentReader struct {
	rest []byte
	err  error
}

func (r *segmentReader) more() bool { return len(r.rest) > 0 }

func (r *segmentReader) next() []byte {
	length, width := binary.Uvarint(r.rest)
	if width <= 0 || length > uint64(len(r.rest)-width) {
		r.rest = nil
		r.err = errCutShort
		return nil
	}
	data := r.rest[width:]
	r.rest = data[length:]
	return data[:length:length]
}

// nextTexts reads what addTexts wrote. The texts share one allocation.
func (r *segmentReader) nextTexts() []string {
	list := segmentReader{rest: r.next()}
	whole := string(list.rest)
	var texts []string
	for list.more() {
		length := len(list.next())
		end := len(whole) - len(list.rest)
		texts = append(texts, whole[end-length:end])
	}
	r.err = errors.Join(r.err, list.err)
	return texts
}
