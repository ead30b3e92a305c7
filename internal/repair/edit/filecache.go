package edit

import (
	"strings"

	"github.com/syncmend/syncmend/internal/repair/splice"
	"github.com/syncmend/syncmend/internal/repo/locate"
	"github.com/syncmend/syncmend/internal/source"
)

// fileCache looks at each file of a tree once, since the objects of a shared chart all ask about the same few.
type fileCache struct {
	tree    *source.Tree
	locator *locate.Locator
	free    map[string]bool
	// protected is by file and app, because a reason may name the app.
	protected map[[2]string]string
	parsed    map[reading]parsedFile
}

type reading struct {
	file, holding string
	syntax        splice.Syntax
}

type parsedFile struct {
	roots []splice.Node
	err   error
}

func newFileCache(tree *source.Tree) *fileCache {
	return &fileCache{
		tree: tree, locator: locate.New(tree),
		free: map[string]bool{}, protected: map[[2]string]string{}, parsed: map[reading]parsedFile{},
	}
}

func (c *fileCache) protection(file, app string) string {
	key := [2]string{file, app}
	if !c.free[file] && c.protected[key] == "" {
		c.protected[key] = protection(c.tree, file, app)
		c.free[file] = c.protected[key] == ""
	}
	return c.protected[key]
}

// documents returns those of a file that hold all of the given texts. A file that can't be read has none.
func (c *fileCache) documents(file string, syntax splice.Syntax, holding []string) ([]splice.Node, error) {
	key := reading{file, strings.Join(holding, "\x00"), syntax}
	found, known := c.parsed[key]
	if !known {
		if data, err := c.tree.ReadFile(file); err == nil {
			found.roots, found.err = splice.Read(data, syntax, holding...)
		}
		c.parsed[key] = found
	}
	return found.roots, found.err
}
