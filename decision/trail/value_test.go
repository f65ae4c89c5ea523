package trail

import (
	"bytes"
	"encoding/json"
	"math/big"
	"regexp"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
)

var comparisons = []struct{ left, right, path string }{
	{`{"a":1,"b":[true,null]}`, ` { "b" : [true, null], "\u0061": 1.0 }`, "same"},
	{`1.50`, `15E-1`, "same"},
	{`-0.0`, `0e9`, "same"},
	{`1200`, `0.012e+5`, "same"},
	{`1e999999999999`, `10e999999999998`, "same"},
	{`null`, ``, "same"},
	{`9007199254740993`, `9007199254740992`, ""},
	{`0.1`, `0.10000000000000001`, ""},
	{`-1`, `1`, ""},
	{`10`, `1`, ""},
	{`"1"`, `1`, ""},
	{`[]`, `{}`, ""},
	{`false`, `{}`, ""},
	{`{"a":null}`, `{}`, ".a"},
	{`{}`, `{"a":[]}`, ".a"},
	{`[1,2]`, `[2,1]`, "[0]"},
	{`[1]`, `[1,null]`, "[1]"},
	{`{"a":[{"x.y":"0xAB"}]}`, `{"a":[{"x.y":"0xab"}]}`, `.a[0]["x.y"]`},
}

func TestCompareJSON(t *testing.T) {
	for _, c := range comparisons {
		d, err := compareJSON(c.left, c.right)
		got := "same"
		if d != nil {
			got = d.path
		}
		if err != nil || got != c.path {
			t.Errorf("%s and %s: got %q, %v; want %q", c.left, c.right, got, err, c.path)
		}
	}
}

// The oracle is encoding/json with exact fractions.
func FuzzCompareJSON(f *testing.F) {
	for _, c := range comparisons {
		f.Add([]byte(c.left), []byte(c.right))
	}
	hugeExponent := regexp.MustCompile(`[eE][-+]?[0-9]{4}`)
	exact := cmp.Comparer(func(a, b json.Number) bool {
		x, _ := new(big.Rat).SetString(a.String())
		y, _ := new(big.Rat).SetString(b.String())
		return x.Cmp(y) == 0
	})
	f.Fuzz(func(t *testing.T, left, right []byte) {
		d, err := compareJSON(string(left), string(right))
		var values [2]any
		for i, text := range [][]byte{left, right} {
			if !jsontext.Value(text).IsValid() {
				if len(text) > 0 && err == nil && !bytes.Equal(left, right) {
					t.Fatalf("%q was compared", text)
				}
				return
			}
			dec := json.NewDecoder(bytes.NewReader(text))
			dec.UseNumber()
			if dec.Decode(&values[i]) != nil || hugeExponent.Match(text) || len(text) > 256 {
				return
			}
		}
		if err != nil || (d == nil) != cmp.Equal(values[0], values[1], exact) {
			t.Fatalf("%s and %s: %v, %v", left, right, d, err)
		}
	})
}
