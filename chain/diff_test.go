package chain_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// lettered makes one entry for each letter, unlike the others in every field.
func lettered(letters string) []chain.Entry {
	entries := []chain.Entry{}
	for _, c := range letters {
		entries = append(entries, chain.Entry{Kind: string(c), At: "at " + string(c), Body: fmt.Sprintf(`{"n":"%c"}`, c)})
	}
	return entries
}

// redoHashes chains entries as a forger would, and fills in "$N" in a body with the hash of entry N.
func redoHashes(entries []chain.Entry) []chain.Entry {
	entries = slices.Clone(entries)
	var previous merkle.Hash
	for i := range entries {
		for n := i; n > 0 && strings.Contains(entries[i].Body, "$"); n-- {
			entries[i].Body = strings.ReplaceAll(entries[i].Body, fmt.Sprint("$", n), entries[n-1].Hash.String())
		}
		var err error
		if previous, err = entries[i].Sum(previous); err != nil {
			panic(err)
		}
		entries[i].Hash = previous
	}
	return entries
}

func copyOf(entries []chain.Entry) *chain.File {
	text, err := json.Marshal(map[string]any{"shop": chain.Address{1}, "entries": entries})
	if err != nil {
		panic(err)
	}
	file, err := chain.Open(context.Background(), bytes.NewReader(text))
	if err != nil {
		panic(err)
	}
	return file
}

func changesOf(t rapid.TB, oldCopy, newCopy chain.Journal) (changes []chain.Change) {
	for change, err := range chain.Diff(context.Background(), oldCopy, newCopy) {
		if err != nil {
			t.Fatal(err)
		}
		changes = append(changes, change)
	}
	return changes
}

func tellChanges(changes []chain.Change) string {
	var told []string
	for _, c := range changes {
		line := fmt.Sprintf("%s %s %d>%d x%d", c.Type, c.Entry.Kind, c.Old, c.New, c.Count)
		for _, f := range c.Fields {
			line += fmt.Sprintf(" %s:%s>%s", f.Path, f.Old, f.New)
		}
		told = append(told, line)
	}
	return strings.Join(told, "; ")
}

// anyJournal hides that a journal is a file, as a store's is not.
type anyJournal struct{ chain.Journal }

func TestDiffOrder(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"", "", ""},
		{"abc", "abc", ""},
		{"", "ab", "appended a 0>1 x2"},
		{"abc", "abcde", "appended d 0>4 x2"},
		{"abc", "", "removed a 1>0 x3"},
		{"abcde", "abc", "removed d 4>0 x2"},
		{"abcde", "ade", "removed b 2>0 x2"},
		{"abc", "xabc", "inserted x 0>1 x1"},
		{"abc", "axybcz", "inserted x 0>2 x2; appended z 0>6 x1"},
		{"abc", "abxy", "removed c 3>0 x1; appended x 0>3 x2"},
		{"abcdefg", "adefbcg", "moved b 2>5 x2"},
		{"abcdefg", "gabcdef", "moved g 7>1 x1"},
		{"abc", "abbc", "inserted b 0>3 x1"},
		{"xaxbxcx", "axbxcx", "removed x 1>0 x1"},
		{"xaxbxc", "axbxcx", "moved x 1>6 x1"},
	} {
		oldCopy, newCopy := copyOf(redoHashes(lettered(c.old))), copyOf(redoHashes(lettered(c.new)))
		if got := tellChanges(changesOf(t, oldCopy, newCopy)); got != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.old, c.new, got, c.want)
		}
		if got := tellChanges(changesOf(t, anyJournal{oldCopy}, newCopy)); got != c.want {
			t.Errorf("%s to %s, not as files: got %q, want %q", c.old, c.new, got, c.want)
		}
	}
}

func TestDiffFields(t *testing.T) {
	body := func(text string) func(*chain.Entry) { return func(e *chain.Entry) { e.Body = text } }
	const original = `{"a":"1","list":[1,2],"v":{"x/y":1}}`
	for _, c := range []struct {
		edit func(*chain.Entry)
		want string
	}{
		{body(`{"a":"9","list":[1,2],"v":{"x/y":1}}`), `/body/a:"1">"9"`},
		{body(`{"a":"1","list":[1,3],"v":{"x/y":1.0}}`), `/body/list/1:2>3 /body/v/x~1y:1>1.0`},
		{body(`{"b":null,"list":[1],"v":{"x/y":1}}`), `/body/a:"1"> /body/b:>null /body/list/1:2>`},
		{body(`{"a":"1","list":[0,1,2],"v":[]}`), `/body/list/0:>0 /body/v:{"x/y":1}>[]`},
		{body(`{"a":"1","list":[1, 2],"v":{"x/y":1}}`), `/body/list:[1,2]>[1, 2]`},
		{body(original + " "), fmt.Sprintf(`/body:%q>%q`, original, original+" ")},
		{body(`{"a":"1","a":"2"}`), fmt.Sprintf(`/body:%q>%q`, original, `{"a":"1","a":"2"}`)},
		{body(`no JSON`), fmt.Sprintf(`/body:%q>"no JSON"`, original)},
		{func(e *chain.Entry) { e.At = "later" }, `/at:"at b">"later"`},
		{func(e *chain.Entry) { e.Run, e.Invoice = new(int64(0)), new("") }, `/run:null>0 /invoice:null>""`},
		{func(e *chain.Entry) { e.At, e.Body = "later", strings.Replace(e.Body, `"1"`, `"2"`, 1) }, `/at:"at b">"later" /body/a:"1">"2"`},
	} {
		entries := lettered("abcd")
		entries[1].Body = original
		honest := redoHashes(entries)
		forged := slices.Clone(honest)
		c.edit(&forged[1])
		want := "changed b 2>2 x1 " + c.want
		if got := tellChanges(changesOf(t, copyOf(honest), copyOf(forged))); got != want {
			t.Errorf("with the old hashes: got %s, want %s", got, want)
		}
		if got := tellChanges(changesOf(t, copyOf(honest), copyOf(redoHashes(forged)))); got != want {
			t.Errorf("with new hashes: got %s, want %s", got, want)
		}
	}
}

func TestDiffShowsAValueWholePastItsLimits(t *testing.T) {
	deep := func(depth int) string { return strings.Repeat("[", depth) + "X" + strings.Repeat("]", depth) }
	wide := func(members int) string { return "[X" + strings.Repeat(",0", members-1) + "]" }
	for body, want := range map[string]string{
		deep(6): "/body/0/0/0/0/0/0 1", deep(7): "/body/0/0/0/0/0/0 [1]", wide(10_000): "/body/0 1", wide(10_001): `/body "[1,`,
	} {
		before, after := lettered("a"), lettered("a")
		before[0].Body, after[0].Body = strings.Replace(body, "X", "1", 1), strings.Replace(body, "X", "2", 1)
		field := changesOf(t, copyOf(redoHashes(before)), copyOf(redoHashes(after)))[0].Fields[0]
		if got := fmt.Sprintf("%s %.4s", field.Path, field.Old); got != want {
			t.Errorf("%.20s: got %s, want %s", body, got, want)
		}
	}
}

// Each field repeats the keys above it, so without these limits a small body would fill memory.
func TestDiffFieldsStayInProportion(t *testing.T) {
	list := func(members int) string { return "[X" + strings.Repeat(",X", members-1) + "]" }
	under := func(keyLength int) string { return `{"` + strings.Repeat("k", keyLength) + `":` + list(3) + "}" }
	for body, want := range map[string]int{
		under(1024 - len("/body/")): 3, under(1025 - len("/body/")): 1,
		"[" + list(5000) + "," + list(5000) + "]": 10_000, "[" + list(5000) + "," + list(5001) + "]": 1,
	} {
		before, after := lettered("a"), lettered("a")
		before[0].Body, after[0].Body = strings.ReplaceAll(body, "X", "1"), strings.ReplaceAll(body, "X", "2")
		if got := len(changesOf(t, copyOf(redoHashes(before)), copyOf(redoHashes(after)))[0].Fields); got != want {
			t.Errorf("%.20s, of %d bytes: %d fields, want %d", body, len(body), got, want)
		}
	}
}

func TestDiffSeesAChangedHash(t *testing.T) {
	honest := redoHashes(lettered("abc"))
	for i := range honest {
		damaged := slices.Clone(honest)
		damaged[i].Hash[0]++
		want := fmt.Sprintf(`changed %s %d>%[2]d x1 /hash:"%s">"%s"`, honest[i].Kind, i+1, honest[i].Hash, damaged[i].Hash)
		if got := tellChanges(changesOf(t, copyOf(honest), copyOf(damaged))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDiffSetsRedoneManifestsApart(t *testing.T) {
	entries := lettered("abcmn")
	entries[3].Body, entries[4].Body = `{"entries":["$1","$2","$3"]}`, `{"entries":["$2"]}`
	honest := redoHashes(entries)
	entries[1].Body, entries[4].Body = `{"n":"B"}`, `{"entries":["$3"]}`
	forged := redoHashes(entries)

	want := fmt.Sprintf(`changed b 2>2 x1 /body/n:"b">"B"; rehashed m 4>4 x1; changed n 5>5 x1 /body/entries/0:"%s">"%s"`,
		honest[1].Hash, forged[2].Hash)
	if got := tellChanges(changesOf(t, copyOf(honest), copyOf(forged))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The changes must account for everything: with them, the old copy gives the new one.
func TestDiffRebuildsTheNewCopy(t *testing.T) {
	digit := rapid.SampledFrom([]string{"0", "1", "2"})
	entry := rapid.Custom(func(t *rapid.T) chain.Entry {
		return chain.Entry{Kind: digit.Draw(t, "kind"), At: digit.Draw(t, "at"), Body: digit.Draw(t, "body")}
	})
	rapid.Check(t, func(t *rapid.T) {
		olds := rapid.SliceOfN(entry, 0, 20).Draw(t, "old")
		news := slices.Concat(olds[:rapid.IntRange(0, len(olds)).Draw(t, "shared")], rapid.SliceOfN(entry, 0, 20).Draw(t, "new"))

		rebuilt, taken := make([]*chain.Entry, len(news)), make([]bool, len(olds))
		onlyAppended := true
		for _, c := range changesOf(t, copyOf(redoHashes(olds)), copyOf(redoHashes(news))) {
			onlyAppended = onlyAppended && c.Type == "appended"
			for k := range c.Count {
				if c.Old > 0 {
					taken[c.Old-1+k] = true
				}
				switch c.Type {
				case "moved":
					rebuilt[c.New-1+k] = &olds[c.Old-1+k]
				case "inserted", "appended":
					rebuilt[c.New-1+k] = &news[c.New-1+k]
				case "changed":
					e := olds[c.Old-1]
					for _, f := range c.Fields {
						*map[string]*string{"/kind": &e.Kind, "/at": &e.At, "/body": &e.Body}[f.Path] = strings.Trim(f.New, `"`)
					}
					rebuilt[c.New-1] = &e
				}
			}
		}
		for i := range olds {
			if !taken[i] {
				rebuilt[slices.Index(rebuilt, nil)] = &olds[i]
			}
		}
		for j := range news {
			if diff := cmp.Diff(&news[j], rebuilt[j]); diff != "" {
				t.Fatalf("entry %d: %s", j+1, diff)
			}
		}
		if extends := len(olds) <= len(news) && slices.Equal(olds, news[:len(olds)]); onlyAppended != extends {
			t.Fatalf("only appended: %v, but the new copy extends the old: %v", onlyAppended, extends)
		}
	})
}

// However two bodies differ, the entry is reported as changed, with values that differ.
func FuzzDiffBodies(f *testing.F) {
	f.Add(`{"a":[1,{"b":"x"},3],"c":null}`, `{"a":[{"b":"y"},3],"\u0063":null}`)
	f.Add(`[[[[[[[[1]]]]]]]]`, `[[[[[[[[2]]]]]]]] `)
	f.Fuzz(func(t *testing.T, before, after string) {
		if before == after || !utf8.ValidString(before) || !utf8.ValidString(after) {
			t.Skip()
		}
		version := func(body string) *chain.File { return copyOf(redoHashes([]chain.Entry{{Kind: "k", Body: body}})) }
		changes := changesOf(t, version(before), version(after))
		if len(changes) != 1 || changes[0].Type != "changed" || len(changes[0].Fields) == 0 ||
			slices.ContainsFunc(changes[0].Fields, func(f chain.FieldChange) bool { return f.Old == f.New }) {
			t.Fatal(tellChanges(changes))
		}
	})
}

// cutJournal ends early, or fails, after two entries.
type cutJournal struct {
	chain.Journal
	err error
}

func (c cutJournal) Entries(ctx context.Context, q chain.Query) iter.Seq2[chain.Record, error] {
	return func(yield func(chain.Record, error) bool) {
		q.To = 2
		for record, err := range c.Journal.Entries(ctx, q) {
			if !yield(record, err) {
				return
			}
		}
		if c.err != nil {
			yield(chain.Record{}, c.err)
		}
	}
}

func TestDiffFailsLoudly(t *testing.T) {
	oldCopy, newCopy := copyOf(redoHashes(lettered("abcd"))), copyOf(redoHashes(lettered("xbyd")))
	lastError := func(ctx context.Context, newCopy chain.Journal, each func()) (last error) {
		for _, last = range chain.Diff(ctx, oldCopy, newCopy) {
			each()
		}
		return last
	}
	disk := errors.New("disk failed")
	if err := lastError(t.Context(), cutJournal{newCopy, disk}, func() {}); !errors.Is(err, disk) {
		t.Errorf("a failing journal: %v", err)
	}
	if err := lastError(t.Context(), cutJournal{newCopy, nil}, func() {}); err == nil {
		t.Error("a journal that ends early gave no error")
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := lastError(ctx, newCopy, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled after the first change: %v", err)
	}
	var yielded int
	for _, err := range chain.Diff(t.Context(), oldCopy, newCopy) {
		if yielded++; err == nil {
			break
		}
	}
	if yielded != 1 {
		t.Errorf("yielded %d times to a caller that stopped", yielded)
	}
}

func TestDiffOfChangesFarApart(t *testing.T) {
	entries := make([]chain.Entry, 6000)
	for i := range entries {
		entries[i] = chain.Entry{Kind: "k", At: fmt.Sprint(i), Body: "0"}
	}
	oldCopy := copyOf(redoHashes(entries))
	entries[99].Body, entries[2999].Body, entries[3000].Body = "1", "2", "3"
	got := tellChanges(changesOf(t, oldCopy, copyOf(redoHashes(slices.Delete(entries, 5900, 5901)))))
	if want := `changed k 100>100 x1 /body:"0">"1"; changed k 3000>3000 x1 /body:"0">"2"; changed k 3001>3001 x1 /body:"0">"3"; removed k 5901>0 x1`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func ExampleDiff() {
	payment := chain.Entry{Kind: "PAYMENT", At: "2026-10-22T08:32:15+00:00", Body: `{"amount":"120.50","status":"COMPLETE"}`}
	oldCopy := copyOf(redoHashes(append([]chain.Entry{payment}, lettered("ab")...)))
	payment.Body = `{"amount":"920.50","status":"COMPLETE"}`
	newCopy := copyOf(redoHashes(append([]chain.Entry{payment}, lettered("abc")...)))
	ctx := context.Background()

	for change, err := range chain.Diff(ctx, oldCopy, newCopy) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(change.Type, change.New, change.Fields)
	}
	// Output:
	// changed 1 [{/body/amount "120.50" "920.50"}]
	// appended 4 []
}
