package edit

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/syncmend/syncmend/internal/kube"
	"github.com/syncmend/syncmend/internal/model"
	"github.com/syncmend/syncmend/internal/repair/splice"
)

// quoting is the alternative that makes a string of a number or a boolean. The string is what the author wrote, and
// not what YAML made of it: 1.10 stays 1.10, and yes stays yes.
func quoting(obj *model.Object, path kube.Path) alternative {
	old := scalarText(valueAt(obj, path))
	quoted := setting(obj, path, old)
	quoted.fields[0].value = splice.Quoted(old)
	quoted.met = func(after subject) bool {
		text, isString := valueAt(after.obj, path).(string)
		// Helm prints a large number from its values as 1e+06, which nobody wrote.
		return isString && readsAs(text, old) && !strings.Contains(text, "e+")
	}
	return quoted
}

// readsAs reports whether a text, unquoted, is a number or a boolean that renders as the given one.
func readsAs(text, rendered string) bool {
	var value any
	if yaml.Unmarshal([]byte(text), &value) != nil {
		return false
	}
	_, isString := value.(string)
	return isScalar(value) && !isString && scalarText(value) == rendered
}

// quotesAsWritten reports whether a field is to be quoted, and this node is the scalar that it comes from.
func (want field) quotesAsWritten(node splice.Node) bool {
	return want.onlyQuotes() && !node.IsTemplated() && readsAs(node.Text(), want.old)
}

// asWritten quotes the node's own spelling of the value.
func (want field) asWritten(node splice.Node) field {
	want.old = node.Text()
	want.value = splice.Quoted(node.Text())
	return want
}
