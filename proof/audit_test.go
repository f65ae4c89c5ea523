package proof_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// journal has 30 entries, and anchors over the first 10, 20 and 27.
func journal() *sample.Journal {
	j := &sample.Journal{Shop: chain.Address{1}}
	for i := range 30 {
		j.Add(chain.Draft{Kind: "NOTE", Run: new(int64(i)), Invoice: new("é"), Body: map[string]int{"n": i + 1}})
	}
	j.Anchor(10)
	j.Anchor(20)
	j.Anchor(27)
	return j
}

// outcome gives an error's verdict, code and evidence, and checks that errors.Is agrees.
func outcome(err error) string {
	if err == nil {
		return "verified"
	}
	fault, ok := errors.AsType[*proof.Error](err)
	if !ok {
		return "untyped: " + err.Error()
	}
	for verdict := proof.Unverified; verdict <= proof.Malformed; verdict++ {
		if errors.Is(err, verdict) != (verdict == fault.Verdict) {
			return "errors.Is is wrong about " + verdict.String()
		}
	}
	return fmt.Sprintf("%s %s entries %d-%d anchor %d", fault.Verdict, fault.Code, fault.Entry, fault.LastEntry, fault.Anchor)
}

// faulty is a source that fails, or whose tip is a lie.
type faulty struct {
	proof.FixedSource
	err   error
	count uint64
}

func (f faulty) Tip(context.Context, chain.Address) (proof.Tip, error) {
	return proof.Tip{Count: f.count}, f.err
}

var down = faulty{err: errors.New("connection refused")}

func TestAuditVerdicts(t *testing.T) {
	type edit = func(j *sample.Journal)
	change := func(j *sample.Journal) { j.Records[14].Body = `{"n":0}` }
	remove := func(j *sample.Journal) { j.Records = slices.Delete(j.Records, 14, 15) }
	move := func(j *sample.Journal) { j.Records[3], j.Records[24] = j.Records[24], j.Records[3] }
	cut := func(j *sample.Journal) { j.Records = j.Records[:25] }
	rehash := (*sample.Journal).Rehash
	for name, c := range map[string]struct {
		edits   []edit
		source  proof.Source
		want    string
		covered uint64
	}{
		"newer entries are not anchored": {nil, nil, "verified", 27},
		"the tail is rewritten":          {[]edit{func(j *sample.Journal) { j.Records[28].Body = "{}" }, rehash}, nil, "verified", 27},
		"broken link":                    {[]edit{change}, nil, "mismatch broken-chain entries 15-0 anchor 0", 10},
		"broken link in the tail":        {[]edit{func(j *sample.Journal) { j.Records[28].Body = "{}" }}, nil, "mismatch broken-chain entries 29-0 anchor 0", 27},
		"changed, with fresh hashes":     {[]edit{change, rehash}, nil, "mismatch anchor-mismatch entries 11-20 anchor 2", 10},
		"removed, with fresh hashes":     {[]edit{remove, rehash}, nil, "mismatch anchor-mismatch entries 11-20 anchor 2", 10},
		"moved, with fresh hashes":       {[]edit{move, rehash}, nil, "mismatch anchor-mismatch entries 1-10 anchor 1", 0},
		"the rewrite is anchored too":    {[]edit{change, rehash, func(j *sample.Journal) { j.Anchor(30) }}, nil, "mismatch anchor-mismatch entries 11-20 anchor 2", 10},
		"changed and cut short":          {[]edit{change, cut, rehash}, nil, "mismatch anchor-mismatch entries 11-20 anchor 2", 10},
		"older copy":                     {[]edit{cut}, nil, "unverified older-copy entries 0-0 anchor 3", 20},
		"empty copy":                     {[]edit{func(j *sample.Journal) { j.Records = nil }}, nil, "unverified older-copy entries 0-0 anchor 1", 0},
		"no anchors":                     {nil, proof.FixedSource{}, "unverified no-anchors entries 0-0 anchor 0", 0},
		"another shop":                   {[]edit{func(j *sample.Journal) { j.Shop[0]++ }}, nil, "mismatch wrong-shop entries 0-0 anchor 0", 0},
		"node down":                      {nil, down, "unverified source-failed entries 0-0 anchor 0", 0},
		"broken, and node down":          {[]edit{change}, down, "mismatch broken-chain entries 15-0 anchor 0", 0},
		"a source's own bad JSON":        {nil, faulty{err: proof.Malformed.Errorf("not-json", "x")}, "unverified source-failed entries 0-0 anchor 0", 0},
		"2^60 anchors":                   {nil, faulty{count: 1 << 60}, "unverified too-many-anchors entries 0-0 anchor 0", 0},
		"one anchor too many":            {nil, faulty{count: 4_000_001}, "unverified too-many-anchors entries 0-0 anchor 0", 0},
		"the most anchors are asked for": {nil, faulty{count: 4_000_000}, "unverified source-failed entries 0-0 anchor 0", 0},
		"anchors that shrink":            {[]edit{func(j *sample.Journal) { j.Anchor(5) }}, nil, "unverified bad-anchors entries 0-0 anchor 0", 0},
		"an anchor of nothing":           {[]edit{func(j *sample.Journal) { j.Anchors = []proof.Anchor{{Head: new(merkle.Stream).Head()}} }}, nil, "unverified bad-anchors entries 0-0 anchor 0", 0},
	} {
		t.Run(name, func(t *testing.T) {
			j := journal()
			shop := j.Shop
			for _, edit := range c.edits {
				edit(j)
			}
			if c.source == nil {
				c.source = proof.FixedSource{shop: j.Anchors}
			}
			report, err := proof.NewVerifier(c.source, shop).Audit(t.Context(), bytes.NewReader(j.Download()))
			if outcome(err) != c.want || report.Covered != c.covered || (report.Journal != nil) != (err == nil) {
				t.Errorf("%s (%v), covering %d; want %s, covering %d", outcome(err), err, report.Covered, c.want, c.covered)
			}
		})
	}
}

func TestAuditOfMalformedFile(t *testing.T) {
	j := journal()
	file := strings.Replace(string(j.Download()), `"run": 4,`, `"run": 4, "run": 5,`, 1)
	if _, err := proof.NewVerifier(down, j.Shop).Audit(t.Context(), strings.NewReader(file)); outcome(err) != "malformed repeated-key entries 5-0 anchor 0" {
		t.Error(outcome(err))
	}
}

func numbers(entries iter.Seq2[proof.Entry, error]) (all []uint64, err error) {
	for entry, err := range entries {
		if err != nil {
			return all, err
		}
		all = append(all, entry.Record().Number, entry.Anchor().Number)
	}
	return all, nil
}

func TestOnlyCoveredEntriesAreGiven(t *testing.T) {
	j := journal()
	data := j.Download()
	report, _ := j.Verifier().Audit(t.Context(), bytes.NewReader(data))
	fromStore, _ := j.Verifier().Open(t.Context(), j)
	for _, verified := range []*proof.Journal{report.Journal, fromStore} {
		got, err := numbers(verified.Entries(t.Context(), chain.Query{From: 26, To: 99}))
		if !slices.Equal(got, []uint64{26, 3, 27, 3}) || err != nil {
			t.Errorf("%v, %v", got, err)
		}
	}

	copy(data[bytes.Index(data, []byte(`:15}`)):], ":51")
	if got, err := numbers(report.Journal.Entries(t.Context(), chain.Query{From: 14})); len(got) != 2 || outcome(err) != "unverified file-changed entries 0-0 anchor 0" {
		t.Errorf("a file changed after its audit: %v, %s", got, outcome(err))
	}
	j.Records[14].Body = "{}"
	if got, err := numbers(fromStore.Entries(t.Context(), chain.Query{From: 14})); len(got) != 2 || outcome(err) != "mismatch wrong-hash entries 15-0 anchor 0" {
		t.Errorf("a store with a changed row: %v, %s", got, outcome(err))
	}
	if got, _ := numbers(new(proof.Journal).Entries(t.Context(), chain.Query{})); got != nil {
		t.Error("a zero Journal has entries")
	}
}

// stalled is a source that never answers.
type stalled struct{ proof.FixedSource }

func (stalled) Tip(ctx context.Context, _ chain.Address) (proof.Tip, error) {
	<-ctx.Done()
	return proof.Tip{}, ctx.Err()
}

// unending is a list of entries without end. It cancels once it is well under way.
type unending struct {
	text   []byte
	read   int
	cancel func()
}

func (u *unending) Read(p []byte) (int, error) {
	n := copy(p, u.text[u.read%len(u.text):])
	if u.read += n; u.read > 2<<20 {
		u.cancel()
	}
	return n, nil
}

func TestCancellingStopsAnAuditAndLeaksNothing(t *testing.T) {
	before := runtime.NumGoroutine()
	ctx, cancel := context.WithCancel(t.Context())
	entry, _ := journal().Records[0].MarshalJSON()
	file := io.MultiReader(strings.NewReader(`{"entries":[`), &unending{text: append(entry, ','), cancel: cancel})
	if _, err := proof.NewVerifier(stalled{}, chain.Address{}).Audit(ctx, file); !errors.Is(err, context.Canceled) || !errors.Is(err, proof.Unverified) {
		t.Error(outcome(err))
	}
	if _, err := proof.NewVerifier(stalled{}, chain.Address{}).Audit(t.Context(), strings.NewReader("x")); !errors.Is(err, proof.Malformed) {
		t.Error(outcome(err))
	}
	for tries := 0; runtime.NumGoroutine() > before; tries++ {
		if time.Sleep(10 * time.Millisecond); tries == 500 {
			t.Fatal("goroutines are left")
		}
	}
}

func TestWorst(t *testing.T) {
	plain, mismatch, malformed := errors.New("x"), proof.Mismatch.Errorf("a", "a"), proof.Malformed.Errorf("b", "b")
	for want, err := range map[string]error{
		"verified": proof.Worst(nil, nil),
		"unverified unclassified entries 0-0 anchor 0": proof.Worst(nil, plain),
		"mismatch a entries 0-0 anchor 0":              proof.Worst(plain, fmt.Errorf("in a file: %w", mismatch), proof.Mismatch.Errorf("c", "c")),
		"malformed b entries 0-0 anchor 0":             proof.Worst(mismatch, malformed, plain),
		"mismatch e entries 0-0 anchor 0":              proof.Worst(errors.Join(proof.Unverified.Errorf("f", "f"), proof.Mismatch.Errorf("e", "e"))),
		"mismatch unclassified entries 0-0 anchor 0":   proof.Worst(proof.Classify(nil), fmt.Errorf("mine: %w", proof.Mismatch)),
		"unverified d entries 0-0 anchor 0":            proof.Verified.Errorf("d", "an error is never a pass"),
	} {
		if outcome(err) != want {
			t.Errorf("%s, want %s", outcome(err), want)
		}
	}
}

func TestVerdictText(t *testing.T) {
	for text, want := range map[string]proof.Verdict{
		"verified": proof.Verified, "mismatch": proof.Mismatch, "malformed": proof.Malformed, "unverified": proof.Unverified, "OK": proof.Unverified,
	} {
		got := proof.Verified
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (text == "OK") {
			t.Errorf("%s: %s, %v", text, got, err)
		}
	}
}
