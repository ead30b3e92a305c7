package config

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
)

const (
	schemaFile = "../../docs/syncmend.schema.json"
	manualFile = "../../docs/settings.md"
)

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSchemaMatchesTheStruct(t *testing.T) {
	var schema kube.Fields
	if err := json.Unmarshal(read(t, schemaFile), &schema); err != nil {
		t.Fatal(err)
	}
	var compare func(at string, node kube.Fields, goType reflect.Type)
	compare = func(at string, node kube.Fields, goType reflect.Type) {
		if name, ok := strings.CutPrefix(node.String("$ref"), "#/$defs/"); ok {
			node = schema.Map("$defs", name)
		}
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		want := map[reflect.Kind]string{
			reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer",
		}[goType.Kind()]
		if node.String("type") != want && !slices.Contains(node.Strings("type"), want) {
			t.Errorf("%s must be in the schema, with the type %s", at, want)
			return
		}
		switch goType.Kind() {
		case reflect.Slice:
			compare(at+"[]", node.Map("items"), goType.Elem())
		case reflect.Map:
			compare(at+".*", node.Map("additionalProperties"), goType.Elem())
		case reflect.Struct:
			fields := fieldsByKey(goType)
			if keys := slices.Sorted(maps.Keys(node.Map("properties"))); len(keys) > len(fields) || node["additionalProperties"] != false {
				t.Errorf("%s allows keys that the struct lacks: %v", at, keys)
			}
			for key, field := range fields {
				compare(at+"."+key, node.Map("properties", key), field.Type)
			}
		}
	}
	compare("", schema, reflect.TypeFor[Config]())
	if !slices.Equal(schema.Strings("properties", "level", "enum"), levels()) ||
		!slices.Equal(schema.Strings("properties", "argocd", "properties", "applicationHealthCheck", "enum"), healthChecks()) ||
		schema.String("properties", "kubeVersion", "pattern") != versionPattern.String() {
		t.Error("the schema's values differ from those that are validated")
	}
}

func TestSchemaAndParserAgree(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	valid := map[string]bool{"root: [a]": false, "roots: [../a]": false, "ignore: [{}]": false, "clusters: [{}]": false, "version: 2": false,
		"bot: {pullRequests: {reviewers: [a b]}}": false, "bot: {pullRequests: {labels: ['']}}": false}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(read(t, manualFile), -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, example := range examples {
		valid[string(example[1])] = true
	}
	for text, want := range valid {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		_, parseErr := Parse([]byte(text))
		if schemaErr := schema.Validate(value); (parseErr == nil) != want || (schemaErr == nil) != want {
			t.Errorf("%s\nparser: %v\nschema: %v", text, parseErr, schemaErr)
		}
	}
}

func TestManualNamesEveryKey(t *testing.T) {
	manual := string(read(t, manualFile))
	for _, section := range []any{Config{}, ArgoCD{}, Bot{}, PullRequests{}} {
		for key := range fieldsByKey(reflect.TypeOf(section)) {
			if !strings.Contains(manual, "| `"+key+"` |") {
				t.Errorf("the manual has no row for %s", key)
			}
		}
	}
}
