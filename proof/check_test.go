package proof_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func prove(t testing.TB, j *sample.Journal, number uint64) proof.Proof {
	t.Helper()
	verified, err := j.Verifier().Open(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	p, err := verified.Prove(t.Context(), number)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func fileOf(p proof.Proof) []byte {
	var file bytes.Buffer
	_, _ = p.WriteTo(&file)
	return file.Bytes()
}

func TestCheckVerdicts(t *testing.T) {
	j := journal()
	// under proves entry 15 of a journal with only the anchor of that size.
	under := func(size uint64, rewrite bool) func(*proof.Proof) {
		return func(p *proof.Proof) {
			other := journal()
			if other.Anchors = nil; rewrite {
				other.Records[14].Body = "{}"
				other.Rehash()
			}
			other.Anchor(size)
			*p = prove(t, other, 15)
		}
	}
	for name, c := range map[string]struct {
		edit func(*proof.Proof)
		want string
	}{
		"honest":            {func(*proof.Proof) {}, "verified"},
		"text":              {func(p *proof.Proof) { p.Entry.Body = "{}" }, "mismatch wrong-hash"},
		"previous":          {func(p *proof.Proof) { p.Previous[0]++ }, "mismatch wrong-hash"},
		"text and hash":     {func(p *proof.Proof) { p.Entry.At = ""; p.Entry.Hash, _ = p.Entry.Sum(p.Previous) }, "mismatch wrong-path"},
		"path":              {func(p *proof.Proof) { p.Path[1][0]++ }, "mismatch wrong-path"},
		"root":              {func(p *proof.Proof) { p.Head.Root[0]++ }, "mismatch wrong-path"},
		"index and number":  {func(p *proof.Proof) { p.Index++; p.Number++ }, "mismatch wrong-path"},
		"number":            {func(p *proof.Proof) { p.Number++ }, "mismatch wrong-number"},
		"number wraps":      {func(p *proof.Proof) { p.Number, p.Index = 0, math.MaxUint64 }, "mismatch wrong-number"},
		"size, same path":   {func(p *proof.Proof) { p.Head.Size = 19 }, "mismatch no-such-anchor"},
		"size of another":   {func(p *proof.Proof) { p.Head.Size = 27 }, "mismatch wrong-root"},
		"shop":              {func(p *proof.Proof) { p.Shop[0]++ }, "mismatch wrong-shop"},
		"a forger's tree":   {under(20, true), "mismatch wrong-root"},
		"beyond the newest": {under(30, false), "unverified beyond-anchors"},
		"a later anchor":    {under(27, false), "unverified later-anchor"},
		"64 hashes":         {func(p *proof.Proof) { p.Path = make([]merkle.Hash, 64) }, "mismatch wrong-path"},
		"65 hashes":         {func(p *proof.Proof) { p.Path = make([]merkle.Hash, 65) }, "malformed too-large"},
	} {
		p := prove(t, j, 15)
		c.edit(&p)
		entry, err := j.Verifier().Check(t.Context(), p)
		if !strings.HasPrefix(outcome(err), c.want) || (entry.Record().Number == 15) != (err == nil) {
			t.Errorf("%s: %s, want %s", name, outcome(err), c.want)
		}
		read, err := proof.Read(bytes.NewReader(fileOf(p)))
		if err == nil {
			_, err = j.Verifier().Check(t.Context(), read)
		}
		if !strings.HasPrefix(outcome(err), c.want) {
			t.Errorf("%s, through its file: %s, want %s", name, outcome(err), c.want)
		}
	}
	if _, err := proof.NewVerifier(proof.FixedSource{}, j.Shop).Check(t.Context(), prove(t, j, 1)); !strings.HasPrefix(outcome(err), "unverified no-anchors") {
		t.Error(outcome(err))
	}
	if _, err := j.Verifier().CheckAll(t.Context(), nil); err == nil {
		t.Error("no proofs are verified")
	}
}

func TestProveVerdicts(t *testing.T) {
	for _, c := range []struct {
		edit   func(*sample.Journal)
		number uint64
		want   string
	}{
		{func(j *sample.Journal) { j.Records = j.Records[:25] }, 20, "verified"},
		{func(j *sample.Journal) { j.Records = j.Records[:25] }, 21, "unverified not-anchored"},
		{func(j *sample.Journal) { j.Records = j.Records[:5] }, 1, "unverified not-anchored"},
		{func(*sample.Journal) {}, 28, "unverified not-anchored"},
		{func(*sample.Journal) {}, 31, "malformed no-such-entry"},
		{func(*sample.Journal) {}, 0, "malformed no-such-entry"},
		{func(j *sample.Journal) { j.Records[29].At = "" }, 1, "mismatch broken-chain"},
		{func(j *sample.Journal) { j.Records[25].At = ""; j.Rehash() }, 1, "mismatch anchor-mismatch"},
		{func(j *sample.Journal) { j.Anchors = nil }, 1, "unverified no-anchors"},
	} {
		j := journal()
		c.edit(j)
		file, _ := chain.Read(t.Context(), bytes.NewReader(j.Download()))
		verified, err := j.Verifier().Open(t.Context(), file)
		if err == nil {
			if verified.Behind() != (j.Size() < 27) {
				t.Errorf("with %d entries, Behind is %v", j.Size(), verified.Behind())
			}
			_, err = verified.Prove(t.Context(), c.number)
		}
		if !strings.HasPrefix(outcome(err), c.want) {
			t.Errorf("entry %d: %s, want %s", c.number, outcome(err), c.want)
		}
	}
}

// counting counts what is asked of a source.
type counting struct {
	proof.FixedSource
	calls, anchors int
}

func (c *counting) Anchors(ctx context.Context, shop chain.Address, indexes []uint64) ([]proof.Anchor, error) {
	c.calls, c.anchors = c.calls+1, c.anchors+len(indexes)
	return c.FixedSource.Anchors(ctx, shop, indexes)
}

func TestCheckFindsTheFirstAnchorInFewReads(t *testing.T) {
	j := &sample.Journal{Shop: chain.Address{1}}
	for i := range uint64(6000) {
		if j.Add(chain.Draft{Kind: "NOTE"}); i%2 == 1 {
			j.Anchor(i + 1)
		}
	}
	verified, _ := j.Verifier().Open(t.Context(), j)
	for number := uint64(1); number <= 6000; number += 1 + number%23 {
		p, _ := verified.Prove(t.Context(), number)
		source := &counting{FixedSource: j.Source()}
		entry, err := proof.NewVerifier(source, j.Shop).Check(t.Context(), p)
		if err != nil || entry.Anchor() != j.Anchors[(number-1)/2] || source.calls > 3 || source.anchors > 70 {
			t.Fatalf("entry %d: %v, %v, after %d anchors in %d calls", number, entry.Anchor(), err, source.anchors, source.calls)
		}
	}
}

func TestProofFiles(t *testing.T) {
	p := prove(t, journal(), 15)
	file := string(fileOf(p))
	for name, resave := range sample.Resaves {
		if got, err := proof.Read(bytes.NewReader(resave([]byte(file)))); err != nil || !reflect.DeepEqual(got, p) {
			t.Errorf("%s: %v", name, err)
		}
	}
	padded := file + strings.Repeat(" ", 64<<20-len(file))
	for text, want := range map[*string]string{
		&padded:           "verified",
		new(padded + " "): "malformed too-large",
		new(file[:200]):   "malformed not-json",
		new("null"):       "malformed wrong-type",
		new(strings.Replace(file, `"size"`, `"Size"`, 1)):                          "malformed missing-field",
		new(strings.Replace(file, `"size"`, `"size": 1, "size"`, 1)):               "malformed repeated-key",
		new(strings.Replace(file, `"index": 14`, `"index": -14`, 1)):               "malformed wrong-type",
		new(strings.Replace(file, `"index": 14`, `"index": null`, 1)):              "malformed wrong-type",
		new(strings.Replace(file, fmt.Sprintf("%q", p.Path[0]), `null`, 1)):        "malformed wrong-type",
		new(strings.Replace(file, `"kind": "NOTE"`, `"kind": "A", "kind": ""`, 1)): "malformed repeated-key",
	} {
		if _, err := proof.Read(strings.NewReader(*text)); !strings.HasPrefix(outcome(err), want) {
			t.Errorf("%.300s: %s, want %s", *text, outcome(err), want)
		}
	}
}

// Whatever is done to a proof's file, only a true proof is verified.
func FuzzProof(f *testing.F) {
	j := journal()
	var honest []proof.Proof
	for number := range uint64(27) {
		honest = append(honest, prove(f, j, number+1))
	}
	f.Add(fileOf(honest[0]))
	f.Add(fileOf(honest[26]))
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := proof.Read(bytes.NewReader(file))
		if err != nil {
			if !strings.HasPrefix(outcome(err), "malformed") {
				t.Fatal(outcome(err))
			}
			return
		}
		if _, err := j.Verifier().Check(t.Context(), p); err == nil && !reflect.DeepEqual(p, honest[p.Index]) {
			t.Fatalf("verified %+v", p)
		}
	})
}

func TestVerifiedContentCannotBeChanged(t *testing.T) {
	j := journal()
	p := prove(t, j, 2)
	entry, _ := j.Verifier().Check(t.Context(), p)
	*p.Entry.Invoice, *p.Entry.Run, *entry.Record().Invoice, *entry.Record().Run = "a", 7, "b", 8
	if record := entry.Record(); *record.Invoice != "é" || *record.Run != 1 {
		t.Errorf("invoice %s, run %d", *record.Invoice, *record.Run)
	}
}
