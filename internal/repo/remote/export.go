package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const maxLinkTarget = 4096

type blob struct {
	name, id string
	size     int64
	link     bool
}

// export writes a commit's files blob for blob, and returns the commit's full id. Both checkout and archive would
// apply the commit's own attributes, which drop files, change line ends and run filters.
func (g *git) export(ctx context.Context, id, dir string) (commit string, err error) {
	out, err := g.output(ctx, "rev-parse", "--quiet", "--verify", id+"^{commit}")
	if _, absent := errors.AsType[*gitError](err); absent {
		return "", ErrNoRevision
	}
	if err != nil {
		return "", err
	}
	commit = strings.TrimSpace(string(out))
	blobs, err := g.listBlobs(ctx, commit)
	if err != nil {
		return "", err
	}
	return commit, writeTree(dir, func(w *treeWriter) error { return g.copyBlobs(ctx, blobs, w) })
}

func (g *git) listBlobs(ctx context.Context, commit string) ([]blob, error) {
	out, err := g.output(ctx, "ls-tree", "-r", "-z", "--long", commit)
	if err != nil {
		return nil, err
	}
	var blobs []blob
	spent := budget{limits: g.limits}
	for record := range strings.SplitSeq(string(out), "\x00") {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		if len(fields) != 4 || fields[1] != "blob" {
			continue
		}
		size, err := strconv.ParseInt(fields[3], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the clone lacks the content of %q", name)
		}
		if err := spent.spend(size); err != nil {
			return nil, err
		}
		blobs = append(blobs, blob{name: name, id: fields[2], size: size, link: fields[0] == "120000"})
	}
	return blobs, nil
}

func (g *git) copyBlobs(ctx context.Context, blobs []blob, w *treeWriter) error {
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := g.command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(ids.String())
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	stream := bufio.NewReader(pipe)
	for _, b := range blobs {
		if err := copyBlob(stream, b, w); err != nil {
			cancel()
			_ = cmd.Wait()
			return err
		}
	}
	return cmd.Wait()
}

// copyBlob reads one answer of cat-file: a header line, the content and a line end.
func copyBlob(stream *bufio.Reader, b blob, w *treeWriter) error {
	header, err := stream.ReadString('\n')
	if err != nil || header != fmt.Sprintf("%s blob %d\n", b.id, b.size) {
		return fmt.Errorf("the clone lacks the content of %q", b.name)
	}
	content := &io.LimitedReader{R: stream, N: b.size}
	if b.link {
		var target []byte
		if target, err = io.ReadAll(io.LimitReader(content, maxLinkTarget)); err == nil {
			err = w.link(b.name, string(target))
		}
	} else {
		err = w.file(b.name, content)
	}
	if err != nil {
		return err
	}
	_, err = stream.Discard(int(content.N) + 1)
	return err
}
