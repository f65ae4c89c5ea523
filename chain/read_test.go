package chain_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/internal/sample"
	"github.com/anchorlog/anchorlog/merkle"
)

func collect(ctx context.Context, j chain.Journal, q chain.Query) (records []chain.Record, err error) {
	for record, err := range j.Entries(ctx, q) {
		if err != nil {
			return records, err
		}
		records = append(records, record)
	}
	return records, nil
}

func causeOf(err error) string {
	if fault, ok := errors.AsType[*chain.FormatError](err); ok {
		return fault.Cause
	}
	return fmt.Sprint(err)
}

func awkwardJournal() *sample.Journal {
	j := sample.New(1, 120, 3)
	j.Add(chain.Draft{Kind: "ODD\n", Run: new(int64(-7)), Invoice: new("a/\"b\"\t\x01\u2028🚀"), Body: `}, {"kind": 1}`})
	j.Add(chain.Draft{Kind: "MARKS", Body: strings.Repeat("\uFEFF", 25_000)})
	j.Add(chain.Draft{Kind: "SESSION", Body: map[string]any{"early": strings.Repeat("a,", 400), "id": "late"}})
	return j
}

func TestEveryResaveReadsAlike(t *testing.T) {
	j := awkwardJournal()
	want, _ := collect(t.Context(), j, chain.Query{})
	for name, resave := range sample.Resaves {
		data := resave(j.Download())
		for _, size := range []int{7, 3000, 1 << 20} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				chain.SetChunkSize(t, size)
				file, err := chain.Read(t.Context(), bytes.NewReader(data))
				if err != nil || file.Broken() != nil || file.Shop() != j.Shop {
					t.Fatal(err, file)
				}
				got, err := collect(t.Context(), file, chain.Query{})
				if diff := cmp.Diff(want, got); err != nil || diff != "" {
					t.Fatal(err, diff)
				}
			})
		}
	}
}

func TestQueriesAndSubtrees(t *testing.T) {
	chain.SetChunkSize(t, 5000)
	j := awkwardJournal()
	session, _ := j.Records[slices.IndexFunc(j.Records, func(e chain.Entry) bool { return e.Kind == "SESSION" })].SessionID()
	read, _ := chain.Read(t.Context(), bytes.NewReader(j.Download()))
	opened, _ := chain.Open(t.Context(), bytes.NewReader(j.Download()))
	for _, file := range []*chain.File{read, opened} {
		for _, q := range []chain.Query{
			{From: 17, To: 17}, {From: 100}, {To: 3}, {Kind: "PAYMENT", From: 30}, {Invoice: new("INV-00002")},
			{Kind: "RUN", Run: new(int64(3))}, {Run: new(int64(-7))}, {Session: &session}, {Session: new("late")}, {Kind: "ODD\n"},
		} {
			want, _ := collect(t.Context(), j, q)
			got, err := collect(t.Context(), file, q)
			if diff := cmp.Diff(want, got); err != nil || diff != "" || len(want) == 0 {
				t.Errorf("%+v: %v, %d records, %s", q, err, len(want), diff)
			}
		}
		for level := range 9 {
			for index := range j.Size()>>level + 1 {
				want, wantErr := j.Tree(t.Context())(level, index)
				if got, err := file.Tree(t.Context())(level, index); got != want || errors.Is(err, merkle.ErrRange) != (wantErr != nil) {
					t.Fatalf("subtree %d, %d: %v", level, index, err)
				}
			}
		}
	}
}

func TestFirstBrokenLinkIsNamed(t *testing.T) {
	chain.SetChunkSize(t, 2000)
	for number := 1; number <= 40; number++ {
		j := sample.New(2, 40, 1)
		j.Records[number-1].At += "x"
		j.Records[len(j.Records)-1].Body += " "
		file, err := chain.Read(t.Context(), bytes.NewReader(j.Download()))
		if link, ok := errors.AsType[*chain.LinkError](file.Broken()); err != nil || !ok || link.Number != uint64(number) {
			t.Fatalf("entry %d: %v, %v", number, err, file.Broken())
		}
	}
}

const (
	shopMember = `"shop":"0x00000000000000000000000000000000000000aa"`
	goodEntry  = `{"kind":"K","run":1,"invoice":null,"at":"t","body":"{}","hash":"0000000000000000000000000000000000000000000000000000000000000000"}`
)

func journalOf(entries ...string) string {
	return "{" + shopMember + `,"entries":[` + strings.Join(entries, ",") + "]}"
}

func withEntry(old, replacement string) string {
	return journalOf(goodEntry, strings.Replace(goodEntry, old, replacement, 1), goodEntry)
}

var malformed = []struct {
	text, cause string
	entry       uint64
}{
	{"", "not-json", 0},
	{"<html>", "not-json", 0},
	{"[]", "wrong-type", 0},
	{"{}", "missing-field", 0},
	{`{"entries":[]}`, "missing-field", 0},
	{"{" + shopMember + "}", "missing-field", 0},
	{"{" + shopMember + `,"entries":null}`, "wrong-type", 0},
	{"{" + shopMember + `,"entries":[],}`, "not-json", 0},
	{"{" + shopMember + `,"entries":[],"\u0065ntries":[]}`, "repeated-key", 0},
	{"{" + shopMember + `,"x":1,"x":1,"entries":[]}`, "repeated-key", 0},
	{"{" + shopMember + `,"decisions":[{"a":01}],"entries":[]}`, "not-json", 0},
	{`{"shop":"0xaa","entries":[]}`, "wrong-type", 0},
	{`{"shop":null,"entries":[]}`, "wrong-type", 0},
	{journalOf() + journalOf(), "not-json", 0},
	{journalOf(goodEntry, ""), "not-json", 2},
	{journalOf(goodEntry, "null"), "wrong-type", 2},
	{journalOf(goodEntry, "12"), "wrong-type", 2},
	{journalOf(goodEntry + goodEntry), "not-json", 1},
	{strings.TrimSuffix(journalOf(goodEntry, goodEntry), "}]}"), "not-json", 2},
	{withEntry(`"at":"t"`, `"at":"t","at":"t"`), "repeated-key", 2},
	{withEntry(`"at":"t"`, `"kind":"K"`), "repeated-key", 2},
	{withEntry(`"at":"t"`, `"x":1,"at":"t","\u0078":2`), "repeated-key", 2},
	{withEntry(`"at":"t",`, ``), "missing-field", 2},
	{withEntry(`"invoice":null,`, ``), "missing-field", 2},
	{withEntry(`"hash"`, `"HASH"`), "missing-field", 2},
	{withEntry(`"t"`, `null`), "wrong-type", 2},
	{withEntry(`"{}"`, `{}`), "wrong-type", 2},
	{withEntry(`:1`, `:"1"`), "wrong-type", 2},
	{withEntry(`:1`, `:1.0`), "wrong-type", 2},
	{withEntry(`:1`, `:true`), "wrong-type", 2},
	{withEntry(`:1`, `:9223372036854775808`), "wrong-type", 2},
	{withEntry(`"00`, `"0x`), "wrong-type", 2},
	{withEntry(`"t"`, `"\ud800"`), "not-json", 2},
	{withEntry(`"t"`, "\"\xff\""), "not-json", 2},
}

func TestMalformedFiles(t *testing.T) {
	for _, size := range []int{5, 1 << 20} {
		chain.SetChunkSize(t, size)
		for _, c := range malformed {
			_, err := chain.Read(t.Context(), strings.NewReader(c.text))
			if fault, ok := errors.AsType[*chain.FormatError](err); !ok || fault.Cause != c.cause || fault.Number != c.entry {
				t.Errorf("%s: %s (%v), want %s at entry %d", c.text, causeOf(err), err, c.cause, c.entry)
			}
		}
	}
}

// plainly reads a journal with the JSON library alone.
func plainly(data []byte) (entries []chain.Entry, ok bool) {
	data, _ = io.ReadAll(jsonfile.Text(bytes.NewReader(data)))
	if !jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true)) {
		return nil, false
	}
	dec := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowDuplicateNames(true))
	if open, _ := dec.ReadToken(); open.Kind() != '{' {
		return nil, false
	}
	members := map[string]jsontext.Value{}
	for dec.PeekKind() != '}' {
		token, _ := dec.ReadToken()
		key := token.String()
		value, _ := dec.ReadValue()
		if members[key] != nil {
			return nil, false
		}
		members[key] = value.Clone()
	}
	return entries, members["shop"].Kind() == '"' && json.Unmarshal(members["shop"], new(chain.Address)) == nil &&
		members["entries"].Kind() == '[' && json.Unmarshal(members["entries"], &entries) == nil
}

func FuzzRead(f *testing.F) {
	for _, c := range malformed {
		f.Add([]byte(c.text), uint8(20))
	}
	var small sample.Journal
	for i := range 4 {
		small.Add(chain.Draft{Kind: "SESSION", Invoice: new("é/"), Body: map[string]int{"id": i}})
	}
	for _, resave := range sample.Resaves {
		f.Add(resave(small.Download()), uint8(100))
	}
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		chain.SetChunkSize(t, 1+int(size))
		want, ok := plainly(data)
		file, err := chain.Open(t.Context(), bytes.NewReader(data))
		if _, refused := errors.AsType[*chain.FormatError](err); refused == ok || ok != (err == nil) {
			t.Fatalf("the library accepts it: %v; we say %v", ok, err)
		}
		if !ok {
			return
		}
		got, err := collect(t.Context(), file, chain.Query{})
		if err != nil || len(got) != len(want) {
			t.Fatalf("%d of %d entries: %v", len(got), len(want), err)
		}
		var broken error
		var previous merkle.Hash
		for i, entry := range want {
			if !cmp.Equal(got[i].Entry, entry) {
				t.Fatal(cmp.Diff(entry, got[i].Entry))
			}
			if sum, _ := entry.Sum(previous); sum != entry.Hash && broken == nil {
				broken = &chain.LinkError{Number: uint64(i + 1)}
			}
			previous = entry.Hash
		}
		if fmt.Sprint(file.Broken()) != fmt.Sprint(broken) {
			t.Fatalf("%v, want %v", file.Broken(), broken)
		}
	})
}

func TestEntryLimit(t *testing.T) {
	empty, _ := chain.Entry{Kind: "K", Run: new(int64(1)), At: "t"}.Text(merkle.Hash{})
	for over, want := range []string{"<nil>", "too-large"} {
		body := strings.Repeat("a", chain.MaxEntrySize-len(empty)+over)
		_, err := chain.Read(t.Context(), strings.NewReader(withEntry("{}", body)))
		_, sumErr := chain.Entry{Kind: "K", Run: new(int64(1)), At: "t", Body: body}.Sum(merkle.Hash{})
		if causeOf(err) != want || causeOf(sumErr) != want {
			t.Errorf("%d bytes over: %v; %v", over, err, sumErr)
		}
	}
}

// endless repeats its text without end.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestValueWithoutEndIsRefused(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4)) // each core may read 32 MiB ahead
	for _, start := range []string{`{"note":"`, `{"entries":[{"body":"`} {
		rest := &endless{text: strings.Repeat("a", 1<<16)}
		if _, err := chain.Read(t.Context(), io.MultiReader(strings.NewReader(start), rest)); causeOf(err) != "too-large" || rest.read > 256<<20 {
			t.Errorf("%s: %v after %d bytes", start, err, rest.read)
		}
	}
}

func TestReadFailureIsNotMalformed(t *testing.T) {
	chain.SetChunkSize(t, 4000)
	data := sample.New(1, 100, 1).Download()
	for _, cut := range []int{0, 100, len(data) / 2, len(data)} {
		// A download that breaks off reports this error, which a file that is cut short must not hide.
		_, err := chain.Read(t.Context(), io.MultiReader(bytes.NewReader(data[:cut]), iotest.ErrReader(io.ErrUnexpectedEOF)))
		if _, ok := errors.AsType[*chain.FormatError](err); ok || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %d bytes: %v", cut, err)
		}
	}
}

func TestChangeBetweenPassesIsCaught(t *testing.T) {
	for name, change := range map[string]func(data []byte){
		"text":    func(data []byte) { copy(data[bytes.LastIndex(data, []byte("PAY_NOW")):], "X") },
		"kind":    func(data []byte) { copy(data[bytes.LastIndex(data, []byte("MANIFEST")):], "X") },
		"garbage": func(data []byte) { clear(data[len(data)/2:]) },
	} {
		data := sample.New(1, 5, 1).Download()
		read, _ := chain.Read(t.Context(), bytes.NewReader(data))
		opened, _ := chain.Open(t.Context(), bytes.NewReader(data))
		change(data)
		for _, file := range []*chain.File{read, opened} {
			if _, err := collect(t.Context(), file, chain.Query{}); !errors.Is(err, chain.ErrChanged) {
				t.Errorf("%s: %v", name, err)
			}
			if _, err := collect(t.Context(), file, chain.Query{Kind: "MANIFEST"}); name == "kind" && !errors.Is(err, chain.ErrChanged) {
				t.Errorf("an entry slipped out of a query: %v", err)
			}
		}
	}
}

func TestEntriesOfAStreamOrAPartOfAFile(t *testing.T) {
	j := sample.New(1, 5, 1)
	stream, _ := chain.Read(t.Context(), iotest.OneByteReader(bytes.NewReader(j.Download())))
	if records, err := collect(t.Context(), stream, chain.Query{}); stream.Size() != j.Size() || err == nil || records != nil {
		t.Errorf("a stream gave %d records, %v", len(records), err)
	}
	part := bytes.NewReader(append([]byte("skip"), j.Download()...))
	_, _ = part.Seek(4, io.SeekStart)
	file, _ := chain.Read(t.Context(), part)
	if records, err := collect(t.Context(), file, chain.Query{}); err != nil || len(records) != len(j.Records) {
		t.Errorf("a part gave %d records, %v", len(records), err)
	}
}

func TestWriteIsEmbcosLayout(t *testing.T) {
	chain.SetChunkSize(t, 2000)
	for _, j := range []*sample.Journal{new(sample.Journal), awkwardJournal()} {
		data := j.Download()
		if want, err := jsontext.AppendFormat(nil, data, jsontext.WithIndent(" ")); err != nil || string(data) != string(want)+"\n" {
			t.Errorf("%v: %s", err, cmp.Diff(string(want), string(data)))
		}
	}
	j := awkwardJournal()
	j.Records[4].At = "changed"
	err := chain.Write(t.Context(), io.Discard, j.Shop, j, sample.Start)
	if link, ok := errors.AsType[*chain.LinkError](err); !ok || link.Number != 5 {
		t.Errorf("writing a broken chain: %v", err)
	}
}

func TestValueLimit(t *testing.T) {
	for over, want := range []string{"<nil>", "too-large"} {
		padded := goodEntry[:len(goodEntry)-1] + strings.Repeat(" ", 100<<20-len(goodEntry)+over) + "}"
		for _, around := range [][2]string{{`"entries":[`, `]}`}, {`"entries":[],"note":`, `}`}} {
			file := io.MultiReader(strings.NewReader("{"+shopMember+","+around[0]), strings.NewReader(padded), strings.NewReader(around[1]))
			if _, err := chain.Read(t.Context(), file); causeOf(err) != want {
				t.Errorf("%d bytes over, in %s: %v", over, around[0], err)
			}
		}
	}
}
