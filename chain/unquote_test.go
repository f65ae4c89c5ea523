package chain

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzUnquote(f *testing.F) {
	for shift := range 10 {
		for _, text := range []string{"", `\`, `"`, `{"saw":"{\"a\":\"\\\\\"}","]]]]":"é🚀"}`, "one \"two\" three\nfour \\ \x01"} {
			f.Add(strings.Repeat("x", shift) + text)
			f.Add(text + strings.Repeat("x", shift))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if quoted, err := jsontext.AppendQuote(nil, text); err == nil && unquote(quoted) != text {
			t.Errorf("%s gives %q", quoted, unquote(quoted))
		}
	})
}
