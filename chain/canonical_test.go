package chain_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

func nested(depth int) json.RawMessage {
	return json.RawMessage(strings.Repeat("[", depth) + strings.Repeat("]", depth))
}

func TestCanonical(t *testing.T) {
	for _, c := range []struct {
		value any
		want  string
	}{
		{nil, `null`},
		{json.RawMessage(nil), `null`},
		{json.RawMessage(` { "b" : [ 1.50, -0, 1E400 ], "a" : { "d":{}, "c":[] } } `), `{"a":{"c":[],"d":{}},"b":[1.50,-0,1E400]}`},
		{map[string]int{"🚀": 1, "\uFB33": 2, "a": 3, "a!": 4, "\"": 5, "#": 6, "\n": 7}, `{"\n":7,"\"":5,"#":6,"a":3,"a!":4,"` + "\uFB33" + `":2,"🚀":1}`},
		{"</&\u2028\x7f\x1f\b", `"</&` + "\u2028\x7f" + `\u001f\b"`},
		{jsontext.Value(`"\u00e9\/\u000A"`), `"é/\n"`},
		{struct {
			Z json.Number
			Y *big.Int
			X time.Duration
			W []int
		}{"0.10", new(big.Int).Lsh(big.NewInt(1), 70), time.Second, nil}, `{"W":[],"X":1000000000,"Y":1180591620717411303424,"Z":0.10}`},
		{nested(256), string(nested(256))},
	} {
		if got, err := chain.Canonical(c.value); err != nil || string(got) != c.want {
			t.Errorf("%v: %s, %v; want %s", c.value, got, err, c.want)
		}
	}
}

func TestValuesWithNoForm(t *testing.T) {
	for _, c := range []struct {
		value any
		cause string
	}{
		{"\xff", "not-json"},
		{json.RawMessage(`"\ud800"`), "not-json"},
		{json.RawMessage(`1 2`), "not-json"},
		{json.RawMessage(`[1,`), "not-json"},
		{json.RawMessage(``), "not-json"},
		{json.RawMessage(`{"a":1,"\u0061":2}`), "repeated-key"},
		{[]any{json.RawMessage(`{"a":1,"a":2}`)}, "repeated-key"},
		{nested(257), "too-deep"},
		{math.NaN(), "wrong-type"},
		{make(chan int), "wrong-type"},
	} {
		if _, err := chain.Canonical(c.value); causeOf(err) != c.cause {
			t.Errorf("%v: %s (%v), want %s", c.value, causeOf(err), err, c.cause)
		}
	}
}

func FuzzCanonical(f *testing.F) {
	f.Add([]byte(`{"b":[1e2,{"\u00e9":null,"\"":"\/"}],"a":"\ud83d\ude80"}`))
	f.Add([]byte(nested(257)))
	decode := func(text []byte) (value any) {
		dec := json.NewDecoder(bytes.NewReader(text))
		dec.UseNumber()
		_ = dec.Decode(&value)
		return value
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := chain.Canonical(jsontext.Value(append([]byte{}, text...)))
		if causeOf(err) == "too-deep" {
			return
		}
		if (err == nil) != jsontext.Value(text).IsValid() {
			t.Fatalf("%q: %v", text, err)
		}
		if err != nil {
			return
		}
		// Going through a Go map shuffles the keys and forgets how strings were spelled.
		again, err := chain.Canonical(decode(text))
		if err != nil || !bytes.Equal(got, again) || !reflect.DeepEqual(decode(got), decode(text)) {
			t.Fatalf("%q became %q, then %q: %v", text, got, again, err)
		}
	})
}

func TestSeal(t *testing.T) {
	zone := time.FixedZone("", -5*3600)
	for at, want := range map[time.Time]string{
		time.Date(2026, 1, 2, 3, 4, 5, 999, time.UTC):     "2026-01-02T03:04:05+00:00",
		time.Date(2026, 1, 2, 3, 4, 5, 100_000_000, zone): "2026-01-02T03:04:05.100000-05:00",
	} {
		if entry, err := (chain.Draft{Kind: "K", At: at}).Seal(merkle.Hash{}); err != nil || entry.At != want {
			t.Errorf("%s, %v; want %s", entry.At, err, want)
		}
	}
	for cause, draft := range map[string]chain.Draft{
		"missing-field": {},
		"not-json":      {Kind: "K", Invoice: new("\xff")},
		"wrong-type":    {Kind: "K", Body: []byte("{}")},
		"too-deep":      {Kind: "K", Body: nested(257)},
		"too-large":     {Kind: "K", Body: strings.Repeat(`"`, chain.MaxEntrySize/4)},
	} {
		if _, err := draft.Seal(merkle.Hash{}); causeOf(err) != cause {
			t.Errorf("%v, want %s", err, cause)
		}
	}
}

func TestParseAddress(t *testing.T) {
	const checksummed = "0x4385a2F8acda166F3FE3B3825F6950BA7dAc2582"
	for text, ok := range map[string]bool{
		checksummed: true, strings.ToLower(checksummed): true, strings.ToUpper(checksummed): true,
		strings.Replace(checksummed, "4385", "4358", 1): false, strings.Replace(checksummed, "F", "f", 1): false,
		checksummed[2:]: false, checksummed[:41]: false, checksummed + "0": false, checksummed[:41] + "g": false, "": false,
	} {
		if got, err := chain.ParseAddress(text); (err == nil) != ok || ok && got.String() != strings.ToLower(checksummed) {
			t.Errorf("%q: %s, %v", text, got, err)
		}
	}
}
