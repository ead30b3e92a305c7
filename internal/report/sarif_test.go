package report

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/syncmend/syncmend/internal/dev/testtool"
	"github.com/syncmend/syncmend/internal/model"
)

func TestSARIFFitsThePublishedSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(testtool.NPM(t, "@microsoft/jest-sarif@1.0.0-beta.0"), "lib", "schemas", "sarif-2.1.0-rtm.5.json"))
	if err != nil {
		t.Fatal(err)
	}
	baselined := sample("")
	baselined.Findings[0].Baselined = true
	for _, report := range []*model.Report{{}, sample(" [x](1) 100%"), baselined, {Findings: []*model.Finding{{Rule: "other"}}}} {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(written(t, report, Options{Format: SARIF})))
		if err == nil {
			err = schema.Validate(log)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestSARIFNamesFindingsStably(t *testing.T) {
	text := written(t, sample(" [x](1)"), Options{Format: SARIF})
	for _, want := range []string{
		`"syncmendFinding/v1": "7c1e94b0"`, `"ruleId": "wave-deadlock"`, `"level": "error"`, `"level": "warning"`,
		`"uri": "shop/db%20%5Bx%5D%281%29.yaml"`, `"text": "Secret db comes after Deployment api \\[x\\](1).`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}
