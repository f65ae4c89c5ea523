package trail_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/internal/sample"
)

const head = `"thought_id":"a","account":"0xA","ticked_at":"2026-05-26T04:12:37.140+02:00"`

func events(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/events.json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func export(t testing.TB, m *memory) string {
	t.Helper()
	var out strings.Builder
	if _, err := trail.Export(context.Background(), &out, m); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func canonical(t testing.TB, text string) string {
	t.Helper()
	out, err := chain.Canonical(json.RawMessage(text))
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestThoughtLosesNothing(t *testing.T) {
	text := `{` + head + `,"evaluator_version":null,"emit":null,"new":{"n":123456789012345678901234567890},"propose":{"rate":0.10,"e":1E400,"s":"<&>"}}`
	var thought trail.Thought
	if err := json.Unmarshal([]byte(text), &thought); err != nil {
		t.Fatal(err)
	}
	if thought.ID != "a" || thought.TickedAt.UTC().Hour() != 2 || len(thought.Extra) != 2 {
		t.Errorf("read %+v", thought)
	}
	if got, want := holding(t, thought).Records[0].Body, canonical(t, text); got != want {
		t.Errorf("stored %s\nwant %s", got, want)
	}
	thought.TickedAt = minute(0)
	if out, _ := json.Marshal(thought); !strings.Contains(string(out), `"2026-05-26T04:00:00Z"`) {
		t.Errorf("a changed time was not written: %s", out)
	}
}

// Journals hold this form, so it may never change under this kind.
func TestStoredForm(t *testing.T) {
	m := new(memory)
	_, err := trail.Import(t.Context(), m, strings.NewReader(`{`+head+`,"x":1.50}`))
	wantResult(t, err, "verified")
	e := m.Records[0]
	if e.Kind != "TRAIL" || e.Run != nil || *e.Invoice != "trail:0xa:a" ||
		e.Body != `{"account":"0xA","thought_id":"a","ticked_at":"2026-05-26T04:12:37.140+02:00","x":1.50}` {
		t.Errorf("stored %+v under %s", e, *e.Invoice)
	}
}

func TestImportEvents(t *testing.T) {
	m := new(memory)
	counts, err := trail.Import(t.Context(), m, bytes.NewReader(events(t)))
	if err != nil || counts != (trail.Counts{Added: 6}) {
		t.Fatal(counts, err)
	}
	var got []string
	for _, r := range records(t, trail.Entries(t.Context(), m.anchored(t), trail.Query{})) {
		got = append(got, strings.Join(strings.Fields(strings.Join([]string{r.ID, string(r.Category), r.Rule, r.Tx[:min(4, len(r.Tx))]}, " ")), " "))
	}
	want := []string{"4 step", "7 no-op", "12 step", "13 executed 0xaa", "14 step", "19 rejected max_actions_per_day"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	var original []json.RawMessage
	if err := json.Unmarshal(events(t), &original); err != nil {
		t.Fatal(err)
	}
	slices.Reverse(original)
	whole, _ := json.Marshal(original)
	if got := export(t, m); canonical(t, got) != canonical(t, string(whole)) || !strings.Contains(got, "0.0310") {
		t.Errorf("the export is not the import:\n%s", got)
	}
}

func TestImportReadsEverySpellingAndAddsNothingTwice(t *testing.T) {
	thoughts := ticks(5)
	thoughts[3].TickedAt = thoughts[2].TickedAt
	want := export(t, holding(t, thoughts...))
	lines := strings.ReplaceAll(strings.Trim(want, "[]\n"), ",\n", "\n")
	reversed := strings.Split(lines, "\n")
	slices.Reverse(reversed)
	files := map[string][]byte{
		"lines":        []byte(lines),
		"lines, CRLF":  sample.Resaves["Notepad"]([]byte(lines + "\n\n")),
		"newest first": []byte(strings.Join(reversed, "\n")),
		"repeated":     []byte(want + want),
	}
	for name, resave := range sample.Resaves {
		if name != "upper-case hex" { // that changes a record's content
			files[name] = resave([]byte(want))
		}
	}
	for name, file := range files {
		m := new(memory)
		for _, added := range []int{5, 0} {
			if counts, err := trail.Import(t.Context(), m, bytes.NewReader(file)); err != nil || counts.Added != added {
				t.Errorf("%s: %+v, %v; want %d added", name, counts, err, added)
			}
		}
		if got := export(t, m); got != want {
			t.Errorf("%s: exported\n%s", name, got)
		}
	}
}

func TestImportComparesAnEarlierCopyByValue(t *testing.T) {
	m := new(memory)
	for _, step := range []struct{ value, want string }{{"1.50", "verified"}, {"1.5", "verified"}, {"1.51", "mismatch record-changed"}} {
		_, err := trail.Import(t.Context(), m, strings.NewReader(`{`+head+`,"x":`+step.value+`}`))
		wantResult(t, err, step.want)
	}
	other := strings.Replace(head, "0xA", "0xB", 1)
	_, err := trail.Import(t.Context(), m, strings.NewReader(`{`+other+`,"x":1}{`+other+`,"x":2}`))
	wantResult(t, err, "mismatch record-changed")
	if m.Size() != 1 {
		t.Errorf("the journal has %d entries", m.Size())
	}
}

func TestTimesAndIDsAsOtherToolsWriteThem(t *testing.T) {
	for _, spelling := range []string{"2026-05-26 04:00:00+00:00", "2026-05-26T09:30:00.000+0530", "2026-05-26 06:00:00+02"} {
		m := new(memory)
		_, err := trail.Import(t.Context(), m, strings.NewReader(`{"id":12.0,"user":"u","event_type":"x","ts":"`+spelling+`"}`))
		wantResult(t, err, "verified")
		if r := records(t, trail.Entries(t.Context(), m.anchored(t), trail.Query{}))[0]; !r.Time.Equal(minute(0)) || r.ID != "12" {
			t.Errorf("%s: read %+v", spelling, r)
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestImportRefusesBadExportsWhole(t *testing.T) {
	good := `{` + head + `}`
	for text, cause := range map[string]string{
		"":                                       "empty",
		"[" + good:                               "cut short",
		"[" + good + ",":                         "cut short",
		good + "\n" + good[:30]:                  "record 2",
		good + "\n]":                             "not valid JSON",
		"[" + good + ",7]":                       "not a JSON object",
		"[[" + good + "]]":                       "not a JSON object",
		`{"entries":[]}`:                         "neither a thought_id nor an event_type",
		`{` + head + `,"account":"0xB"}`:         "repeated",
		`{"thought_id":"a","account":"0xA"}`:     "no ticked_at",
		`{"event_type":"x","id":1}`:              "no user",
		strings.Replace(good, "+02:00", "", 1):   "not a time with an offset",
		`{` + head + `,"x":"\ud800"}`:            "surrogate",
		`{` + head + `,"x":` + nested(256) + `}`: "256",
		strings.Replace(good, `"a"`, `"`+strings.Repeat("a", 513)+`"`, 1): "over 512 bytes",
		good + `{` + head + `,"x":"` + strings.Repeat(`\"`, 5<<20) + `"}`: "16 MiB",
	} {
		m := new(memory)
		_, err := trail.Import(t.Context(), m, strings.NewReader(text))
		wantResult(t, err, "malformed bad-trail-record")
		if !strings.Contains(err.Error(), cause) || m.Size() != 0 {
			t.Errorf("%.100s: %v, with %d entries; want %q", text, err, m.Size(), cause)
		}
	}
}

func TestImportJustUnderTheLimits(t *testing.T) {
	for _, text := range []string{
		`{` + head + `,"x":` + nested(255) + `}`,
		`{` + strings.Replace(head, `"a"`, `"`+strings.Repeat("a", 512)+`"`, 1) + `}`,
		`{` + head + `,"x":"` + strings.Repeat("x", chain.MaxEntrySize-1000) + `"}`,
	} {
		m := new(memory)
		_, err := trail.Import(t.Context(), m, strings.NewReader(text))
		wantResult(t, err, "verified")
		if got := records(t, trail.Entries(t.Context(), m.anchored(t), trail.Query{})); len(got) != 1 {
			t.Errorf("read back %d records", len(got))
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestImportStops(t *testing.T) {
	_, err := trail.Import(t.Context(), new(memory), io.MultiReader(strings.NewReader(`[{"x":"`), endless('x')))
	wantResult(t, err, "malformed bad-trail-record")
	_, err = trail.Import(t.Context(), new(memory), endless(' '))
	wantResult(t, err, "malformed bad-trail-record")

	broken := errors.New("disk fault")
	_, err = trail.Import(t.Context(), new(memory), io.MultiReader(strings.NewReader(`{`+head+`}`), iotest.ErrReader(broken)))
	wantResult(t, err, "unverified unclassified")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = trail.Import(ctx, new(memory), endless(' '))
	wantResult(t, err, "unverified cancelled")
}

// weighing is a journal that keeps nothing, and notes the most memory that was in use at a write.
type weighing struct {
	memory
	most uint64
}

func (w *weighing) Write(ctx context.Context, key string, build func(chain.Batch) error) ([]chain.Record, error) {
	w.most = max(w.most, heapInUse())
	return new(memory).Write(ctx, key, build)
}

func heapInUse() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestImportDoesNotHoldTheExportInMemory(t *testing.T) {
	filler := strings.Repeat("x", 256<<10)
	var parts []io.Reader
	for i := range 160 { // 40 MiB
		start := fmt.Sprintf(`{"thought_id":"%d","account":"a","ticked_at":"2026-05-26T04:12:37Z","x":"`, i)
		parts = append(parts, strings.NewReader(start), strings.NewReader(filler), strings.NewReader(`"}`))
	}
	journal, before := new(weighing), heapInUse()
	counts, err := trail.Import(t.Context(), journal, io.MultiReader(parts...))
	if err != nil || counts.Added != 160 || journal.most > before+20<<20 {
		t.Errorf("%+v, %v, with the heap going from %d to %d bytes", counts, err, before, journal.most)
	}
}

func TestImportRefusesAKeyThatNoStoreTakes(t *testing.T) {
	account := strings.Repeat("a", 500)
	for id, want := range map[string]int{account: 2, account + "a": 0, `a\u0000`: 0} {
		file := fmt.Sprintf(`{%s}{"thought_id":"%s","account":"%s","ticked_at":"2026-05-26T04:12:37Z"}`, head, id, account)
		m := new(memory)
		_, err := trail.Import(t.Context(), m, strings.NewReader(file))
		if m.Size() != uint64(want) {
			t.Errorf("an id of %d bytes: %d added, want %d: %v", len(id), m.Size(), want, err)
		} else if want == 0 {
			wantResult(t, err, "malformed bad-trail-record")
		}
	}
}

func TestAppendIsAllOrNothing(t *testing.T) {
	m := new(memory)
	wantResult(t, trail.Append(t.Context(), m, ticks(1)[0], trail.Thought{ID: "b", Account: "0xA"}), "malformed bad-trail-record")
	if m.Size() != 0 {
		t.Error("a part was written")
	}
}

// Whatever is imported can be listed and checked, and its export is the same trail.
func FuzzImport(f *testing.F) {
	f.Add(events(f))
	f.Add([]byte(export(f, holding(f, append(ticks(3), update(4, "0x1", "0x2"), chatPlan(5, "rejected"))...))))
	f.Fuzz(func(t *testing.T, data []byte) {
		m := new(memory)
		counts, err := trail.Import(t.Context(), m, bytes.NewReader(data))
		if uint64(counts.Added) != m.Size() || err != nil && m.Size() > 0 {
			t.Fatalf("%+v and %v, with %d entries", counts, err, m.Size())
		}
		if m.Size() == 0 {
			return
		}
		out := export(t, m)
		if again, err := trail.Import(t.Context(), m, strings.NewReader(out)); err != nil || again != (trail.Counts{Skipped: counts.Added}) {
			t.Fatalf("its own export gave %+v, %v", again, err)
		}
		journal := m.anchored(t)
		records(t, trail.Entries(t.Context(), journal, trail.Query{Position: "pos-1"}))
		report, _ := trail.CheckPolicies(t.Context(), journal, "")
		if total := report.Verified + report.Mismatched + report.Unverified + report.Skipped; total != counts.Added {
			t.Fatalf("%+v does not add up to %d", report, counts.Added)
		}
		if _, err := trail.Replay(t.Context(), journal, trail.Query{}, nil); err == nil {
			t.Fatal("verified with no evaluator")
		}
	})
}
