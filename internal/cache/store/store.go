package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// DefaultMaxSize bounds the values of all repos and builds together.
	DefaultMaxSize = 1 << 30

	// layout names the folder of this layout. A new layout takes a new name.
	layout = "renders-v1"
	// slots is how many values one key keeps, as for the branches of a repo.
	slots = 4
	// touchAfter is how far a file's modification time may lag behind its last use.
	touchAfter = 10 * time.Minute
	scratch    = "tmp-"
)

// Key is a digest of all that the caller knows of a value before it has it.
type Key = [sha256.Size]byte

// Options says where a store is, and whose.
type Options struct {
	Dir string
	// Repo keeps the values of one repo apart from those of another.
	Repo string
	// MaxSize is in bytes. Zero means DefaultMaxSize.
	MaxSize int64
	// Warn is told, once, why values aren't kept. It may be nil.
	Warn func(message string)
}

// Store is safe for concurrent use. A nil *Store keeps nothing.
type Store struct {
	root, folder string
	build        []byte
	maxSize      int64
	warn         func(error)
	written      atomic.Int64
}

// Open returns nil if no folder is given, or if it can't be used.
func Open(opts Options) *Store {
	if opts.Dir == "" {
		return nil
	}
	var once sync.Once
	warn := func(err error) {
		if opts.Warn != nil {
			once.Do(func() { opts.Warn("renders are not kept: " + err.Error()) })
		}
	}
	root := filepath.Join(opts.Dir, layout)
	build, err := buildIdentity()
	if err == nil {
		err = makePrivate(root)
	}
	if err != nil {
		warn(err)
		return nil
	}
	repo := sha256.Sum256([]byte(opts.Repo))
	return &Store{
		root: root, folder: filepath.Join(root, hex.EncodeToString(repo[:16])),
		build: build, maxSize: cmp.Or(opts.MaxSize, DefaultMaxSize), warn: warn,
	}
}

// makePrivate refuses a folder that is open to others rather than closing it: they may have put values in it already.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || !isPrivate(info)) {
		return fmt.Errorf("%s is not a folder that only this user can open", dir)
	}
	return err
}

// names returns the files that may hold a key's values.
func (s *Store) names(key Key) (names [slots]string) {
	sum := sha256.Sum256(append(key[:], s.build...))
	for slot := range names {
		names[slot] = hex.EncodeToString(sum[:20]) + "-" + strconv.Itoa(slot)
	}
	return names
}

// checksum covers the name too, so that a value under another's name counts as damaged.
func checksum(name string, value []byte) []byte {
	sum := crc32.Update(crc32.ChecksumIEEE([]byte(name)), crc32.IEEETable, value)
	return binary.BigEndian.AppendUint32(nil, sum)
}

// Find offers the key's values to accept until it takes one, and reports whether it did.
func (s *Store) Find(key Key, accept func(value []byte) bool) bool {
	if s == nil {
		return false
	}
	for _, name := range s.names(key) {
		file := filepath.Join(s.folder, name)
		value, used, err := s.read(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			_ = os.RemoveAll(file)
		case accept(value):
			if now := time.Now(); now.Sub(used) > touchAfter {
				_ = os.Chtimes(file, now, now) // a read-only store still serves
			}
			return true
		}
	}
	return false
}

var errDamaged = errors.New("the value is damaged")

func (s *Store) read(name string) (value []byte, used time.Time, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, used, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || info.Size() < crc32.Size || info.Size() > s.maxSize {
		return nil, used, errDamaged
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	sum, value := data[:crc32.Size], data[crc32.Size:]
	if err != nil || !bytes.Equal(sum, checksum(filepath.Base(name), value)) {
		return nil, used, errDamaged
	}
	return value, info.ModTime(), nil
}

// Add keeps a value, if need be in place of the key's least recently used. One run fills at most half of the store.
func (s *Store) Add(key Key, value []byte) {
	if s == nil {
		return
	}
	size := onDisk(int64(crc32.Size + len(value)))
	if s.written.Add(size) > s.maxSize/2 {
		s.written.Add(-size)
		return
	}
	if err := s.write(s.freeName(key), value); err != nil {
		s.warn(err)
	}
}

func (s *Store) freeName(key Key) (free string) {
	var oldest time.Time
	for _, name := range s.names(key) {
		info, err := os.Lstat(filepath.Join(s.folder, name))
		if err != nil {
			return name
		}
		if free == "" || info.ModTime().Before(oldest) {
			free, oldest = name, info.ModTime()
		}
	}
	return free
}

func (s *Store) write(name string, value []byte) error {
	file, err := os.CreateTemp(s.folder, scratch)
	if err != nil {
		// The folder is new, or a sweep found it empty, or damage has left a file in its place.
		if os.MkdirAll(s.folder, 0o700) != nil && os.Remove(s.folder) == nil {
			_ = os.Mkdir(s.folder, 0o700)
		}
		if file, err = os.CreateTemp(s.folder, scratch); err != nil {
			return err
		}
	}
	_, err = file.Write(append(checksum(name, value), value...))
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), filepath.Join(s.folder, name))
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
