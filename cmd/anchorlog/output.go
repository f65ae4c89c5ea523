package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// An output prints a command's report: as text, or with --json as one object.
type output struct {
	stdout, stderr io.Writer
	json, colour   bool
	// fields are added to the JSON object, beside the verdict.
	fields map[string]any
	// caveat follows a verified RESULT on its line.
	caveat string
	failed error // the first failure to write
}

func addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print one JSON object, with the verdict and its code")
}

func newOutput(cmd *cobra.Command) *output {
	asJSON, _ := cmd.Flags().GetBool("json")
	return &output{
		stdout: cmd.OutOrStdout(), stderr: cmd.ErrOrStderr(), json: asJSON, fields: map[string]any{},
		colour: isTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// styled is text that printf leaves as it is. It never holds text from a file.
type styled string

// printf writes to the text report, and does nothing with --json. Every argument but a styled one
// is made safe, so only the format can start a new line.
func (o *output) printf(format string, args ...any) {
	if !o.json && o.failed == nil {
		_, o.failed = fmt.Fprintf(o.stdout, format, safeArgs(args)...)
	}
}

func safeArgs(args []any) []any {
	safeArgs := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case styled, int, int64, uint64, uint8, uint32, float64:
			safeArgs[i] = arg
		default:
			safeArgs[i] = safe(fmt.Sprint(arg))
		}
	}
	return safeArgs
}

// safe escapes whatever could move the cursor, turn the text around or hide in it.
func safe(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// paint gives our own words the colour of a verdict.
func (o *output) paint(verdict proof.Verdict, words string) styled {
	if !o.colour {
		return styled(words)
	}
	colours := map[proof.Verdict]int{proof.Verified: 32, proof.Mismatch: 31, proof.Malformed: 35, proof.Unverified: 33}
	return styled(fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", colours[verdict], words))
}

// reported marks an error that finish has printed.
type reported struct{ error }

func (r reported) Unwrap() error { return r.error }

// finish ends the report with the verdict of err: the JSON object, or the RESULT line, which says
// success if err is nil. A command returns what finish does.
func (o *output) finish(err error, success string) error {
	verdict := proof.VerdictOf(err)
	switch fault := proof.Classify(err); {
	case o.json:
		o.printJSON(fault, success)
	case err == nil:
		o.printf("RESULT: %s. %s\n", o.paint(verdict, verdict.String()), strings.TrimSpace(sentence(success)+" "+o.caveat))
	default:
		o.printf("RESULT: %s (%s). %s\n", o.paint(verdict, verdict.String()), fault.Code, sentence(fault.Message))
	}
	if err != nil {
		return reported{err}
	}
	if o.failed != nil {
		o.json = false
		o.fail(fmt.Errorf("writing the report: %w", o.failed))
		return reported{o.failed}
	}
	return nil
}

// fail prints an error that came before there was anything to report.
func (o *output) fail(err error) {
	if fault := proof.Classify(err); o.json {
		o.printJSON(fault, "")
	} else {
		fmt.Fprintf(o.stderr, "anchorlog: %s (%s): %s\n", fault.Verdict, fault.Code, safe(fault.Message))
	}
}

// A verdictJSON is how a verdict and its evidence appear in --json, at the top and in lists.
type verdictJSON struct {
	Verdict   proof.Verdict `json:"verdict"`
	Code      string        `json:"code,omitzero"`
	Message   string        `json:"message,omitzero"`
	Entry     uint64        `json:"fault_entry,omitzero"`
	LastEntry uint64        `json:"fault_last_entry,omitzero"`
	Anchor    uint64        `json:"fault_anchor,omitzero"`
	Anchored  merkle.Hash   `json:"fault_anchored_root,omitzero"`
	Computed  merkle.Hash   `json:"fault_computed_root,omitzero"`
}

func newVerdictJSON(fault *proof.Error) verdictJSON {
	if fault == nil {
		return verdictJSON{Verdict: proof.Verified}
	}
	return verdictJSON{fault.Verdict, fault.Code, fault.Message, fault.Entry, fault.LastEntry, fault.Anchor, fault.Anchored, fault.Computed}
}

func (o *output) printJSON(fault *proof.Error, success string) {
	object := struct {
		verdictJSON
		Fields map[string]any `json:",embed"`
	}{newVerdictJSON(fault), maps.Clone(o.fields)}
	if fault == nil {
		object.Message = success
	}
	text, err := json.Marshal(object, json.Deterministic(true), jsontext.WithIndent(" "), jsontext.AllowInvalidUTF8(true))
	if o.failed = err; err == nil {
		_, o.failed = o.stdout.Write(append(escapeUnseen(text), '\n'))
	}
}

// escapeUnseen writes as \uXXXX the characters that JSON allows raw and a terminal would obey.
func escapeUnseen(text []byte) []byte {
	escaped := make([]byte, 0, len(text)+1)
	for _, r := range string(text) {
		if r == '\n' || r > 0xFFFF || unicode.IsGraphic(r) {
			escaped = append(escaped, string(r)...)
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		}
	}
	return escaped
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	runes := []rune(strings.TrimSuffix(text, "."))
	runes[0] = unicode.ToUpper(runes[0])
	return string(runes) + "."
}

// minute is how reports give a time.
func minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// short abbreviates a hash for a table.
func short(hash merkle.Hash) string { return hash.String()[:12] + ".." }

// counted puts a number before the right form of its noun.
func counted[N int | uint64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
