package arc_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// inputOf checks a decision proof against the anchors, and returns the value for the contract.
func inputOf(t *testing.T, file []byte, heads []merkle.Head) string {
	p := must(decision.Read(bytes.NewReader(file)))
	source := proof.FixedSource{}
	for _, head := range heads {
		source[p.Shop] = append(source[p.Shop], proof.Anchor{Head: head})
	}
	manifest := must(decision.Check(t.Context(), proof.NewVerifier(source, p.Shop), p)).Manifest()
	i := slices.IndexFunc(p.Proofs, func(p proof.Proof) bool { return p.Number == manifest.Record().Number })
	if _, err := arc.VerifierInput(p.Proofs[i], proof.Anchor{Number: 1}); err == nil {
		t.Error("made a value for an anchor that the proof does not use")
	}
	return fmt.Sprintf("%#x", must(arc.VerifierInput(p.Proofs[i], manifest.Anchor())))
}

func TestInputEqualsEmbcos(t *testing.T) {
	var vector struct {
		Anchors  []merkle.Head
		Bundle   json.RawMessage
		ArcValue string
	}
	if err := json.Unmarshal(testenv.ReadShared(t, "vectors/embco/decision.json"), &vector); err != nil {
		t.Fatal(err)
	}
	if got := inputOf(t, vector.Bundle, vector.Anchors); got != vector.ArcValue {
		t.Errorf("got  %s\nwant %s", got, vector.ArcValue)
	}
}

func TestInputEqualsTheReferences(t *testing.T) {
	const script = `
import json, sys, reference
_, anchors, proofs = reference.generate(300, 7, 5, True)
json.dump({"anchors": anchors, "proofs": proofs, "values": [reference.verifier_value(p, anchors) for p in proofs]}, sys.stdout)`
	python := exec.Command(testenv.Program(t, "python3"), "-B", "-c", script)
	python.Dir, python.Stderr = filepath.Dir(testenv.Shared(t, "tools/reference.py")), os.Stderr
	var made struct {
		Anchors []merkle.Head
		Proofs  []json.RawMessage
		Values  []string
	}
	if err := json.Unmarshal(must(python.Output()), &made); err != nil || len(made.Proofs) < 20 {
		t.Fatalf("%d proofs: %v", len(made.Proofs), err)
	}
	for i, file := range made.Proofs {
		if inputOf(t, file, made.Anchors) != made.Values[i] {
			t.Errorf("the value of decision %d differs", i)
		}
	}
}

func manifestBody(edit func(map[string]any)) map[string]any {
	body := map[string]any{
		"amount": "12.50", "choice": "PAY_NOW", "entries": []merkle.Hash{{1}, {2}}, "payment": "COMPLETE", "session": "s",
		"reason_hex": hex.EncodeToString([]byte("\"due\"\n北京")), "supplier_hex": "53ff", "tx": "0xabc",
	}
	if edit != nil {
		edit(body)
	}
	return body
}

func TestOpinions(t *testing.T) {
	j := &sample.Journal{Shop: chain.Address{0x5c}}
	cases := []struct {
		invoice string
		edit    func(map[string]any)
		want    arc.Agreement
	}{
		{"INV-1", nil, arc.Agrees},
		{"Añejo <&> 🚀\u2028\x7f", nil, arc.Agrees},
		{"empty values", func(b map[string]any) { b["amount"], b["tx"], b["reason_hex"], b["entries"] = "", "", "", []string{} }, arc.Agrees},
		{"a long reason", func(b map[string]any) { b["reason_hex"] = strings.Repeat("41", 8000) }, arc.Agrees},
		{`a "quote"`, nil, arc.Abstains},
		{`a\backslash`, nil, arc.Abstains},
		{"a\ttab", nil, arc.Abstains},
		{"a forged field", func(b map[string]any) { b["amount"] = `1","choice":"HOLD` }, arc.Abstains},
		{"another key", func(b map[string]any) { b["zone"] = "x" }, arc.Abstains},
		{"an early manifest", func(b map[string]any) { delete(b, "amount") }, arc.Abstains},
		{"odd hex", func(b map[string]any) { b["reason_hex"] = "414" }, arc.Abstains},
		{"not hex", func(b map[string]any) { b["supplier_hex"] = "zz" }, arc.Abstains},
		{"a short hash", func(b map[string]any) { b["entries"] = []string{"00"} }, arc.Abstains},
		{"too much gas", func(b map[string]any) { b["reason_hex"] = strings.Repeat("41", 200000) }, arc.Abstains},
	}
	for _, test := range cases {
		j.Add(chain.Draft{Kind: "MANIFEST", Invoice: &test.invoice, At: sample.Start, Body: manifestBody(test.edit)})
	}
	j.Anchor(5)
	j.Anchor(j.Size())
	c := arctest.New(t, arctest.Config{Shops: j.Source()})
	journal := must(j.Verifier().Open(t.Context(), j))
	prove := func(number int) proof.Proof { return must(journal.Prove(t.Context(), uint64(number))) }
	for i, test := range cases {
		if opinion, err := c.Reader().AskVerifier(t.Context(), prove(i+1)); opinion.Agreement != test.want {
			t.Errorf("%q: %s %s %v; want %s", test.invoice, opinion.Agreement, opinion.Why, err, test.want)
		}
	}
	want := arc.Finding{
		Accepted: true, Answer: "Accepted: the anchor holds this text", Shop: j.Shop, Owner: c.Owner.Address, Invoice: "INV-1", Choice: "PAY_NOW",
		Reason: "\"due\"\n北京", Amount: "12.50", Supplier: "S\uFFFD", Payment: "COMPLETE", PaymentTx: "0xabc",
		DecidedAt: j.Records[0].At, Records: 2, AnchoredAt: j.Anchors[0].Time,
	}
	if got := must(c.Reader().AskVerifier(t.Context(), prove(1))).Finding; got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}

	t.Run("both refuse", func(t *testing.T) {
		tree := j.Tree(t.Context())
		for answer, forge := range map[string]func(*proof.Proof){
			"does not hold this text": func(p *proof.Proof) { p.Entry.Body = strings.Replace(p.Entry.Body, "12.50", "92.50", 1) },
			"anchor does not hold":    func(p *proof.Proof) { p.Path = append(p.Path, merkle.Hash{}) },
			"an earlier anchor":       func(p *proof.Proof) { p.Head, p.Path = j.Anchors[1].Head, must(tree.ProveInclusion(0, j.Size())) },
			"no such anchor":          func(p *proof.Proof) { p.Shop[1]++ },
		} {
			p := prove(1)
			forge(&p)
			opinion, err := c.Reader().AskVerifier(t.Context(), p)
			refusal := arc.Finding{Answer: opinion.Finding.Answer, Shop: p.Shop}
			if opinion.Agreement != arc.Agrees || opinion.Finding != refusal || !strings.Contains(refusal.Answer, answer) {
				t.Errorf("%s: %s %+v %v", answer, opinion.Agreement, opinion.Finding, err)
			}
		}
	})

	// refusing answers verify as a contract that refuses with these words does.
	refusing := func(words string) faultnode.Rule {
		return faultnode.Edit("eth_call", func(call faultnode.Call, a *faultnode.Answer) {
			if strings.Contains(string(call.Params[0]), "0x8e760afe") {
				a.Set(fmt.Sprintf("0x%064x%064x%064x%064x%064x%x", 32, 0, 96, j.Shop[:], len(words), words))
			}
		})
	}
	for name, test := range map[string]struct {
		rule faultnode.Rule
		want arc.Agreement
	}{
		"another factory": {refusing("Unknown to our factory"), arc.Abstains},
		"another shape":   {refusing("Expected a manifest"), arc.Abstains},
		"other words":     {refusing("The roots differ"), arc.Contradicts},
		"a late backend":  {faultnode.When(func(r faultnode.Request) bool { return r.Size > 1500 }, faultnode.First(2, refusing("There is no such anchor"))), arc.Agrees},
		"another amount":  {rewrite(hex.EncodeToString([]byte("12.50")), hex.EncodeToString([]byte("92.50"))), arc.Contradicts},
		"another invoice": {rewrite(hex.EncodeToString([]byte("INV-1")), hex.EncodeToString([]byte("INV-2"))), arc.Contradicts},
	} {
		if opinion, err := dial(faultnode.New(t, c.URL, test.rule).URL).AskVerifier(t.Context(), prove(1)); opinion.Agreement != test.want {
			t.Errorf("%s: %s %s %v; want %s", name, opinion.Agreement, opinion.Why, err, test.want)
		}
	}

	t.Run("it accepts what we refuse", func(t *testing.T) {
		p := prove(1)
		p.Number++ // which the contract is not told
		if opinion := must(c.Reader().AskVerifier(t.Context(), p)); opinion.Agreement != arc.Contradicts {
			t.Errorf("%s %s", opinion.Agreement, opinion.Why)
		}
	})
	t.Run("no opinion", func(t *testing.T) {
		down := faultnode.New(t, c.URL, faultnode.On("eth_call", faultnode.Drop()))
		for code, reader := range map[string]*arc.Reader{
			"unknown-verifier": must(arc.Dial(arc.Config{Contract: j.Shop}, c.URL)),
			"no-contract":      must(arc.Dial(arc.Config{Verifier: chain.Address{9}}, c.URL)),
			"wrong-contract":   must(arc.Dial(arc.Config{Verifier: c.Contract}, c.URL)),
			"node-unreachable": hurried(3*time.Second, down.URL),
		} {
			_, err := reader.AskVerifier(t.Context(), prove(1))
			wantUnverified(t, err, code)
		}
	})
}

func TestABackendThatLacksTheAnchorIsNoContradiction(t *testing.T) {
	j := &sample.Journal{Shop: chain.Address{0x5c}}
	c := arctest.New(t, arctest.Config{Shops: proof.FixedSource{j.Shop: nil}})
	for number := range uint64(2) { // the backend has no anchor, and then only an earlier one
		j.Add(chain.Draft{Kind: "MANIFEST", Invoice: new("INV"), At: sample.Start, Body: manifestBody(nil)})
		j.Anchor(j.Size())
		before, _ := c.Head()
		if err := c.Anchor(j.Shop, j.Anchors[number].Head); err != nil {
			t.Fatal(err)
		}
		p := must(must(j.Verifier().Open(t.Context(), j)).Prove(t.Context(), number+1))
		counts := func(r faultnode.Request) bool {
			return strings.Contains(fmt.Sprintf("%s", r.Calls[0].Params), "05d85eda")
		}
		for _, late := range []int{1, 4} {
			proxy := faultnode.New(t, c.URL, faultnode.When(counts, faultnode.First(late, faultnode.Behind(before))))
			if opinion, err := hurried(time.Second, proxy.URL).AskVerifier(t.Context(), p); opinion.Agreement != arc.Agrees {
				t.Errorf("entry %d, after %d late counts: %s %s %v", p.Number, late, opinion.Agreement, opinion.Why, err)
			}
		}
		if number > 0 {
			_, err := hurried(time.Second, faultnode.New(t, c.URL, faultnode.When(counts, faultnode.Behind(before))).URL).AskVerifier(t.Context(), p)
			wantUnverified(t, err, "beyond-anchors")
		}
	}
}

func TestTheContractClimbsEveryShapeOfTree(t *testing.T) {
	var journals []*sample.Journal
	shops := proof.FixedSource{}
	for size := range 11 {
		j := &sample.Journal{Shop: chain.Address{0x5c, byte(size)}}
		for range size + 1 {
			j.Add(chain.Draft{Kind: "MANIFEST", Invoice: new("INV"), At: sample.Start, Body: manifestBody(nil)})
		}
		j.Anchor(j.Size())
		journals, shops[j.Shop] = append(journals, j), j.Anchors
	}
	reader := arctest.New(t, arctest.Config{Shops: shops}).Reader()
	for _, j := range journals {
		journal := must(j.Verifier().Open(t.Context(), j))
		for index := range j.Size() {
			p := must(journal.Prove(t.Context(), index+1))
			if opinion := must(reader.AskVerifier(t.Context(), p)); !opinion.Finding.Accepted {
				t.Errorf("entry %d of %d: %s", p.Number, j.Size(), opinion.Finding.Answer)
			}
			if p.Index++; must(reader.AskVerifier(t.Context(), p)).Finding.Accepted {
				t.Errorf("entry %d of %d was accepted at the next place", p.Number, j.Size())
			}
		}
	}
}
