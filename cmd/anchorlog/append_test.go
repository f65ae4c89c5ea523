package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/proof"
)

const goodLine = `{"kind":"NOTE","body":1}` + "\n"

func TestAppendAnswersWithoutWaitingForMore(t *testing.T) {
	journal := storetest.New(t)
	in, feed := io.Pipe()
	defer feed.Close()
	answers, out := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() { ended <- appendLines(ctx, journal, in, out) }()

	reader := bufio.NewReader(answers)
	for i, text := range []string{goodLine + "\n", goodLine + goodLine[:9], goodLine[9:]} {
		fmt.Fprint(feed, text)
		answer, _ := reader.ReadString('\n')
		head, err := journal.Head(ctx)
		if err != nil || head.Size != uint64(i+1) || !strings.HasPrefix(answer, fmt.Sprintf(`{"number":%d,`, i+1)) {
			t.Fatalf("line %d: %q, with %d entries stored (%v)", i+1, answer, head.Size, err)
		}
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestAppendNamesTheCauseOfABadLine(t *testing.T) {
	padded := func(size int) string { return `{"kind":"K","body":1` + strings.Repeat(" ", size-21) + "}" }
	nested := func(depth int) string {
		return `{"kind":"K","body":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}"
	}
	for _, c := range [][2]string{
		{padded(maxLineSize), ""}, {padded(maxLineSize + 1), "too-large"}, {nested(256), ""}, {nested(257), "too-deep"},
		{"\uFEFF" + `{"kind":"K","body":[]}`, ""},
		{`{"kind":"K","body":"` + strings.Repeat("x", chain.MaxEntrySize) + `"}`, "too-large"},
		{`{"kind":"K"}`, "missing-field"}, {`{"body":1}`, "missing-field"}, {`[]`, "wrong-type"}, {`{"kind":"K","body":1} 2`, "not-json"},
		{`{"kind":"K","body":"` + "\xff" + `"}`, "not-json"}, {`{"kind":"K","body":{"a":1,"a":2}}`, "repeated-key"},
		{`{"kind":"K","body":1,"run":1.5}`, "wrong-type"}, {`{"kind":"K","body":1,"invoice":"\u0000","key":"k"}`, "wrong-type"},
		{`{"kind":"K","body":1,"at":"2026-11-02T08:00:00"}`, "wrong-type"}, {`{"kind":"K","body":1,"at":"0001-01-01T00:00:00Z"}`, "wrong-type"},
	} {
		var out bytes.Buffer
		err := appendLines(t.Context(), storetest.New(t), strings.NewReader(goodLine+c[0]+"\n"+goodLine), &out)
		fault, answers := proof.Classify(err), strings.Count(out.String(), "\n")
		if c[1] == "" && err == nil && answers == 3 {
			continue
		}
		if fault == nil || fault.Verdict != proof.Malformed || fault.Code != c[1] || !strings.HasPrefix(fault.Message, "line 2: ") || answers != 1 {
			t.Errorf("%.60s: %d answers and %+v, want %q", c[0], answers, fault, c[1])
		}
	}
}

func TestAppendAndExportOnPostgres(t *testing.T) {
	source := storetest.Postgres(t).Source
	flags := dbFlags{source: source, name: "erp"}
	if _, _, err := flags.open(t.Context()); proof.Classify(err).Code != "no-journal" {
		t.Fatal(err)
	}
	journal, closeDB, err := flags.create(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer closeDB()
	if err := appendLines(t.Context(), journal, strings.NewReader(strings.Repeat(goodLine, 5000)), io.Discard); err != nil {
		t.Fatal(err)
	}
	export := func(source string) (*bytes.Buffer, error) {
		cmd, out := newRootCommand(), new(bytes.Buffer)
		cmd.SetOut(out)
		cmd.SetArgs([]string{"export", "--db", source, "--journal-name", "erp", "--shop", chain.Address{1}.String()})
		return out, cmd.ExecuteContext(t.Context())
	}
	out, err := export(source)
	if err != nil {
		t.Fatal(err)
	}
	if file, err := chain.Read(t.Context(), out); err != nil || file.Broken() != nil || file.Size() != 5000 {
		t.Fatal(file, err)
	}
	_, err = export(source + "&user=no_such_role&password=hunter2")
	if fault := proof.Classify(err); fault.Code != "database-error" || strings.Contains(fault.Message, "hunter2") {
		t.Fatal(err)
	}
}

// The driver would take the rest of the password for the host or the database, which its errors quote.
func TestPostgresPasswordMustBeEscaped(t *testing.T) {
	for password, valid := range map[string]bool{"a/b": false, "a?b": false, "a#b": false, "a@b": false, "a%40b": true} {
		db, err := openPostgres("postgres://erp:" + password + "@127.0.0.1/erp")
		if err == nil {
			db.Close()
		}
		if (err == nil) != valid {
			t.Errorf("%s: %v", password, err)
		}
	}
}

// Whatever comes in, exactly the answered lines are stored, and a refusal blames the input.
func FuzzAppendLines(f *testing.F) {
	f.Add(goodLine + "\r\n" + `{"kind":"SESSION","body":{"id":"\ud83d\ude80"},"run":-1,"invoice":"","at":"2026-11-02T08:00:00.5-03:30"}`)
	f.Add("\xff\xfe{\x00")
	f.Add(goodLine + `{"kind":"K","body":1,"key":"k"}` + "\n{")
	f.Fuzz(func(t *testing.T, text string) {
		journal := storetest.New(t)
		var out bytes.Buffer
		if err := appendLines(t.Context(), journal, strings.NewReader(text), &out); err != nil && proof.VerdictOf(err) != proof.Malformed {
			t.Fatal(err)
		}
		answers := map[string]bool{}
		for line := range strings.Lines(out.String()) {
			answers[line] = true
		}
		snapshot, err := journal.Snapshot(t.Context())
		if err != nil || snapshot.Size() != uint64(len(answers)) {
			t.Fatalf("%d answers: %v", len(answers), err)
		}
		for r, err := range snapshot.Entries(t.Context(), chain.Query{}) {
			sum, _ := r.Sum(r.Previous)
			if err != nil || !answers[fmt.Sprintf(`{"number":%d,"hash":"%s"}`+"\n", r.Number, sum)] {
				t.Fatalf("entry %d was not answered: %v", r.Number, err)
			}
		}
	})
}
