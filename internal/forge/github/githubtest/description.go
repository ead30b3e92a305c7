package githubtest

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
)

var (
	placeholder = regexp.MustCompile(`\{([^}.]*)[^}]*\}`)
	reference   = regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)
	// descriptions holds a func() (*description, error) for each file, because reading one takes longer than most tests.
	descriptions sync.Map
)

// description is GitHub's OpenAPI description. The whole takes seconds to load, so each operation is cut out
// when it is first used.
type description struct {
	Paths      map[string]map[string]json.RawMessage
	Components map[string]map[string]json.RawMessage

	mu     sync.Mutex
	routes map[string]*routers.Route
}

func loadDescription(file string) (*description, error) {
	load, _ := descriptions.LoadOrStore(file, sync.OnceValues(func() (*description, error) {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		loaded := &description{routes: map[string]*routers.Route{}}
		return loaded, json.Unmarshal(data, loaded)
	}))
	return load.(func() (*description, error))()
}

// route returns the operation that a pattern of the mux stands for, whatever the two call their placeholders.
func (d *description) route(pattern string) (*routers.Route, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if route, ok := d.routes[pattern]; ok {
		return route, nil
	}
	method, wanted, _ := strings.Cut(placeholder.ReplaceAllString(pattern, "{}"), " ")
	for path, item := range d.Paths {
		if operation, ok := item[strings.ToLower(method)]; ok && placeholder.ReplaceAllString(path, "{}") == wanted {
			spec, err := d.cut(path, method, operation)
			if err != nil {
				return nil, err
			}
			item := spec.Paths.Value(path)
			d.routes[pattern] = &routers.Route{
				Spec:      spec,
				Path:      path,
				PathItem:  item,
				Method:    method,
				Operation: item.GetOperation(method),
			}
			return d.routes[pattern], nil
		}
	}
	return nil, fmt.Errorf("GitHub has no operation %s", pattern)
}

func (d *description) cut(path, method string, operation json.RawMessage) (*openapi3.T, error) {
	components := map[string]map[string]json.RawMessage{}
	for texts := []json.RawMessage{operation}; len(texts) > 0; texts = texts[1:] {
		for _, match := range reference.FindAllSubmatch(texts[0], -1) {
			group, name := string(match[1]), string(match[2])
			if components[group] == nil {
				components[group] = map[string]json.RawMessage{}
			}
			if _, seen := components[group][name]; !seen {
				components[group][name] = d.Components[group][name]
				texts = append(texts, components[group][name])
			}
		}
	}
	data, err := json.Marshal(JSON{
		"openapi": "3.0.3", "info": JSON{"title": path, "version": "1"},
		"paths": JSON{path: JSON{strings.ToLower(method): operation}}, "components": components,
	})
	if err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(data)
}
