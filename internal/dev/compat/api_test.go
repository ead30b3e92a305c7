package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncmend/syncmend/internal/dev/testtool"
)

// addPackage lists what a package exports. It reads the source, which is far quicker than checking types.
func (s surface) addPackage(t *testing.T, name string) {
	files, err := filepath.Glob(filepath.Join(testtool.Root(t), name, "*.go"))
	testtool.Must(t, err)
	prefix := "go " + name + "."
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		testtool.Must(t, err)
		ast.FileExports(parsed)
		ast.Inspect(parsed, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				s.addFunction(prefix, node)
			case *ast.TypeSpec:
				s.addTypeSpec(prefix+node.Name.Name, node.Type)
			case *ast.ValueSpec:
				for _, name := range node.Names {
					s.add("%s%s value", prefix, name.Name)
				}
			default:
				return true
			}
			return false
		})
	}
}

func (s surface) addFunction(prefix string, function *ast.FuncDecl) {
	if receiver := typesOf(function.Recv); receiver != "" {
		if !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
			return
		}
		prefix += "(" + receiver + ")."
	}
	s.add("%s%s func(%s) (%s)", prefix, function.Name.Name, typesOf(function.Type.Params), typesOf(function.Type.Results))
}

// addTypeSpec gives each field of a struct its own line, since a struct may gain fields.
func (s surface) addTypeSpec(name string, typ ast.Expr) {
	structure, ok := typ.(*ast.StructType)
	if !ok {
		s.add("%s type %s", name, types.ExprString(typ))
		return
	}
	s.add("%s struct", name)
	for _, field := range structure.Fields.List {
		described := types.ExprString(field.Type)
		if field.Tag != nil {
			described += " " + field.Tag.Value
		}
		if len(field.Names) == 0 {
			s.add("%s embeds %s", name, described)
		}
		for _, fieldName := range field.Names {
			s.add("%s.%s %s", name, fieldName.Name, described)
		}
	}
}

// typesOf leaves out the names of parameters, which callers don't depend on.
func typesOf(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	var all []string
	for _, field := range list.List {
		for range max(1, len(field.Names)) {
			all = append(all, types.ExprString(field.Type))
		}
	}
	return strings.Join(all, ", ")
}
