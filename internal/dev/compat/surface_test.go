package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/cli"
	"github.com/syncmend/syncmend/internal/config"
	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/engine"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/server/queue"
)

func TestMain(m *testing.M) {
	engine.ServeWorker()
	os.Exit(m.Run())
}

// surface is a set of lines, each of which names one thing that users may rely on.
type surface map[string]bool

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

func TestAllThatTheReleaseOfferedIsStillThere(t *testing.T) {
	today := todaysSurface(t)
	for line := range strings.SplitSeq(strings.TrimSpace(stored(t, "surface.txt")), "\n") {
		if !today[line] {
			t.Errorf("gone or changed: %s", line)
		}
	}
}

func todaysSurface(t *testing.T) surface {
	s := surface{}
	for _, name := range []string{"bot", "detect", "patch", "prompts"} {
		s.addPackage(t, name)
	}
	s.addCommand(t)
	s.addAction(t)
	s.addType("json report", reflect.TypeFor[model.Report]())
	s.addType("json job", reflect.TypeFor[queue.Job]())
	s.addType("stored evidence", reflect.TypeFor[model.Evidence]())
	s.addType("settings", reflect.TypeFor[config.Config]())
	example := filepath.Join(testtool.Root(t), "examples", "gitops")
	for _, args := range [][]string{{"explain"}, {"render", example, "--offline"}} {
		var value any
		testtool.Must(t, json.Unmarshal([]byte(run(t, append(args, "--format", "json")...)), &value))
		s.addValue("json "+args[0]+" ", value)
	}
	return s
}

func stored(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	testtool.Must(t, err)
	return string(data)
}

// run returns what a command prints. It may find faults, but must be able to run.
func run(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := cli.Run(t.Context(), cli.Process{Args: args, Stdout: &stdout, Stderr: &stderr}); status > 1 {
		t.Fatalf("syncmend %v exited %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

var (
	commandList = regexp.MustCompile(`(?s)\nAvailable Commands:\n(.*?)\n\n`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(?: (\S+))?  `)
)

// addCommand reads the help of a command, and of all below it.
func (s surface) addCommand(t *testing.T, words ...string) {
	name := strings.Join(append([]string{"command"}, words...), " ")
	help := run(t, append(words, "--help")...)
	for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
		short, long, value := flag[1], flag[2], flag[3]
		if short != "" {
			s.add("%s %s is %s", name, short, long)
		}
		switch {
		case value == "":
			s.add("%s %s", name, long)
		case strings.Contains(value, "|"):
			for choice := range strings.SplitSeq(value, "|") {
				s.add("%s %s %s", name, long, choice)
			}
		default:
			s.add("%s %s VALUE", name, long)
		}
	}
	if list := commandList.FindStringSubmatch(help); list != nil {
		for line := range strings.Lines(list[1]) {
			s.addCommand(t, append(words, strings.Fields(line)[0])...)
		}
	}
}

func (s surface) addAction(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testtool.Root(t), "action.yml"))
	testtool.Must(t, err)
	var action struct {
		Inputs map[string]struct {
			Default  string
			Required bool
		}
		Outputs map[string]any
	}
	testtool.Must(t, yaml.Unmarshal(data, &action))
	for name, input := range action.Inputs {
		s.add("action input %s, default %q, required %v", name, input.Default, input.Required)
	}
	for name := range action.Outputs {
		s.add("action output %s", name)
	}
}

// addType lists the JSON fields of a struct, also those that no example prints.
func (s surface) addType(what string, root reflect.Type) {
	var visit func(at string, typ reflect.Type)
	visit = func(at string, typ reflect.Type) {
		switch kind := typ.Kind(); {
		case kind == reflect.Pointer:
			visit(at, typ.Elem())
		case kind == reflect.Slice:
			visit(at+"[]", typ.Elem())
		case kind == reflect.Map:
			visit(at+".*", typ.Elem())
		case kind != reflect.Struct:
			s.add("%s %s %s", what, at, strings.TrimRight(kind.String(), "123468"))
		case typ.String() == "time.Time":
			s.add("%s %s time", what, at)
		default:
			for field := range typ.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name == "" && field.Anonymous {
					visit(at, field.Type)
				} else if name != "" && name != "-" {
					visit(at+"."+name, field.Type)
				}
			}
		}
	}
	visit("", root)
}

// addValue lists the fields of printed JSON. Rendered manifests are the user's, not ours.
func (s surface) addValue(at string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.addValue(at+"[]", item)
		}
	case map[string]any:
		if strings.HasSuffix(at, ".manifests[]") {
			s.add("%s object", at)
			return
		}
		for key, item := range value {
			s.addValue(at+"."+key, item)
		}
	default:
		s.add("%s %T", at, value)
	}
}
