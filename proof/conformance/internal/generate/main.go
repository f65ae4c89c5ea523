// Command generate writes the conformance cases into the folder "cases". The same source gives the same bytes.
//
// Each scenario states its own verdict and code. None is computed by a checker.
package main

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/proof/conformance"
)

func main() {
	if err := write("cases"); err != nil {
		log.Fatal(err)
	}
}

func write(folder string) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	for name, data := range generate() {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns the content of each file by its name.
func generate() map[string][]byte {
	files := map[string][]byte{}
	for task, scenarios := range map[string]func(*suite){
		"canonical": canonicalCases, "root": rootCases, "inclusion": inclusionCases,
		"journal": journalCases, "entry": entryCases, "decision": decisionCases, "link": linkCases,
		"prove-entry": proveEntryCases, "prove-decision": proveDecisionCases, "arc-proof": arcProofCases, "witness": witnessCases,
	} {
		scenarios(&suite{task: task, files: files})
	}
	return files
}

// A suite collects the cases of one task.
type suite struct {
	task  string
	files map[string][]byte
	// matters says why the cases that are added next matter.
	matters string
}

// add writes a case. The input is text, or a value to write as JSON.
func (s *suite) add(name, scenario string, q conformance.Question, input any, expect conformance.Answer) {
	text, ok := input.(string)
	if !ok {
		text = encode(input)
	}
	name = s.task + "/" + name
	if s.files[name+".json"] != nil {
		panic("two cases are named " + name)
	}
	var file bytes.Buffer
	if err := jsonfile.Write(&file, conformance.Case{
		Name: name, Task: s.task, Scenario: scenario, Matters: s.matters, Expect: expect, Question: q, Input: fold(text),
	}); err != nil {
		panic(err)
	}
	s.files[name+".json"] = file.Bytes()
}

var verified = conformance.Answer{Verdict: "verified"}

func gives(output string) conformance.Answer {
	return conformance.Answer{Verdict: "verified", Output: output}
}

func mismatch(code string) conformance.Answer {
	return conformance.Answer{Verdict: "mismatch", Code: code}
}

func malformed(code string) conformance.Answer {
	return conformance.Answer{Verdict: "malformed", Code: code}
}

func unverified(code string) conformance.Answer {
	return conformance.Answer{Verdict: "unverified", Code: code}
}

// fold writes the middle of a large input, which is filler, as one part that repeats.
func fold(text string) []conformance.Part {
	if len(text) < 100_000 {
		return []conformance.Part{part(text)}
	}
	const period = 52 // of zipped spaces in base64
	from := len(text) / 2
	for text[from-1] == text[from-1+period] {
		from--
	}
	filler, to := conformance.Part{Text: text[from : from+period]}, from
	for ; strings.HasPrefix(text[to:], filler.Text); to += period {
		filler.Repeat++
	}
	return []conformance.Part{part(text[:from]), filler, part(text[to:])}
}

func part(text string) conformance.Part {
	if utf8.ValidString(text) {
		return conformance.Part{Text: text}
	}
	return conformance.Part{Base64: []byte(text)}
}
