// Package conformance holds test cases for any program that checks embco's journals and proofs.
//
// Each case is one scenario: an input, what the chain holds, and the answer that docs/format.md requires. The cases
// are plain JSON, so a checker in another language can read them from the folder "cases", or be run over them with
// "anchorlog conformance". In Go, give each of [Cases] to the checker and its answer to [Case.Judge].
package conformance

//go:generate go run ./internal/generate

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

//go:embed cases
var embedded embed.FS

// FS returns the cases as files. Each is named after its case, with ".json" added.
func FS() fs.FS { return must(fs.Sub(embedded, "cases")) }

// Cases returns all the cases, in order of name.
func Cases() []Case {
	var cases []Case
	for _, name := range must(fs.Glob(FS(), "*/*.json")) {
		var c Case
		cases = append(cases, *must(&c, json.Unmarshal(must(fs.ReadFile(FS(), name)), &c)))
	}
	return cases
}

// must is for reading the embedded files, which the tests show cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A Case is one scenario and its right answer.
type Case struct {
	// Name is the task, a slash, and a name for the scenario.
	Name string `json:"name"`
	// Task says what to do with the input: "journal", "entry", "decision" and so on. docs/checkers.md lists them.
	Task string `json:"task"`
	// Scenario says what was done to make the input, and Matters what a wrong answer costs.
	Scenario string   `json:"scenario"`
	Matters  string   `json:"matters"`
	Expect   Answer   `json:"expect"`
	Question Question `json:"question"`
	// Input is the file to check, in parts. [Case.Bytes] joins them.
	Input []Part `json:"input"`
}

// A Question is what a checker may trust: what its user asks, and what the chain holds.
type Question struct {
	// Shop is the shop that the user expects.
	Shop chain.Address `json:"shop,omitzero"`
	// Anchors is all of that shop's, oldest first. It is nil if the node is down, and empty if there are none.
	Anchors []Anchor `json:"anchors,omitzero"`

	// Number, or Invoice and perhaps Session, say what to prove.
	Number  uint64 `json:"number,omitzero"`
	Invoice string `json:"invoice,omitzero"`
	Session string `json:"session,omitzero"`

	// The rest is for a witness: the text of its record, if it has one, and where and when the anchors were read.
	Record    *string       `json:"record,omitzero"`
	ChainID   uint64        `json:"chain_id,omitzero"`
	Contract  chain.Address `json:"contract,omitzero"`
	Block     uint64        `json:"block,omitzero"`
	BlockTime int64         `json:"block_time,omitzero"`
}

// An Anchor is what the contract's anchorAt returns.
type Anchor struct {
	merkle.Head
	// AnchoredAt is in seconds since 1970.
	AnchoredAt int64 `json:"anchored_at"`
}

// A Part is a piece of an input: text, or bytes that are not UTF-8.
type Part struct {
	Text   string `json:"text,omitzero"`
	Base64 []byte `json:"base64,omitzero"`
	// Repeat, if set, is how many times the piece occurs. It keeps the cases for size limits small.
	Repeat int `json:"repeat,omitzero"`
}

// An Answer is what a checker says of a case.
type Answer struct {
	// Verdict is "verified", "mismatch", "malformed" or "unverified".
	Verdict string `json:"verdict"`
	// Code names the cause, unless the verdict is verified.
	Code string `json:"code,omitzero"`
	// Output is the result of a task that makes something.
	Output string `json:"output,omitzero"`
}

// Bytes returns the input, which may be as large as 65 MiB.
func (c Case) Bytes() []byte {
	var data []byte
	for _, p := range c.Input {
		data = append(data, strings.Repeat(p.Text+string(p.Base64), max(p.Repeat, 1))...)
	}
	return data
}

// Judge returns nil if the answer is right, and otherwise says how it is wrong. A checker need not give codes, but one
// that it gives must be the right one.
func (c Case) Judge(got Answer) error {
	want := c.Expect
	switch {
	case got.Verdict != want.Verdict:
		return fmt.Errorf("answered %s, but the right answer is %s", got.brief(), want.brief())
	case got.Code != "" && got.Code != want.Code:
		return fmt.Errorf("gave the right verdict for the wrong cause: %s, not %s", got.brief(), want.brief())
	case got.Output != want.Output:
		at := 0
		for at < min(len(got.Output), len(want.Output)) && got.Output[at] == want.Output[at] {
			at++
		}
		from := max(at-20, 0)
		return fmt.Errorf("the output differs at byte %d: %.70q should be %.70q", at, got.Output[from:], want.Output[from:])
	}
	return nil
}

func (a Answer) brief() string {
	if a.Code == "" {
		return fmt.Sprintf("%.60s", a.Verdict)
	}
	return fmt.Sprintf("%.60s (%.60s)", a.Verdict, a.Code)
}
