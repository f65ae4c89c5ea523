package witness_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
	"go.uber.org/goleak"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/witness"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if flag.Lookup("test.fuzz").Value.String() != "" {
		os.Exit(m.Run()) // the fuzzer leaves its signal handler running
	}
	goleak.VerifyTestMain(m)
}

// A node is a source that stands at a block.
type node struct {
	proof.FixedSource
	block uint64
	time  time.Time
	down  bool
}

func (n node) Tip(ctx context.Context, shop chain.Address) (proof.Tip, error) {
	if n.down {
		return proof.Tip{}, errors.New("connection refused")
	}
	tip, err := n.FixedSource.Tip(ctx, shop)
	tip.Block, tip.Time = n.block, n.time
	return tip, err
}

// A scene is a witness of a journal that has four anchors.
type scene struct {
	t *testing.T
	witness.Witness
	*sample.Journal
}

func newScene(t *testing.T) *scene {
	s := &scene{t, witness.Witness{Path: filepath.Join(t.TempDir(), "record.json"), ChainID: 7, Contract: chain.Address{0xc0}}, sample.New(1, 80, 4)}
	if len(s.Anchors) != 4 {
		t.Fatalf("the sample has %d anchors", len(s.Anchors))
	}
	return s
}

// at is a node that shows the first count anchors at a block.
func (s *scene) at(block uint64, count int) node {
	return node{FixedSource: proof.FixedSource{s.Shop: slices.Clone(s.Anchors[:count])}, block: block}
}

func (s *scene) copy(size uint64) *chain.File {
	text, err := json.Marshal(map[string]any{"shop": s.Shop, "entries": s.Records[:size]})
	if err != nil {
		s.t.Fatal(err)
	}
	file, err := chain.Read(s.t.Context(), bytes.NewReader(text))
	if err != nil {
		s.t.Fatal(err)
	}
	return file
}

// run requires the outcome, such as "mismatch anchor-gone", and one letter of each anchor's two verdicts.
func (s *scene) run(n node, journal *chain.File, outcome, onChain, inCopy string) *witness.Report {
	s.t.Helper()
	report, err := s.Check(s.t.Context(), proof.NewVerifier(n, s.Shop), journal)
	got := [3]string{"verified"}
	if err != nil {
		got[0] = proof.VerdictOf(err).String() + " " + proof.Classify(err).Code
	}
	letters := map[proof.Verdict]string{proof.Verified: "=", proof.Mismatch: "!", proof.Unverified: "?"}
	for _, a := range report.Anchors {
		got[1], got[2] = got[1]+letters[a.Chain], got[2]+letters[a.Copy]
	}
	if want := [3]string{outcome, onChain, inCopy}; got != want {
		s.t.Fatalf("got %q, want %q (%v)", got, want, err)
	}
	return report
}

func (s *scene) read() string {
	data, err := os.ReadFile(s.Path)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func (s *scene) write(text string) {
	if err := os.WriteFile(s.Path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// untouched requires, when the test ends, that the record is as it is now.
func (s *scene) untouched() {
	before := s.read()
	s.t.Cleanup(func() {
		if after := s.read(); after != before {
			s.t.Errorf("the record was rewritten:\n%s", after)
		}
	})
}

func (s *scene) embcoRecord(firstSeen string) string {
	return fmt.Sprintf(`{"shop": "0x%X", "note": {"by": "é"}, "seen": [{"size": %d, "root": "%s", "first_seen": "%s", "checked": 1.50}]}`,
		s.Shop[:], s.Anchors[0].Size, s.Anchors[0].Root, firstSeen)
}

func TestKeepsTheFirstSighting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := newScene(t), time.Now()
		s.run(s.at(10, 2), nil, "verified", "==", "??")
		time.Sleep(time.Hour)
		s.run(s.at(20, 3), nil, "verified", "===", "???")
		time.Sleep(time.Hour)
		var got []string
		for _, a := range s.run(s.at(30, 4), s.copy(s.Size()), "verified", "====", "====").Anchors {
			got = append(got, fmt.Sprint(a.Number, a.FirstSeen.Sub(start), a.Block, a.New, a.Anchor == s.Anchors[a.Number-1]))
		}
		if want := []string{"1 0s 10 false true", "2 0s 10 false true", "3 1h0m0s 20 false true", "4 2h0m0s 30 true true"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		s.untouched()
		s.run(s.at(40, 4), nil, "verified", "====", "????")
	})
}

func TestAnchorBeyondTheCopyIsCheckedOnLaterRuns(t *testing.T) {
	s := newScene(t)
	s.run(s.at(10, 4), s.copy(1), "verified", "====", "????")
	s.run(s.at(10, 4), s.copy(s.Anchors[2].Size+1), "verified", "====", "===?")
	s.Records[s.Size()-1].Body += " "
	s.Rehash()
	s.run(s.at(11, 4), s.copy(s.Size()), "mismatch anchor-mismatch", "====", "===!")
}

func TestAlertsLastAsLongAsTheirCause(t *testing.T) {
	for _, c := range []struct {
		name, code, onChain string
		change              func([]proof.Anchor) []proof.Anchor
	}{
		{"root", "anchor-changed", "=!=", func(a []proof.Anchor) []proof.Anchor { a[1].Root[0]++; return a }},
		{"size", "anchor-changed", "==!", func(a []proof.Anchor) []proof.Anchor { a[2].Size++; return a }},
		{"time", "anchor-changed", "!==", func(a []proof.Anchor) []proof.Anchor { a[0].Time = a[0].Time.Add(-time.Second); return a }},
		{"one taken out", "anchor-changed", "=!!", func(a []proof.Anchor) []proof.Anchor { return slices.Delete(a, 1, 2) }},
		{"last gone", "anchor-gone", "==!", func(a []proof.Anchor) []proof.Anchor { return a[:2] }},
		{"all gone", "anchor-gone", "!!!", func([]proof.Anchor) []proof.Anchor { return nil }},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(t)
			s.run(s.at(10, 3), nil, "verified", "===", "???")
			s.untouched()
			changed := s.at(10, 4)
			changed.FixedSource[s.Shop] = c.change(changed.FixedSource[s.Shop])
			for range 2 {
				for _, a := range s.run(changed, s.copy(s.Size()), "mismatch "+c.code, c.onChain, "===").Anchors {
					if (a.Now != nil) != (a.Chain == proof.Mismatch && c.code == "anchor-changed") {
						t.Errorf("anchor %d: now %v", a.Number, a.Now)
					}
				}
			}
			s.run(s.at(11, 3), nil, "verified", "===", "???")
		})
	}
}

func TestBadCopyAlertsOnEveryRun(t *testing.T) {
	s := newScene(t)
	s.Records[s.Anchors[0].Size].Body += " "
	broken := s.copy(s.Size())
	s.Rehash()
	forged := s.copy(s.Size())
	s.run(node{down: true}, broken, "mismatch broken-chain", "", "")
	for range 2 {
		s.run(s.at(10, 2), forged, "mismatch anchor-mismatch", "==", "=!")
		s.run(s.at(10, 2), broken, "mismatch broken-chain", "==", "=!")
		s.run(node{down: true}, forged, "mismatch anchor-mismatch", "??", "=!")
	}
	s.Shop[0]++
	other := s.copy(1)
	s.Shop[0]--
	s.run(s.at(10, 2), other, "mismatch wrong-shop", "==", "??")
}

func TestNodeThatIsBehindRaisesNoAlert(t *testing.T) {
	s := newScene(t)
	s.run(s.at(10, 2), nil, "verified", "==", "??")
	s.run(s.at(20, 3), nil, "verified", "===", "???")
	s.untouched()
	s.run(s.at(19, 2), nil, "unverified node-behind", "==?", "???")
	s.run(s.at(9, 0), nil, "unverified node-behind", "???", "???")
	s.run(s.at(19, 1), nil, "mismatch anchor-gone", "=!?", "???")
	s.run(s.at(20, 2), nil, "mismatch anchor-gone", "==!", "???")
	s.run(s.at(19, 3), nil, "verified", "===", "???")
	s.run(node{down: true}, nil, "unverified source-failed", "???", "???")
}

func TestNoAnchorsMakesNoRecord(t *testing.T) {
	s := newScene(t)
	s.run(s.at(10, 0), s.copy(3), "unverified no-anchors", "", "")
	if _, err := os.Stat(s.Path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the record: %v", err)
	}
}

func TestEmbcoRecord(t *testing.T) {
	const firstSeen = "2026-11-03T10:00:00.250000+02:00"
	seen := time.Date(2026, 11, 3, 8, 0, 0, 250_000_000, time.UTC)
	for name, resave := range sample.Resaves {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			original := string(resave([]byte(s.embcoRecord(firstSeen))))
			s.write(original)
			empty := s.at(10, 0)
			empty.time = seen.Truncate(time.Second)
			s.run(empty, nil, "unverified node-behind", "?", "?")
			empty.time = empty.time.Add(time.Second)
			s.run(empty, nil, "mismatch anchor-gone", "!", "?")
			if s.read() != original {
				t.Fatal("the record was rewritten without being confirmed")
			}

			if first := s.run(s.at(10, 2), nil, "verified", "==", "??").Anchors[0]; !first.FirstSeen.Equal(seen) || first.Block != 0 || first.New {
				t.Errorf("the first sighting became %+v", first)
			}
			for _, kept := range []string{`"first_seen": "` + firstSeen, `"checked": 1.50`, `"by": "`, `"chain_id": 7`} {
				if !strings.Contains(s.read(), kept) {
					t.Errorf("the record lacks %s:\n%s", kept, s.read())
				}
			}
		})
	}
}

func TestRecordThatIsNotOursIsLeftAlone(t *testing.T) {
	good := newScene(t)
	good.run(good.at(10, 2), nil, "verified", "==", "??")
	text := good.read()
	edit := func(old, replacement string) string {
		if !strings.Contains(text, old) {
			t.Fatalf("the record has no %s", old)
		}
		return strings.Replace(text, old, replacement, 1)
	}
	for name, c := range map[string]struct{ record, code string }{
		"empty":          {"", "record-unreadable"},
		"cut short":      {text[:len(text)/2], "record-unreadable"},
		"null":           {"null", "record-unreadable"},
		"a journal":      {string(good.Download()), "record-unreadable"},
		"no shop":        {edit(`"shop"`, `"Shop"`), "record-unreadable"},
		"no root":        {edit(`"root"`, `"toor"`), "record-unreadable"},
		"no size":        {edit(`"size"`, `"ezis"`), "record-unreadable"},
		"no time":        {edit(`"first_seen"`, `"seen"`), "record-unreadable"},
		"bad time":       {edit(`"first_seen": "`, `"first_seen": "on `), "record-unreadable"},
		"repeated key":   {edit(`"seen"`, `"seen": [], "seen"`), "record-unreadable"},
		"sizes shrink":   {edit(`"size": `, `"size": 99`), "record-unreadable"},
		"later version":  {edit(`"version": 1`, `"version": 2`), "record-unreadable"},
		"other shop":     {edit(good.Shop.String(), chain.Address{1}.String()), "record-other-shop"},
		"other chain":    {edit(`"chain_id": 7`, `"chain_id": 8`), "record-other-chain"},
		"other contract": {edit(`"0xc000`, `"0xc100`), "record-other-contract"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.write(c.record)
			s.untouched()
			s.run(s.at(20, 4), nil, "malformed "+c.code, "", "")
		})
	}
}

func TestRecordSizeLimit(t *testing.T) {
	defer func(limit int64) { *witness.MaxRecordSize = limit }(*witness.MaxRecordSize)
	s := newScene(t)
	s.run(s.at(10, 1), nil, "verified", "=", "?")
	s.untouched()
	*witness.MaxRecordSize = int64(len(s.read()))
	s.run(s.at(10, 1), nil, "verified", "=", "?")
	s.run(s.at(20, 2), nil, "unverified record-not-saved", "==", "??")
	*witness.MaxRecordSize--
	s.run(s.at(10, 1), nil, "malformed record-unreadable", "", "")
}

func TestUnusablePaths(t *testing.T) {
	s := newScene(t)
	s.write("{")
	if err := os.Truncate(s.Path, 512<<20+1); err != nil {
		t.Fatal(err)
	}
	s.run(s.at(10, 1), nil, "malformed record-unreadable", "", "")

	s.Path = filepath.Join(t.TempDir(), "folder")
	if err := os.Mkdir(s.Path, 0o700); err != nil {
		t.Fatal(err)
	}
	s.run(s.at(10, 1), nil, "malformed record-unreadable", "", "")

	s.Path = filepath.Join(s.Path, "missing", "record.json")
	s.run(s.at(10, 1), nil, "unverified record-not-saved", "", "")
	s.Records[0].Body += " "
	s.run(s.at(10, 1), s.copy(2), "mismatch broken-chain", "", "")
}

func TestWitnessMustKnowWhereItIs(t *testing.T) {
	for _, forget := range []func(*witness.Witness){
		func(w *witness.Witness) { w.Path = "" },
		func(w *witness.Witness) { w.ChainID = 0 },
		func(w *witness.Witness) { w.Contract = chain.Address{} },
	} {
		s := newScene(t)
		forget(&s.Witness)
		s.run(s.at(10, 1), nil, "malformed bad-witness", "", "")
	}
}

func TestSavingKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege there")
	}
	s := newScene(t)
	s.write(s.embcoRecord("2026-11-03 10:00:00Z"))
	target := s.Path
	s.Path = filepath.Join(t.TempDir(), "link.json")
	if err := os.Symlink(target, s.Path); err != nil {
		t.Fatal(err)
	}
	s.run(s.at(10, 2), nil, "verified", "==", "??")
	s.Path = target
	s.run(node{down: true}, nil, "unverified source-failed", "??", "??")
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the record's mode: %v, %v", info, err)
	}
	if left, _ := filepath.Glob(target + "*"); len(left) != 2 {
		t.Errorf("beside the record and its lock: %v", left)
	}
}

func TestConcurrentRunsRecordEachAnchorOnce(t *testing.T) {
	s := newScene(t)
	var wg sync.WaitGroup
	fresh := make(chan uint64, 100)
	for i := range 12 {
		n := s.at(uint64(10+i%4), 1+i%4)
		wg.Go(func() {
			report, err := s.Check(t.Context(), proof.NewVerifier(n, s.Shop), nil)
			if err != nil && proof.Classify(err).Code != "node-behind" {
				t.Error(err)
			}
			for _, a := range report.Anchors {
				if a.New {
					fresh <- a.Number
				}
			}
		})
	}
	wg.Wait()
	if len(fresh) != 4 {
		t.Errorf("4 anchors were recorded %d times", len(fresh))
	}
}

func TestWaitingForTheLockCanBeCancelled(t *testing.T) {
	s := newScene(t)
	held := flock.New(s.Path + ".lock")
	if err := held.Lock(); err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.Check(ctx, s.Verifier(), nil); !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, proof.Unverified) {
		t.Errorf("got %v", err)
	}
}

// storedAnchors are those in testdata/record-v1.json, and one more.
func storedAnchors() node {
	var anchors []proof.Anchor
	for i := range byte(4) {
		head := merkle.Head{Size: 10 * uint64(i+1), Root: merkle.LeafHash([]byte{i})}
		anchors = append(anchors, proof.Anchor{Head: head, Time: time.Date(1999, 12, 1+int(i), 0, 0, 0, 0, time.UTC)})
	}
	return node{FixedSource: proof.FixedSource{{0x5b}: anchors}, block: 300}
}

// The first release wrote testdata/record-v1.json. Never regenerate it: users hold such files.
func TestOpensTheRecordOfTheFirstRelease(t *testing.T) {
	stored, err := os.ReadFile("testdata/record-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	s := newScene(t)
	s.Shop = chain.Address{0x5b}
	s.write(string(stored))
	var got []string
	for _, a := range s.run(storedAnchors(), nil, "verified", "====", "????").Anchors[:3] {
		got = append(got, fmt.Sprint(a.FirstSeen.Format(time.RFC3339), " ", a.Block))
	}
	if want := []string{"1999-12-01T08:30:15Z 0", "2000-01-01T00:00:00Z 100", "2000-01-02T00:00:00Z 200"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever a record holds, it is either left as it is, or saved so that the next run reads the same sightings.
func FuzzRecord(f *testing.F) {
	stored, err := os.ReadFile("testdata/record-v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(stored)
	f.Add([]byte(`{"shop":"0x5b00000000000000000000000000000000000000","seen":[],"x":[{"seen":1}]}`))
	w := witness.Witness{Path: filepath.Join(f.TempDir(), "record.json"), ChainID: 7, Contract: chain.Address{0xc0}}
	v := proof.NewVerifier(storedAnchors(), chain.Address{0x5b})
	f.Fuzz(func(t *testing.T, record []byte) {
		s := scene{t: t, Witness: w}
		s.write(string(record))
		first, err := w.Check(t.Context(), v, nil)
		if err != nil {
			if s.read() != string(record) {
				t.Fatalf("rewritten after %v", err)
			}
			return
		}
		second, err := w.Check(t.Context(), v, nil)
		if err != nil || len(first.Anchors) != 4 || !slices.EqualFunc(first.Anchors, second.Anchors, func(a, b witness.Sighting) bool {
			return a.Anchor == b.Anchor && a.FirstSeen.Equal(b.FirstSeen) && a.Block == b.Block && !b.New
		}) {
			t.Fatalf("first %+v, then %+v, %v", first, second, err)
		}
	})
}
