package appset

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"github.com/valyala/fasttemplate"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
)

const (
	// maxOutput is the most text that the templates of one set may yield together.
	maxOutput     = 64 << 20
	maxNameLength = 253
)

// templater fills strings in either dialect.
type templater struct {
	cancelled  func() error
	goTemplate bool
	base       *template.Template
	parsed     map[string]*template.Template
	// unknowns holds the stand-in values that were handed out.
	unknowns map[string]bool
	out      strings.Builder
	written  int
}

func newTemplater(ctx context.Context, spec kube.Fields) (*templater, error) {
	t := &templater{
		cancelled: ctx.Err, goTemplate: spec.Bool("goTemplate"),
		parsed: map[string]*template.Template{}, unknowns: map[string]bool{},
	}
	if !t.goTemplate {
		return t, nil
	}
	t.base = template.New("").Funcs(functions())
	known := []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}
	for _, option := range spec.Strings("goTemplateOptions") {
		if !slices.Contains(known, option) {
			return nil, fmt.Errorf("goTemplateOptions has the unknown option %q", option)
		}
		t.base.Option(option)
	}
	return t, nil
}

// inDialect gives nested parameters the shape that the set's dialect reads.
func (t *templater) inDialect(params kube.Fields) kube.Fields {
	if t.goTemplate {
		return params
	}
	return flattened(params)
}

// Write takes a template's output, and is where a runaway one is stopped.
func (t *templater) Write(text []byte) (int, error) {
	if t.written += len(text); t.written > maxOutput {
		return 0, problem{Reason: fmt.Sprintf("its templates yield more than the limit of %d MiB", maxOutput>>20)}
	}
	if err := t.cancelled(); err != nil {
		return 0, err
	}
	return t.out.Write(text)
}

func (t *templater) fill(text string, r row) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	t.out.Reset()
	fill := t.fillTags
	if t.goTemplate {
		fill = t.fillGo
	}
	err := fill(text, r)
	return t.out.String(), err
}

// fillTags is the older dialect, which leaves a tag that it doesn't know as it is.
func (t *templater) fillTags(text string, r row) error {
	_, err := fasttemplate.ExecuteFunc(text, "{{", "}}", t, func(w io.Writer, tag string) (int, error) {
		name := strings.TrimSpace(tag)
		value, known := r.Params[name].(string)
		switch {
		case known:
		case tagName.MatchString(name) && r.mayHave(strings.SplitN(name, ".", 3)):
			value = t.unknown(strings.SplitN(name, ".", 3))
		default:
			value = "{{" + tag + "}}"
		}
		return w.Write([]byte(value))
	})
	return err
}

func (t *templater) fillGo(text string, r row) error {
	parsed, ok := t.parsed[text]
	if !ok {
		var err error
		if parsed, err = t.base.New("template").Parse(text); err != nil {
			return err
		}
		t.parsed[text] = parsed
	}
	return parsed.Execute(t, map[string]any(t.withUnknowns(text, r)))
}

func functions() template.FuncMap {
	funcs := sprig.TxtFuncMap()
	for _, reachesOut := range []string{"env", "expandenv", "getHostByName"} {
		delete(funcs, reachesOut)
	}
	funcs["normalize"] = normalize
	funcs["slugify"] = slugify
	funcs["fromYaml"] = fromYAML[map[string]any]
	funcs["fromYamlArray"] = fromYAML[[]any]
	funcs["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	return funcs
}

func fromYAML[T any](text string) (T, error) {
	var value T
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

func normalize(name string) string {
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), maxNameLength)], "-.")
}

// slugify takes an optional length, an optional wish to cut between words, and the text.
// It cuts by itself because the library takes those two as globals.
func slugify(args ...any) (string, error) {
	limit, betweenWords, text := 50, true, ""
	for _, arg := range args {
		switch v := arg.(type) {
		case int:
			limit = v
		case bool:
			betweenWords = v
		case string:
			text = slug.Make(normalize(v))
		default:
			return "", fmt.Errorf("can't slugify a %T", arg)
		}
	}
	if limit <= 0 || len(text) <= limit {
		return text, nil
	}
	if dash := strings.LastIndex(text[:limit+1], "-"); betweenWords && dash >= 0 {
		limit = dash
	}
	return text[:limit], nil
}
