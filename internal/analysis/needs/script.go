package needs

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
)

var (
	variableUse = regexp.MustCompile(`\$\(\w+\)|\$\{\w+\}|\$\w+`)
	assignment  = regexp.MustCompile(`(?m)^\s*(?:export\s+)?(\w+)=["']?([\w.:/@-]+)["']?\s*$`)
	commentLine = regexp.MustCompile(`(?m)^\s*#.*$`)
	commandEnd  = regexp.MustCompile(`[\n;|&]`)
)

// scriptOf is the text that a container runs: its command, and the files of mounted ConfigMaps that this names.
// Variables with a plain value are filled in.
func (c *cluster) scriptOf(node *model.Node, container kube.Fields) string {
	words := slices.Concat(container.Strings("command"), container.Strings("args"))
	if len(container.Strings("command")) == 0 && strings.Contains(container.String("image"), "kubectl") {
		words = append([]string{"kubectl"}, words...) // the image's entry point
	}
	script := strings.Join(words, " ")
	for _, volume := range podSpec(node).List("volumes") {
		ref := kube.Ref{Kind: "ConfigMap", Namespace: node.Ref.Namespace, Name: volume.String("configMap", "name")}
		if len(c.providers[ref]) == 0 {
			continue
		}
		files := c.providers[ref][0].Node.Object.Body.Map("data")
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if strings.Contains(script, "/"+name) {
				script += "\n" + files.String(name)
			}
		}
	}
	script = strings.ReplaceAll(commentLine.ReplaceAllString(script, ""), "\\\n", " ")
	return fillVariables(script, container, node.Ref.Namespace)
}

func fillVariables(script string, container kube.Fields, namespace string) string {
	if !strings.Contains(script, "$") {
		return script
	}
	values := map[string]string{}
	for _, variable := range container.List("env") {
		values[variable.String("name")] = variable.String("value")
		if variable.String("valueFrom", "fieldRef", "fieldPath") == "metadata.namespace" {
			values[variable.String("name")] = namespace
		}
	}
	for _, match := range assignment.FindAllStringSubmatch(script, -1) {
		values[match[1]] = match[2]
	}
	return variableUse.ReplaceAllStringFunc(script, func(use string) string {
		if value := values[strings.Trim(use, "$(){}")]; value != "" {
			return value
		}
		return use
	})
}

// kubectlCall is one call of kubectl or oc in a script.
type kubectlCall struct {
	// words are the arguments that are no flags.
	words []string
	// namespace is "" if the call names none.
	namespace string
}

func kubectlCalls(script string) []kubectlCall {
	var calls []kubectlCall
	for _, command := range commandEnd.Split(script, -1) {
		words := strings.Fields(strings.NewReplacer(`"`, "", "'", "", "$(", "$ ").Replace(command))
		at := slices.IndexFunc(words, func(word string) bool {
			return word == "kubectl" || word == "oc" || strings.HasSuffix(word, "/kubectl")
		})
		if at >= 0 {
			calls = append(calls, readCall(words[at+1:]))
		}
	}
	return calls
}

func readCall(arguments []string) kubectlCall {
	var call kubectlCall
	for i := 0; i < len(arguments); i++ {
		flag, value, hasValue := strings.Cut(arguments[i], "=")
		takesValue := slices.Contains([]string{"-n", "--namespace", "--for", "--timeout", "-o", "--context"}, flag)
		if takesValue && !hasValue && i+1 < len(arguments) {
			i++
			value = arguments[i]
		}
		switch {
		case flag == "-n" || flag == "--namespace":
			call.namespace = value
		case !strings.HasPrefix(flag, "-"):
			call.words = append(call.words, arguments[i])
		}
	}
	return call
}

// word returns one of the call's words, or "".
func (k kubectlCall) word(i int) string {
	if i < len(k.words) {
		return k.words[i]
	}
	return ""
}
