package worker

import (
	"bytes"
	"regexp"
	"strings"
)

const (
	crashPrefix = "fatal error: "
	// signalPrefix starts the announcement of a bad address on one of the runtime's own stacks.
	signalPrefix = "SIGSEGV: "
	maxLineSize  = 1024
)

var (
	memoryError = regexp.MustCompile(`^` + crashPrefix + `.*(out of memory|cannot allocate|stack overflow)`)
	// refusedMapping matches a nil pointer's address, in both forms in which the runtime reports a fatal signal.
	// The garbage collector doesn't check all of its mappings, so it dies in this way when the kernel refuses one.
	// In any other code a nil pointer is a panic, which is announced differently.
	refusedMapping = regexp.MustCompile(`^(PC=.* sigcode=1|\[signal SIGSEGV.* code=0x1) addr=0x[0-9a-f]{1,3}\b`)
)

// CrashLog takes a child's standard error. It keeps the line with which the Go runtime announces a crash, and drops
// the rest. Read it only after the child has been waited for.
type CrashLog struct {
	// unfinished is the start of a line. A pipe may split the text anywhere.
	unfinished   []byte
	announcement string
	outOfMemory  bool
}

func (c *CrashLog) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		room := maxLineSize - len(c.unfinished)
		c.unfinished = append(c.unfinished, piece[:min(len(piece), room)]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			c.readLine(string(c.unfinished))
			c.unfinished = c.unfinished[:0]
		}
	}
	return len(data), nil
}

func (c *CrashLog) readLine(line string) {
	announces := strings.HasPrefix(line, crashPrefix) || strings.HasPrefix(line, signalPrefix)
	if announces && c.announcement == "" {
		c.announcement = strings.TrimSpace(line)
	}
	crashedOnNil := c.announcement != "" && refusedMapping.MatchString(line)
	if crashedOnNil || memoryError.MatchString(line) {
		c.outOfMemory = true
	}
}

// Line is the announcement of the crash, or "".
func (c *CrashLog) Line() string { return c.announcement }

// OutOfMemory reports whether the child passed its memory limit.
func (c *CrashLog) OutOfMemory() bool { return c.outOfMemory }
