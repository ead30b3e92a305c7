package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync"
)

// headSize is the part of an executable in which the linker puts the build ID.
const headSize = 32 << 10

// buildID ends in a hash of the whole executable. ELF has it in a note, and other formats in quotes.
var buildID = regexp.MustCompile(`Go(\x00\x00| build ID: ")[\w-]{20}(/[\w-]{20}){3}`)

// buildIdentity differs between any two programs, whatever version they claim.
var buildIdentity = sync.OnceValues(func() ([]byte, error) {
	name, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("can't tell this build from others: %w", err)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("can't tell this build from others: %w", err)
	}
	defer func() { _ = file.Close() }()
	return identify(file)
})

// identify hashes all of an executable only if it was linked without a build ID.
func identify(executable io.Reader) ([]byte, error) {
	head := make([]byte, headSize)
	size, err := io.ReadFull(executable, head)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	if id := buildID.Find(head[:size]); id != nil {
		return id, nil
	}
	hash := sha256.New()
	hash.Write(head[:size])
	_, err = io.Copy(hash, executable)
	return hash.Sum(nil), err
}
