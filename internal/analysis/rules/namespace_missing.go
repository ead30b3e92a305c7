package rules

import (
	_ "embed"

	"github.com/syncmend/syncmend/internal/model"
)

//go:embed pages/namespace-missing.md
var namespaceMissingDoc string

func namespaceMissing() Rule {
	return Rule{
		ID: "namespace-missing", Doc: namespaceMissingDoc,
		Describe: describeWhenLate(model.NeedNamespace), Cure: orderCure(nil),
	}
}
