package decision_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/sample"
)

const page = "https://audit.example/a/?x=1"

func TestResavedProofs(t *testing.T) {
	_, want := honestProof(t)
	for name, resave := range sample.Resaves {
		got, err := decision.Read(bytes.NewReader(resave(file(t, want))))
		if err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v %s", name, err, cmp.Diff(want, got))
		}
	}
}

func TestMalformedProofs(t *testing.T) {
	_, p := honestProof(t)
	good := string(file(t, p))
	for _, c := range []struct{ old, with, want string }{
		{`"session": "s",`, ``, "missing-field"},
		{`"session": "s"`, `"session": null`, "wrong-type"},
		{`"session": "s"`, `"session": "t", "session": "s"`, "repeated-key"},
		{`"invoice": "I-1"`, `"Invoice": "I-1"`, "missing-field"},
		{`"proofs": [`, `"proofs": [null,`, "wrong-type"},
		{`"proofs": [`, `"proofs": {}, "x": [`, "wrong-type"},
		{`"index": 3,`, ``, "missing-field"},
		{`"kind": "AGENT"`, `"kind": "X", "kind": "AGENT"`, "repeated-key"},
		{good, good[:len(good)/2], "not-json"},
		{good, good + good, "not-json"},
		{good, "", "not-json"},
		{good, "null", "wrong-type"},
	} {
		_, err := decision.Read(strings.NewReader(strings.Replace(good, c.old, c.with, 1)))
		expect(t, err, "malformed "+c.want)
	}
}

func TestLinks(t *testing.T) {
	_, want := honestProof(t)
	link, err := want.Link(page + "#old")
	must(t, err)
	encoded, ok := strings.CutPrefix(link, page+"#proof=")
	if !ok || strings.ContainsAny(encoded, "=+/#") {
		t.Fatalf("link %s", link)
	}
	for name, text := range map[string]string{
		"whole":       link,
		"fragment":    "#proof=" + encoded,
		"padded":      link + "==",
		"more after":  link + "&utm=1",
		"from a mail": "See <" + link[:76] + "\r\n  " + link[76:] + ">.\r\n",
		"indented":    page + "#proof=" + zip(t, file(t, want), 1),
	} {
		if got, err := decision.ParseLink(text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for end := range len(link) {
		_, err := decision.ParseLink(link[:end])
		expect(t, err, "malformed bad-link")
	}
	for _, bad := range []string{"", "audit.example", "javascript:alert(1)", "https://"} {
		_, err := want.Link(bad)
		expect(t, err, "malformed bad-page-url")
	}
}

// zip returns a link's payload that unzips to text, that many times over.
func zip(t testing.TB, text []byte, times int) string {
	var zipped bytes.Buffer
	w, err := gzip.NewWriterLevel(&zipped, gzip.BestSpeed)
	must(t, err)
	_, err = w.Write(text)
	must(t, err)
	must(t, w.Close())
	return base64.RawURLEncoding.EncodeToString(bytes.Repeat(zipped.Bytes(), times))
}

func TestSizeLimit(t *testing.T) {
	const limit = 64 << 20
	_, p := honestProof(t)
	padded := file(t, p)
	padded = append(padded, bytes.Repeat([]byte(" "), limit+1-len(padded))...)
	_, err := decision.ParseLink("#proof=" + zip(t, padded[:limit], 1))
	expect(t, err, "verified")
	_, err = decision.ParseLink("#proof=" + zip(t, padded, 1))
	expect(t, err, "malformed too-large")

	bomb := "#proof=" + zip(t, make([]byte, 8<<20), 1024) // 8 GiB
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = decision.ParseLink(bomb)
	runtime.ReadMemStats(&after)
	// The race detector makes a growing buffer allocate twice as much.
	if expect(t, err, "malformed too-large"); after.TotalAlloc-before.TotalAlloc > 8*limit {
		t.Errorf("refusing it took %d MiB", (after.TotalAlloc-before.TotalAlloc)>>20)
	}

	for i := range 5 {
		p.Proofs[i].Entry.Body = string(padded[len(padded)-13<<20:])
	}
	var out bytes.Buffer
	_, err = p.WriteTo(&out)
	if expect(t, err, "malformed too-large"); out.Len() > 0 {
		t.Error("wrote part of a proof that cannot be read")
	}
}

// A short link from anyone can unzip to a body of millions of values.
func TestCheckingAHugeBodyTakesLittleMemory(t *testing.T) {
	var keys strings.Builder
	for i := 0; keys.Len() <= chain.MaxEntrySize; i++ {
		fmt.Fprintf(&keys, `"%x":0,`, i)
	}
	for body, want := range map[string]string{
		`{"entries":[` + strings.Repeat("0,", 1<<20) + `0]}`: "mismatch wrong-hash",
		"{" + strings.Repeat(`"":0,`, 1<<20) + `"":0}`:       "malformed body-repeats-key",
		"{" + keys.String() + `"":0}`:                        "malformed too-large",
	} {
		s, p := honestProof(t)
		p.Proofs[8].Entry.Body = body
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := decision.Check(t.Context(), s.Verifier(), p)
		runtime.ReadMemStats(&after)
		if expect(t, err, want); after.TotalAlloc-before.TotalAlloc > 10*uint64(len(body)) {
			t.Errorf("%.20s: a body of %d MiB took %d MiB", body, len(body)>>20, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

// A leaf is one value in a proof's JSON, and the way to replace it.
type leaf struct {
	path  string
	value any
	set   func(any)
}

func leaves(path string, value any, set func(any)) (all []leaf) {
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if key != "how_to_check" {
				all = append(all, leaves(path+"/"+key, v[key], func(x any) { v[key] = x })...)
			}
		}
		return all
	case []any:
		for i := range v {
			all = append(all, leaves(fmt.Sprint(path, "/", i), v[i], func(x any) { v[i] = x })...)
		}
	}
	return append(all, leaf{path, value, set})
}

func TestNoChangedFieldIsVerified(t *testing.T) {
	s, p := honestProof(t)
	var tree any
	must(t, json.Unmarshal(file(t, p), &tree))
	// The list of proofs is itself no field of evidence: a later payment state may be left out of it.
	fields := slices.DeleteFunc(leaves("", tree, nil), func(f leaf) bool { return f.path == "/proofs" })
	verified := func() bool {
		text, err := json.Marshal(tree)
		must(t, err)
		changed, err := decision.Read(bytes.NewReader(text))
		if err == nil {
			_, err = decision.Check(t.Context(), s.Verifier(), changed)
		}
		return err == nil
	}
	if !verified() || len(fields) < 150 {
		t.Fatalf("the unchanged proof, of %d fields, does not verify", len(fields))
	}

	// Each round changes every tenth field, one at a time, in several ways.
	rapid.Check(t, func(r *rapid.T) {
		pick := rapid.IntRange(0, 1<<20).Draw(r, "pick")
		letter := string(rapid.RuneFrom([]rune(`0123456789abcdefxyz"\{, é`)).Draw(r, "letter"))
		for i := pick % 10; i < len(fields); i += 10 {
			f := fields[i]
			changes := []any{nil}
			if other := fields[pick%len(fields)]; !strings.HasPrefix(f.path, other.path) {
				changes = append(changes, other.value)
			}
			switch v := f.value.(type) {
			case string:
				text := []rune(v)
				at := pick % len(text)
				changes = append(changes, string(text[:at])+letter+string(text[at+1:]), string(text[:at])+letter+string(text[at:]), string(text[:at]))
			case float64:
				changes = append(changes, v+1, v-1, float64(pick%16))
			case []any:
				changes = append(changes, v[1:], append(v[:len(v):len(v)], v[0]))
			case nil:
				changes = append(changes, "", 0.0)
			}
			for _, change := range changes {
				if cmp.Equal(change, f.value) {
					continue
				}
				f.set(change)
				passed := verified()
				f.set(f.value)
				if passed {
					r.Fatalf("verified with %s changed from %v to %v", f.path, f.value, change)
				}
			}
		}
	})
}

func FuzzProof(f *testing.F) {
	s, p := honestProof(f)
	link, err := p.Link(page)
	must(f, err)
	f.Add(file(f, p))
	f.Add([]byte(link))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := decision.Read(bytes.NewReader(data))
		if err != nil {
			got, err = decision.ParseLink(string(data))
		}
		if err != nil {
			if !strings.HasPrefix(outcome(err), "malformed") {
				t.Fatalf("%s: %v", outcome(err), err)
			}
			return
		}
		if _, err := decision.Check(t.Context(), s.Verifier(), got); err != nil {
			return
		}
		if got.Shop != p.Shop || got.Session != p.Session || got.Invoice != p.Invoice || len(got.Proofs) < 9 {
			t.Fatalf("verified %+v", got)
		}
		for _, inner := range got.Proofs {
			if !cmp.Equal(inner, p.Proofs[inner.Index]) {
				t.Fatalf("verified a changed entry: %+v", inner)
			}
		}
	})
}

// Anyone can anchor such a body under a shop of their own.
func TestReadingAHugeListTakesLittleMemory(t *testing.T) {
	for extra, rest := range map[int]string{0: "0", 1: "[0]", 2: "[0,0]", 2_000_000: "[" + strings.Repeat("0,", 1_999_999) + "0]"} {
		list := strings.Repeat(",0", 100_000+extra)[1:]
		s, _ := write(`session/BODY/{"id":"s","trace":[` + list + `]} agent early-manifest`)
		d, err := index(t, open(t, s)).Get(t.Context(), ours)
		must(t, err)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		calls := d.Session().Calls
		runtime.ReadMemStats(&after)
		if len(calls) != 100_000+min(extra, 1) || calls[len(calls)-1].Saw != rest {
			t.Errorf("with %d more, there are %d calls, the last of which is %.20q", extra, len(calls), calls[len(calls)-1].Saw)
		}
		if took := after.TotalAlloc - before.TotalAlloc; took > 256<<20 {
			t.Errorf("with %d more, it took %d MiB", extra, took>>20)
		}
	}
}
