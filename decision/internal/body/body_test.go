package body

import (
	"errors"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// FuzzParse holds Parse and the getters against the JSON library's own decoding.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` { "a" : [ 1 , "\u00e9\n" , {"b":null} ] , "\"" : 1.50 } `, `{"a":1,"\u0061":2}`, `{"a":{"b":1,"b":2}}`,
		`{"a":"\ud800"}`, `{"a":NaN}`, `{"a":1]`, `{"a":1,}`, `{"a"`, `{}{}`, `[]`, `null`, ``,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text)
		if a := Salvage(text, "a"); err == nil && (len(a) > 1 || append(a, "")[0] != got.Get("a")) {
			t.Errorf("salvaged %q, want %q", a, got.Get("a"))
		}
		if errors.Is(err, ErrTooDeep) {
			return
		}
		var want map[string]jsontext.Value
		if wantErr := json.Unmarshal([]byte(text), &want); (err == nil) != (wantErr == nil && want != nil) || err == nil && len(got) != len(want) {
			t.Fatalf("got %v, %v; want %v, %v", got, err, want, wantErr)
		}
		for _, field := range got {
			raw := want[field.Name]
			if string(field.Value) != string(raw) {
				t.Errorf("%q is %s, want %s", field.Name, field.Value, raw)
			}
			var content string
			if json.Unmarshal(raw, &content) == nil && field.Value.Text() != content {
				t.Errorf("%q has the text %q, want %q", field.Name, field.Value.Text(), content)
			}
			var items []jsontext.Value
			if json.Unmarshal(raw, &items) == nil && len(field.Value.Items()) != len(items) {
				t.Errorf("%q has the items %v, want %v", field.Name, field.Value.Items(), items)
			}
		}
	})
}
