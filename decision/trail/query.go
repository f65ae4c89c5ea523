package trail

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/decision/internal/every"
	"github.com/anchorlog/anchorlog/proof"
)

// A Query selects records. Each field that is set narrows it; the zero Query selects all.
type Query struct {
	ID         string
	Account    string     // in any case
	Categories []Category // any of these
	Since      time.Time  // at or after, by the record's own time
	Before     time.Time
	Rejected   bool // only the ticks and chat plans that the policy refused

	// Position selects the records that propose or make a move into or out of a position: those with this text, in any
	// case, as a value under propose or emit. The id of a position in load_state also stands for its venue, and an object
	// with a chain and a protocol has the name "chain:protocol".
	Position string
}

// An Entry is a record that an anchor covers. Only [Entries] makes one.
type Entry struct {
	record *parsed
	entry  proof.Entry
	number uint64
}

// Record returns what the entry says.
func (e Entry) Record() Record {
	if e.record == nil {
		return Record{}
	}
	return e.record.Record
}

// Number returns the entry's place in the journal, from 1, by which it is proved.
func (e Entry) Number() uint64 { return e.number }

// Anchor returns the first anchor that covers the entry.
func (e Entry) Anchor() proof.Anchor { return e.entry.Anchor() }

// Entries streams the anchored records that q selects, in the journal's order. It ends at the first error.
func Entries(ctx context.Context, journal *proof.Journal, q Query) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		started := map[string]bool{} // events that name the position: their later steps only point back at them
		for entry, err := range every.Read(every.OfKind(ctx, journal, Kind), q.read) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				yield(Entry{}, proof.Classify(err))
				return
			}
			r := entry.record
			if q.Position != "" && r.event {
				if r.moves = r.moves || started[(&Record{Account: r.Account, ID: r.startedBy}).key()]; r.moves {
					started[r.key()] = true
				}
			}
			if (q.Position == "" || r.moves) && q.match(&r.Record) && !yield(entry, nil) {
				return
			}
		}
	}
}

func (q *Query) read(entry proof.Entry) (Entry, error) {
	stored := entry.Record()
	r, err := parseEntry(stored)
	if err != nil {
		return Entry{}, err
	}
	r.moves = q.Position != "" && r.namesPosition(q.Position)
	return Entry{r, entry, stored.Number}, nil
}

func (q *Query) match(r *Record) bool {
	return (q.ID == "" || q.ID == r.ID) &&
		(q.Account == "" || strings.EqualFold(q.Account, r.Account)) &&
		(len(q.Categories) == 0 || slices.Contains(q.Categories, r.Category)) &&
		(q.Since.IsZero() || !r.Time.Before(q.Since)) &&
		(q.Before.IsZero() || r.Time.Before(q.Before)) &&
		(!q.Rejected || r.Rejected)
}

func (r *parsed) namesPosition(name string) bool {
	// Most records can be ruled out unparsed. Of a name with a colon, only the last part has to be there as it stands.
	last := strings.ToLower(name[strings.LastIndexByte(name, ':')+1:])
	mayHold := func(text string) bool {
		return strings.Contains(text, `\`) || strings.Contains(strings.ToLower(text), last)
	}
	if !mayHold(r.payload) && !mayHold(r.propose) && !mayHold(r.emit) && !mayHold(r.loadState) {
		return false
	}
	// These parts were validated with the record, so parsing them cannot fail.
	if r.event {
		payload, _ := parseValue(r.payload)
		return names(payload, name)
	}
	propose, _ := parseValue(r.propose)
	emit, _ := parseValue(r.emit)
	move := []any{propose, emit}
	if names(move, name) {
		return true
	}
	if !mayHold(r.loadState) {
		return false
	}
	state, _ := parseValue(r.loadState)
	positions, _ := field(state, "positions").([]any)
	return slices.ContainsFunc(positions, func(position any) bool {
		venue := nameOf(field(position, "venue"))
		return venue != "" && names([]any{field(position, "id"), field(position, "position_id")}, name) && names(move, venue)
	})
}

func field(value any, key string) any {
	object, _ := value.(map[string]any)
	return object[key]
}

func nameOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	network, _ := field(value, "chain").(string)
	protocol, _ := field(value, "protocol").(string)
	if network == "" || protocol == "" {
		return ""
	}
	return network + ":" + protocol
}

// names reports whether value, or anything in it, has this name.
func names(value any, name string) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return names(item, name) })
	case map[string]any:
		for _, item := range v {
			if names(item, name) {
				return true
			}
		}
	}
	return strings.EqualFold(nameOf(value), name)
}
