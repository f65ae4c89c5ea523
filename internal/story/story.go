// Package story tells verified content in plain words, for the command line and the audit page alike.
//
// Any string in a Story may hold text from the journal, as it was written. Whoever shows it must keep
// it text.
package story

import (
	"cmp"
	"fmt"
	"time"

	"github.com/anchorlog/anchorlog/proof"
)

// A Story is an account for a reader who knows nothing of hashes.
type Story struct {
	Headline string    `json:"headline"`
	Sections []Section `json:"sections"`
	// Caveat says what the evidence cannot show.
	Caveat string `json:"caveat"`
}

// A Section is one topic. One with nothing to say is left out.
type Section struct {
	// Key is a fixed name for the topic, such as "payment".
	Key   string `json:"key"`
	Title string `json:"title"`
	Lines []Line `json:"lines"`
}

// A Line is one fact. It may have no label.
type Line struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	// Raw marks a program's output or an entry's body, which can run to megabytes.
	Raw bool `json:"raw,omitzero"`
}

func (s *Story) add(section Section) {
	if len(section.Lines) > 0 {
		s.Sections = append(s.Sections, section)
	}
}

func (s *Section) say(label, text string) {
	if text != "" {
		s.Lines = append(s.Lines, Line{Label: label, Text: text})
	}
}

func (s *Section) quote(label, text string) {
	if text != "" {
		s.Lines = append(s.Lines, Line{Label: label, Text: text, Raw: true})
	}
}

// OfEntry tells one verified entry.
func OfEntry(e proof.Entry) Story {
	r := e.Record()
	about := Section{Key: "entry", Title: "The entry"}
	if r.Invoice != nil {
		about.say("Invoice", *r.Invoice)
	}
	if r.Run != nil {
		about.say("Run", fmt.Sprint(*r.Run))
	}
	about.quote("Text", r.Body)
	s := Story{
		Headline: fmt.Sprintf("Entry %d of the journal: %s.", r.Number, r.Kind),
		Caveat:   "This shows what was written and by when, not that it was true. Only the whole journal can show that the shop's anchors extend one another.",
	}
	s.add(about)
	s.add(when("Written", r.At, e.Anchor()))
	return s
}

// OfEntries tells the verified entries of a decision that has no MANIFEST. It does not tell the
// decision, which is not verified.
func OfEntries(entries []proof.Entry) Story {
	s := Story{
		Headline: "Each entry is anchored, but the decision has no MANIFEST.",
		Caveat:   "Nothing shows that no entry of this decision was left out. Ask for the whole journal.",
	}
	s.add(records(entries))
	for _, e := range entries {
		r := e.Record()
		text := Section{Key: "entry", Title: fmt.Sprintf("Entry %d: %s", r.Number, r.Kind)}
		text.quote("Text", r.Body)
		s.add(text)
	}
	return s
}

func when(label, claimed string, anchor proof.Anchor) Section {
	s := Section{Key: "when", Title: "When"}
	s.say(label, cmp.Or(Claimed(claimed), "no time given")+", by the agent's own clock")
	s.say("Anchored", fmt.Sprintf("%s, by anchor %d, which covers the first %d entries", Time(anchor.Time), anchor.Number, anchor.Size))
	if at, err := time.Parse(time.RFC3339Nano, claimed); err == nil {
		switch wait := anchor.Time.Sub(at); {
		case wait > 48*time.Hour:
			s.say("Note", fmt.Sprintf("It was anchored %d days after the time that it states. Until then it could have been changed.", wait/(24*time.Hour)))
		case wait < -time.Hour:
			s.say("Note", "The time that it states is later than its anchor, so the agent's clock was wrong.")
		}
	}
	return s
}

func records(entries []proof.Entry) Section {
	s := Section{Key: "entries", Title: "The entries in this proof"}
	for _, e := range entries {
		r := e.Record()
		s.say(fmt.Sprint("Entry ", r.Number), fmt.Sprintf("%s, anchored %s (anchor %d)", r.Kind, Time(e.Anchor().Time), e.Anchor().Number))
	}
	return s
}

// Time spells a moment.
func Time(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

// Claimed spells the time that an entry states, which need not parse.
func Claimed(at string) string {
	if t, err := time.Parse(time.RFC3339Nano, at); err == nil {
		return Time(t)
	}
	return at
}
