package worker

import (
	"encoding/binary"
	"fmt"
	"io"
)

// MaxMessageSize is the largest request or reply.
const MaxMessageSize = 256 << 20

// machineLabel starts the label of a reply whose error is a fault of the machine.
const machineLabel = "\x00"

// A message is a label and a body. A request's label names the job; a reply's holds the error, if there was one.
type message struct {
	label string
	body  []byte
}

func (m message) write(w io.Writer) error {
	head := binary.BigEndian.AppendUint32(nil, uint32(len(m.label)))
	head = binary.BigEndian.AppendUint32(head, uint32(len(m.body)))
	if _, err := w.Write(append(head, m.label...)); err != nil {
		return err
	}
	_, err := w.Write(m.body)
	return err
}

func (m message) checkSize() error {
	if len(m.label)+len(m.body) > MaxMessageSize {
		return &LimitError{Limit: fmt.Sprintf("the size limit of %d MiB", MaxMessageSize>>20)}
	}
	return nil
}

func readMessage(r io.Reader) (message, error) {
	var head [8]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return message{}, err
	}
	labelSize, bodySize := int64(binary.BigEndian.Uint32(head[:4])), int64(binary.BigEndian.Uint32(head[4:]))
	if labelSize+bodySize > MaxMessageSize {
		return message{}, fmt.Errorf("a message of %d bytes is not of this protocol", labelSize+bodySize)
	}
	data := make([]byte, labelSize+bodySize)
	if _, err := io.ReadFull(r, data); err != nil {
		return message{}, err
	}
	return message{label: string(data[:labelSize]), body: data[labelSize:]}, nil
}
