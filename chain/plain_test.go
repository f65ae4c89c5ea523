package chain

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// checkString requires scanString and unquote to give exactly what jsontext does.
func checkString(t *testing.T, text []byte) {
	var want []byte
	n, err := valueLength(text, true)
	if err == nil && text[0] == '"' {
		content, _ := jsontext.AppendUnquote(nil, text[:n])
		if got := unquote(text[:n]); got != string(content) {
			t.Fatalf("%q unquotes to %q, want %q", text, got, content)
		}
		want, _ = jsontext.AppendQuote(nil, content)
	} else {
		n = 0
	}
	if got, length := scanString(text, new([]byte)); length != n || !bytes.Equal(got, want) {
		t.Fatalf("%q: got %q and length %d, want %q and %d", text, got, length, want, n)
	}
}

// checkPadded tries the bytes alone, at each half of a pair, and across two blocks of pairs.
func checkPadded(t *testing.T, middle ...byte) {
	const pad = "................"
	for _, around := range [][2]string{{"", ""}, {"", pad}, {".", pad}, {pad[1:], pad}} {
		checkString(t, []byte(`"`+around[0]+string(middle)+around[1]+`"`))
	}
}

func TestAutomatonKnowsUTF8AndEscapes(t *testing.T) {
	edges := []byte{0, 0x1F, ' ', '"', '/', '\\', 'n', 'u', 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0}
	for first := range 256 {
		for second := range 256 {
			checkPadded(t, byte(first), byte(second))
		}
		for _, second := range edges {
			for _, third := range edges {
				checkPadded(t, byte(first), second, third)
				checkPadded(t, byte(first), second, third, 0x80)
			}
		}
	}
	for r := rune(0); r <= utf8.MaxRune; r += 37 {
		checkPadded(t, utf8.AppendRune(nil, r)...)
	}
}

// Two words reach every pattern of backslashes that a word can have, with and without an escape open before it.
func TestEveryPatternOfEscapes(t *testing.T) {
	var grow func(text string)
	grow = func(text string) {
		checkString(t, []byte(text+`"`))
		checkString(t, []byte(text+`\n]"`))
		if len(text) <= 16 {
			for _, piece := range []string{"]", `\"`, `\\`} {
				grow(text + piece)
			}
		}
	}
	grow(`"`)
}

func TestEveryEscapedUnit(t *testing.T) {
	for unit := range 1 << 16 {
		for _, format := range []string{`"\u%04x"`, `"\u00e9\u%04X\udc00"`, `"\ud83d\u%04x\u00e9"`} {
			checkString(t, fmt.Appendf(nil, format, unit))
		}
	}
	const whole = `"\ud83d\ude80\u00e9"`
	for i := range whole {
		checkString(t, []byte(whole[:i]))
		for b := range 256 {
			checkString(t, append(append([]byte(whole[:i]), byte(b)), whole[i+1:]...))
		}
	}
}

func FuzzString(f *testing.F) {
	for _, seed := range []string{
		`""`, `"a\"b\\"`, `"\\\"\\\\" more`, `"caf\u00e9 \ud83d\ude80\/\n\u0001\u001F\u0022"`, `"\ud83d"`, `"\ud83dx\ude80"`,
		`"\u00"0\u0041"`, "\"é北🚀\u2028\x7f\"", "\"\xed\xa0\x80\"", `"0123456\"0123456\\0123456"`, `"cut\`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkString)
}

// A difference between the fast path and the general one would let two checkers read one file in two ways.
func FuzzEntryPaths(f *testing.F) {
	const hash = `"hash":"00112233445566778899aabbccddeeff00112233445566778899AABBCCDDEEFF"`
	for _, seed := range []string{
		`{"kind":"A","run":1,"invoice":null,"at":"t","body":"{\"a\":\"\\n\"}",` + hash + `},`,
		` { "at" : "\u0041", "body":"\/",` + hash + `,"invoice":"é","kind":"","run":null}]`,
		`{"kind":"A","kind":"B","invoice":null,"at":"t","body":"",` + hash + `}`,
		`{"kind":"A","run":1.0,"invoice":null,"at":"t","body":"",` + hash + `}`,
		`{"x":true,"kind":"A","run":0,"y":"","invoice":"","at":"t","body":"",` + hash + `}`,
		`{"x":[{"a":-1.5e3},{"a":{}}],"y":0.5,"kind":"A","run":0,"invoice":"","at":"t","body":"",` + hash + `}`,
		`{"x":[{"a":1,"\u0061":2}],"kind":"A","run":0,"invoice":"","at":"t","body":"",` + hash + `}`,
		`{"x":` + strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000) + `,"kind":"A","run":0,"invoice":"","at":"t","body":"",` + hash + `}`,
		`{"a":[1,{"b":[true,false,null]},"x",[]],"c":{}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if fast := (recognizer{rest: text}); fast.object(16) {
			if n, err := valueLength(text, true); err != nil || n != len(text)-len(fast.rest) {
				t.Fatalf("skipped %q, which jsontext reads to %d: %v", text, n, err)
			}
		}
		var got spelled
		fast := recognizer{rest: text}
		if !fast.entry(&got) {
			return
		}
		want, rest, err := decodeEntry(text)
		h := hashers.New().(*hasher)
		if err != nil || len(rest) != len(fast.rest) || got.hash != want.hash || h.sum(&got, got.hash) != h.sum(&want, want.hash) {
			t.Fatalf("the paths differ on %q: %v", text, err)
		}
	})
}
