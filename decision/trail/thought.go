package trail

import (
	rawjson "encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// A Thought is the record of one tick, chat plan or policy update, in the shape of Compass's EvaluatorThought.
// Its parts stay JSON, so numbers keep every digit, and reading and writing a Thought loses nothing.
type Thought struct {
	ID               string    // thought_id: required, and unique within the account
	Account          string    // account: required; the address that acts on the chain
	TickedAt         time.Time // ticked_at: required
	EvaluatorVersion string    // evaluator_version: which evaluator replays it

	Trigger     rawjson.RawMessage // trigger: why it ran
	LoadState   rawjson.RawMessage // load_state: positions, balances and policy_snapshot_hash
	FetchYields rawjson.RawMessage // fetch_yields: the rates that it read
	Propose     rawjson.RawMessage // propose: what it wanted to do
	CheckPolicy rawjson.RawMessage // check_policy: what the policy said
	Emit        rawjson.RawMessage // emit: what it did

	// Extra holds every other key. A field above that is set wins over the same key here.
	Extra map[string]rawjson.RawMessage

	tickedAtText string // as it was read, since a time has many spellings
}

func (t *Thought) parts() map[string]*rawjson.RawMessage {
	return map[string]*rawjson.RawMessage{
		"trigger": &t.Trigger, "load_state": &t.LoadState, "fetch_yields": &t.FetchYields,
		"propose": &t.Propose, "check_policy": &t.CheckPolicy, "emit": &t.Emit,
	}
}

func (t *Thought) texts() map[string]*string {
	return map[string]*string{
		"thought_id": &t.ID, "account": &t.Account, "ticked_at": &t.tickedAtText, "evaluator_version": &t.EvaluatorVersion,
	}
}

// MarshalJSON writes the fields that are set, under Compass's keys.
func (t Thought) MarshalJSON() ([]byte, error) {
	if read, err := parseTime(t.tickedAtText); t.TickedAt.IsZero() {
		t.tickedAtText = ""
	} else if err != nil || !read.Equal(t.TickedAt) {
		t.tickedAtText = t.TickedAt.UTC().Format(time.RFC3339Nano)
	}
	object := map[string]any{}
	for key, value := range t.Extra {
		object[key] = value
	}
	for key, text := range t.texts() {
		if *text != "" {
			object[key] = *text
		}
	}
	for key, part := range t.parts() {
		if len(*part) > 0 {
			object[key] = *part
		}
	}
	return json.Marshal(object, json.Deterministic(true))
}

// UnmarshalJSON reads a thought, and refuses a repeated key.
func (t *Thought) UnmarshalJSON(data []byte) error {
	var read Thought
	if err := json.Unmarshal(data, &read.Extra); err != nil {
		return err
	}
	for key, part := range read.parts() {
		*part = read.Extra[key]
	}
	for key, text := range read.texts() {
		// A value that the field cannot give back, such as null, stays in Extra.
		if json.Unmarshal(read.Extra[key], text) == nil && *text != "" {
			delete(read.Extra, key)
		}
	}
	parts := read.parts()
	maps.DeleteFunc(read.Extra, func(key string, _ rawjson.RawMessage) bool { return parts[key] != nil })
	if read.tickedAtText != "" {
		var err error
		if read.TickedAt, err = parseTime(read.tickedAtText); err != nil {
			return fmt.Errorf("ticked_at: %w", err)
		}
	}
	*t = read
	return nil
}

// parseTime reads RFC 3339, and the spellings of it that Python and PostgreSQL write. An offset is required.
func parseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07"} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil && !t.IsZero() {
			if _, offset := t.Zone(); max(offset, -offset) >= 24*60*60 { // Go reads such an offset, and refuses to write it
				t = t.UTC()
			}
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.60q is not a time with an offset, such as 2026-05-26T04:12:37Z", text)
}
