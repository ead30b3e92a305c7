package remote

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/syncmend/syncmend/internal/source/machine"
)

const (
	// cacheFormat names the folder of this layout. A new layout takes a new name.
	cacheFormat = "sources-v1"
	// inUse is how long after its last use an entry is safe from eviction, since another run may still be reading it.
	inUse      = 30 * time.Minute
	sweepEvery = 64 << 20
	scratch    = "tmp-"
	recordFile = "entry.json"
	dataName   = "data"
)

// diskCache keeps each download in FORMAT/KEY/GENERATION. A generation appears by one rename and never changes, so
// runs share the cache without locks. Its record's modification time is when it was last used.
type diskCache struct {
	dir       string
	partition string
	maxSize   int64
	now       func() time.Time

	mu sync.Mutex
	// untilSweep is how much may still be stored before the next sweep.
	untilSweep int64
}

// An entry is one generation. Its exported fields are its record.
type entry struct {
	Fetched time.Time `json:"fetched"`
	Size    int64     `json:"size"`
	Digest  string    `json:"digest"`
	Note    string    `json:"note,omitempty"`
	path    string
}

func (c *diskCache) root() (string, error) {
	if c.dir != "" {
		return filepath.Abs(filepath.Join(c.dir, cacheFormat))
	}
	user, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder is set, and there is no default: %w", err)
	}
	return filepath.Join(user, "syncmend", cacheFormat), nil
}

func (c *diskCache) folderName(key string) string {
	sum := sha256.Sum256([]byte(c.partition + "\x00" + key))
	return hex.EncodeToString(sum[:16])
}

// lookup returns the newest generation whose content is intact.
func (c *diskCache) lookup(key string) (entry, bool) {
	root, err := c.root()
	if err != nil {
		return entry{}, false
	}
	folder := filepath.Join(root, c.folderName(key))
	generations, _ := os.ReadDir(folder)
	for _, generation := range slices.Backward(generations) {
		dir := filepath.Join(folder, generation.Name())
		e, err := readRecord(dir)
		if err != nil {
			continue
		}
		_ = os.Chtimes(filepath.Join(dir, recordFile), c.now(), c.now()) // a read-only cache still serves
		if digest, _, err := measure(e.path); err == nil && digest == e.Digest {
			return e, true
		}
	}
	return entry{}, false
}

func readRecord(dir string) (entry, error) {
	e := entry{path: filepath.Join(dir, dataName)}
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if err != nil {
		return e, err
	}
	return e, json.Unmarshal(data, &e)
}

// store makes a new generation. fill writes its content at path, and may use path's folder for scratch files that it
// removes.
func (c *diskCache) store(key string, fill func(path string) (note string, err error)) (entry, error) {
	root, err := c.root()
	if err != nil {
		return entry{}, unusable(err)
	}
	work := filepath.Join(root, scratch+rand.Text())
	if err := os.MkdirAll(work, 0o700); err != nil {
		return entry{}, unusable(err)
	}
	defer os.RemoveAll(work)
	e := entry{Fetched: c.now(), path: filepath.Join(work, dataName)}
	if e.Note, err = fill(e.path); err != nil {
		return entry{}, err
	}
	dir := filepath.Join(root, c.folderName(key), fmt.Sprintf("%020d-%s", e.Fetched.UnixNano(), rand.Text()[:8]))
	if err := c.publish(&e, work, dir); err != nil {
		return entry{}, unusable(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.untilSweep -= e.Size; c.untilSweep <= 0 {
		c.untilSweep = min(sweepEvery, c.maxSize/16)
		c.sweep(root)
	}
	return e, nil
}

func unusable(err error) error {
	return &machine.Error{Err: fmt.Errorf("can't write to the cache: %w", err)}
}

func (c *diskCache) publish(e *entry, work, dir string) (err error) {
	if e.Digest, e.Size, err = measure(e.path); err != nil {
		return err
	}
	record, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, recordFile), record, 0o600); err != nil {
		return err
	}
	if err := os.Chtimes(filepath.Join(work, recordFile), e.Fetched, e.Fetched); err != nil {
		return err
	}
	e.path = filepath.Join(dir, dataName)
	// Another run's sweep may remove the key's folder while it is empty, and damage may have left a file in its place.
	for range 3 {
		if err = os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
			_ = os.Remove(filepath.Dir(dir))
		} else if err = os.Rename(work, dir); err == nil {
			break
		}
	}
	return err
}

// measure hashes a file, or the names and contents of all that a folder holds.
func measure(root string) (digest string, size int64, err error) {
	hash := sha256.New()
	buffer := make([]byte, 64<<10)
	err = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if !d.Type().IsRegular() {
			target, err := os.Readlink(path)
			fmt.Fprintf(hash, "%s\x00%s\x00", path[len(root):], target)
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		// The wrapper hides the file's WriteTo, which would allocate a buffer for each file.
		n, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer)
		fmt.Fprintf(hash, "%s\x00%d\x00", path[len(root):], n)
		size += n
		return err
	})
	return hex.EncodeToString(hash.Sum(nil)), size, err
}

// sweep removes what is superseded, damaged or abandoned, and then the least recently used until the cache fits.
func (c *diskCache) sweep(root string) {
	type candidate struct {
		dir  string
		used time.Time
		size int64
	}
	var idle []candidate
	var total int64
	folders, _ := os.ReadDir(root)
	for _, folder := range folders {
		path := filepath.Join(root, folder.Name())
		if strings.HasPrefix(folder.Name(), scratch) {
			if c.now().Sub(modified(path)) > inUse {
				_ = os.RemoveAll(path)
			}
			continue
		}
		generations, _ := os.ReadDir(path)
		for i, generation := range generations {
			dir := filepath.Join(path, generation.Name())
			e, err := readRecord(dir)
			switch used := modified(filepath.Join(dir, recordFile)); {
			case c.now().Sub(used) <= inUse:
				total += e.Size
			case err != nil || i < len(generations)-1:
				evict(dir)
			default:
				total += e.Size
				idle = append(idle, candidate{dir, used, e.Size})
			}
		}
	}
	slices.SortFunc(idle, func(a, b candidate) int { return a.used.Compare(b.used) })
	for ; total > c.maxSize && len(idle) > 0; idle = idle[1:] {
		evict(idle[0].dir)
		total -= idle[0].size
	}
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// evict leaves whatever it can't remove to the next sweep.
func evict(dir string) {
	_ = os.Remove(filepath.Join(dir, recordFile))
	_ = os.RemoveAll(dir)
	_ = os.Remove(filepath.Dir(dir))
}
