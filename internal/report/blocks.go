package report

import (
	"fmt"
	"strings"

	"github.com/syncmend/syncmend/internal/text/escape"
)

// Blocks builds a Markdown document from paragraphs, tables and fences. The zero value has no size limit.
// Fence escapes its content. Every other method takes text that is already escaped.
type Blocks struct {
	// Limit is the most bytes that the blocks may take. A block that doesn't fit is left out whole, so that no fence or
	// table is ever left open.
	Limit int
	// Incomplete is set once something was left out.
	Incomplete bool

	blocks []string
	size   int
}

const blockSeparator = "\n\n"

// Add adds one block.
func (b *Blocks) Add(format string, args ...any) {
	block := strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")
	if b.Limit > 0 && b.size+len(block) > b.Limit {
		b.Incomplete = true
		return
	}
	b.blocks = append(b.blocks, block)
	b.size += len(block) + len(blockSeparator)
}

// Field adds a value after its label, unless the value is empty.
func (b *Blocks) Field(label, value string) {
	if value != "" {
		b.Add("**%s:** %s", label, value)
	}
}

// Table adds a table.
func (b *Blocks) Table(head []string, rows [][]string) {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	lines := []string{line(head), strings.Repeat("|---", len(head)) + "|"}
	for _, row := range rows {
		lines = append(lines, line(row))
	}
	b.Add("%s", strings.Join(lines, "\n"))
}

// Fence adds a block of code, unless it is empty.
func (b *Blocks) Fence(language, content string) {
	if content != "" {
		b.Add("%s", escape.Fence(language, content))
	}
}

// More says how many items of a list were left out, if any.
func (b *Blocks) More(count int) {
	if count > 0 {
		b.Add("And %d more.", count)
	}
}

// String returns the document.
func (b *Blocks) String() string { return strings.Join(b.blocks, blockSeparator) + "\n" }
