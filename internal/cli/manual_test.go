package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/cli.md")

func TestCLIManual(t *testing.T) {
	file := filepath.Join(testtool.Root(t), "docs", "cli.md")
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	page := string(data)
	for name, table := range map[string]string{"commands": commandTable(), "flags": flagTable()} {
		start, end := "<!-- "+name+" -->\n", "<!-- end of "+name+" -->"
		before, rest, _ := strings.Cut(page, start)
		_, after, found := strings.Cut(rest, end)
		if !found {
			t.Fatalf("docs/cli.md has no place for the table of %s", name)
		}
		page = before + start + table + end + after
	}
	if *update {
		if err := os.WriteFile(file, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(string(data), page); diff != "" {
		t.Errorf("docs/cli.md is stale; run go test ./internal/cli -run TestCLIManual -update\n%s", diff)
	}
}

func runnable(commands []*cobra.Command) []*cobra.Command {
	var all []*cobra.Command
	for _, cmd := range commands {
		if cmd.Runnable() && !cmd.Hidden {
			all = append(all, cmd)
		}
		all = append(all, runnable(cmd.Commands())...)
	}
	return all
}

func commandTable() string {
	table := "| Command | What it does |\n|---|---|\n"
	for _, cmd := range runnable(commands()) {
		table += fmt.Sprintf("| `%s` | %s |\n", cell(strings.TrimSuffix(cmd.UseLine(), " [flags]")), cmd.Short)
	}
	return table
}

// flagTable has one row for a flag that means the same in several commands.
func flagTable() string {
	type row struct{ name, meaning string }
	var rows []row
	users := map[row][]string{}
	for _, cmd := range runnable(commands()) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			value, meaning := pflag.UnquoteUsage(f)
			r := row{strings.TrimSpace("--" + f.Name + " " + value), meaning}
			if f.Shorthand != "" {
				r.name = "-" + f.Shorthand + ", " + r.name
			}
			if !slices.Contains([]string{"", "false", "[]", "0", "0s"}, f.DefValue) {
				r.meaning += " (default " + f.DefValue + ")"
			}
			if users[r] == nil {
				rows = append(rows, r)
			}
			users[r] = append(users[r], cmd.CommandPath())
		})
	}
	table := "| Flag | Commands | Meaning |\n|---|---|---|\n"
	for _, r := range rows {
		table += fmt.Sprintf("| `%s` | %s | %s |\n", cell(r.name), strings.Join(users[r], ", "), cell(r.meaning))
	}
	return table
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }
