package view

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/proof"
)

// The page's calls to a node are tested in a browser, in internal/dev/browser.

func read(file []byte) *Evidence {
	return ReadFile(context.Background(), io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

func audited(file []byte, v *proof.Verifier) *Check {
	c := &Check{evidence: read(file), nodes: new(nodes)}
	c.audit(context.Background(), v)
	return c
}

func notes(entries int, anchors ...uint64) *sample.Journal {
	j := &sample.Journal{Shop: chain.Address{1}}
	for i := range entries {
		j.Add(chain.Draft{Kind: "NOTE", At: sample.Start, Body: i})
	}
	for _, size := range anchors {
		j.Anchor(size)
	}
	return j
}

// spoiled returns a copy of the first entries with one changed and all rehashed, and one more changed after that.
func spoiled(j *sample.Journal, size, rehashed, broken int) []byte {
	c := &sample.Journal{Shop: j.Shop, Records: slices.Clone(j.Records[:size])}
	if rehashed > 0 {
		c.Records[rehashed-1].Kind = "FORGED"
	}
	c.Rehash()
	if broken > 0 {
		c.Records[broken-1].Kind = "BROKEN"
	}
	return c.Download()
}

func TestParts(t *testing.T) {
	j := notes(40, 10, 20, 30)
	for _, c := range []struct {
		size, rehashed, broken int
		want                   string
	}{
		{30, 0, 0, "[{covered 1 30}]"},
		{40, 0, 0, "[{covered 1 30} {tail 31 40}]"},
		{25, 0, 0, "[{covered 1 20} {unproved 21 25} {missing 26 30}]"},
		{0, 0, 0, "[{missing 1 30}]"},
		{40, 15, 0, "[{covered 1 10} {damaged 11 20} {unproved 21 30} {tail 31 40}]"},
		{40, 0, 15, "[{covered 1 10} {unproved 11 14} {damaged 15 15} {unproved 16 30} {tail 31 40}]"},
		{40, 0, 35, "[{covered 1 30} {tail 31 34} {damaged 35 35} {tail 36 40}]"},
		{40, 5, 25, "[{damaged 1 10} {unproved 11 24} {damaged 25 25} {unproved 26 30} {tail 31 40}]"},
	} {
		if got := fmt.Sprint(audited(spoiled(j, c.size, c.rehashed, c.broken), j.Verifier()).Report.Journal.Parts); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestPartsSpanTheJournalAndCoverNoChangedEntry(t *testing.T) {
	j := notes(40, 1, 10, 11, 30)
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(0, 40).Draw(t, "size")
		rehashed, broken := rapid.IntRange(0, size).Draw(t, "rehashed"), rapid.IntRange(0, size).Draw(t, "broken")
		var end uint64
		for _, part := range audited(spoiled(j, size, rehashed, broken), j.Verifier()).Report.Journal.Parts {
			holds := func(entry int) bool { return part.From <= uint64(entry) && uint64(entry) <= part.To }
			if part.From != end+1 || part.To < part.From || part.State == "covered" && (holds(rehashed) || holds(broken)) {
				t.Fatalf("after entry %d comes %v", end, part)
			}
			end = part.To
		}
		if end != uint64(max(size, 30)) {
			t.Fatalf("the parts end at %d", end)
		}
	})
}

func TestEveryKindOfFileIsReadHoweverItWasSaved(t *testing.T) {
	j := sample.New(1, 20, 1)
	journal, err := j.Verifier().Open(t.Context(), j)
	if err != nil {
		t.Fatal(err)
	}
	ids, _ := decision.Find(t.Context(), journal, "INV-00001")
	p, err := decision.Prove(t.Context(), journal, ids[0])
	if err != nil {
		t.Fatal(err)
	}
	var entry, whole bytes.Buffer
	_, _ = p.Proofs[0].WriteTo(&entry)
	_, _ = p.WriteTo(&whole)
	for way, resave := range sample.Resaves {
		if e := read(resave(j.Download())); e.err != nil || e.file.Size() != j.Size() || e.file.Broken() != nil {
			t.Errorf("a journal, %s: %v", way, e.err)
		}
		if e := read(resave(entry.Bytes())); e.err != nil || !cmp.Equal(e.proof, evidence.Proof{Entry: &p.Proofs[0]}) {
			t.Errorf("an entry's proof, %s: %v", way, e.err)
		}
		if e := read(resave(whole.Bytes())); e.err != nil || !cmp.Equal(e.proof, evidence.Proof{Decision: &p}) {
			t.Errorf("a decision's proof, %s: %v", way, e.err)
		}
	}
	link, _ := p.Link("https://audit.example/")
	if e := read([]byte(link + "\r\n")); e.err != nil || !cmp.Equal(e.proof.Decision, &p) {
		t.Errorf("a saved link: %v", e.err)
	}
}

func TestSearch(t *testing.T) {
	j := sample.New(1, 200, 2)
	j.Anchors = j.Anchors[:1]
	c := audited(j.Download(), j.Verifier())
	count := c.Decisions(t.Context()).Journal.Decisions
	for query, want := range map[string]int{
		"": count.Verified + count.Waiting, "Verified": count.Verified, "unverified": count.Waiting,
		" töchter  inv-00004": 1, "töchter inv-00001": 0, ".*": 0,
	} {
		if found, err := c.Search(t.Context(), query, 0, 3); err != nil || found.Total != want || len(found.Rows) != min(want, 3) {
			t.Errorf("%q finds %d in %d rows, want %d: %v", query, found.Total, len(found.Rows), want, err)
		}
	}
	if found, _ := c.Search(t.Context(), "", 2, 1); found.Rows[0].Invoice != "INV-00003" || found.Rows[0].Number != 3 || count.Waiting == 0 {
		t.Errorf("the third row is %+v, and %+v", found.Rows, count)
	}
}

func TestAnOpenedDecisionHasItsRowsVerdict(t *testing.T) {
	j := sample.New(1, 20, 1)
	session, _ := j.Records[slices.IndexFunc(j.Records, func(e chain.Entry) bool { return e.Kind == "SESSION" })].SessionID()
	for _, want := range []proof.Verdict{proof.Verified, proof.Malformed} {
		d, err := audited(j.Download(), j.Verifier()).Decision(t.Context(), 1)
		if err != nil || d.Report.Verdict.Name != want || (d.Report.Story != nil) != (want == proof.Verified) {
			t.Fatalf("got %+v, %v; want %v", d.Report.Verdict, err, want)
		}
		// A second SESSION, which a look-up by its id does not find.
		j.Records = append(j.Records, chain.Entry{Kind: "SESSION", Body: `{"id":"other","id":"` + session + `"}`})
		j.Rehash()
		j.Anchor(j.Size())
	}
}

func TestAComparisonListsSoManyChanges(t *testing.T) {
	old := notes(2*maxChanges + 4)
	for _, changes := range []int{maxChanges, maxChanges + 1} {
		edited := &sample.Journal{Shop: old.Shop, Records: slices.Clone(old.Records)}
		for i := range changes {
			edited.Records[2*i].At = "later"
		}
		edited.Rehash()
		got := (&Check{evidence: read(edited.Download())}).Compare(t.Context(), bytes.NewReader(old.Download()))
		if got.Verdict.Name != proof.Mismatch || len(got.Changes) != maxChanges || int(got.Omitted) != changes-maxChanges {
			t.Errorf("of %d changes, %d are listed and %d omitted: %+v", changes, len(got.Changes), got.Omitted, got.Verdict)
		}
	}
}

func TestAProofTooLongForALinkIsStillAFile(t *testing.T) {
	for size, linked := range map[int]bool{maxLink * 9 / 10: true, maxLink * 11 / 10: false} {
		noise := make([]byte, size*3/4)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		p := &decision.Proof{Proofs: []proof.Proof{{Entry: chain.Entry{Body: base64.StdEncoding.EncodeToString(noise)}}}}
		shared, err := (&Decision{Report: Report{Verdict: judge(nil, "")}, proof: p}).Share("https://audit.example/")
		if err != nil || (shared.Link != "") != linked || !strings.Contains(shared.File, p.Proofs[0].Entry.Body) {
			t.Errorf("%d bytes give a link of %d and a file of %d: %v", size, len(shared.Link), len(shared.File), err)
		}
	}
}

func FuzzParseNode(f *testing.F) {
	for _, seed := range []string{"https://node.example/v2", "http://127.0.0.1:1", "/rpc", "//node.example", "http://node.example", "http://localhost.example", "ws://127.0.0.1", "https:", `/\node.example`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := dial(Trust{Page: "https://audit.example/", Site: Site{Nodes: []string{text}}}, nil)
		if err != nil {
			if proof.Classify(err).Code != "bad-node-url" {
				t.Fatal(err)
			}
			return
		}
		u := n.all[0].url
		if u.User != nil || u.Scheme != "https" && u.Hostname() != "127.0.0.1" && u.Hostname() != "localhost" || text[0] == '/' && u.Host != "audit.example" {
			t.Fatalf("%q would call %s", text, u)
		}
	})
}
