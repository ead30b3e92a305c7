package manifest_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/syncmend/syncmend/internal/repo/manifest"
)

func FuzzDecodeCompact(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"a":[],"b":{},"c":null,"d":[[1,-2.5e30],[{"e":true,"":false}]],"f":9007199254740993}`,
		`{"a\"b":"\\","c":"<\u2028é\ud83d\ude00\/\b\f\n\r\t\u0000\u007f\ufffd>","d":"\\\""}`,
		`{"a":`, `{"a":"b`, `{"a":"b\`, `{"a":[1,`, `{"a":1}x`, `[]`, `{,}`, `{"a":nul}`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_, textErr := manifest.DecodeCompact(string(text))
		var want map[string]any
		if json.Unmarshal(text, &want) != nil || want == nil {
			if textErr == nil && (text[0] != '{' || text[len(text)-1] != '}') {
				t.Errorf("%q was read", text)
			}
			return
		}
		encoded, _ := json.Marshal(want)
		if got, err := manifest.DecodeCompact(string(encoded)); err != nil || !reflect.DeepEqual(map[string]any(got), want) {
			t.Errorf("%s gives %#v, %v", encoded, got, err)
		}
	})
}
