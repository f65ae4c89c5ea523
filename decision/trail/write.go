package trail

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/internal/spool"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// One write of an import ends at this many records or bytes, so that it never locks the agent out for long.
const (
	importBatch      = 2000
	importBatchBytes = 8 << 20
)

// maxKeySize bounds an id and an account together, so that their key fits a store's index.
const maxKeySize = 1000

// Counts says what an import did.
type Counts struct {
	Added   int // records that were new
	Skipped int // records that the journal, or the file, already held
}

// A pending record is ready to be written.
type pending struct {
	key, body string
	time      time.Time
	sequence  uint64

	// In an import, the body waits in a temporary file until its turn.
	offset int64
	size   int
}

// load reads the body back from an import's temporary file.
func (p pending) load(bodies io.ReaderAt) (*pending, error) {
	body := make([]byte, p.size)
	if _, err := bodies.ReadAt(body, p.offset); err != nil {
		return nil, fmt.Errorf("reading the copy of the export: %w", err)
	}
	p.body = string(body)
	return &p, nil
}

func (p *pending) draft() chain.Draft {
	return chain.Draft{Kind: Kind, Invoice: &p.key, Body: jsontext.Value(p.body)}
}

func prepare(record []byte) (*pending, error) {
	body, err := chain.Canonical(jsontext.Value(record))
	if err != nil {
		return nil, err
	}
	r, err := parse(string(body))
	if err != nil {
		return nil, err
	}
	p := &pending{key: r.key(), body: r.JSON, time: r.Time, sequence: r.sequence}
	// A store would refuse these keys, with the import half done.
	switch {
	case strings.ContainsRune(p.key, 0):
		return nil, errors.New("its id or account holds a NUL character")
	case len(p.key) > len("trail::")+maxKeySize:
		return nil, fmt.Errorf("its id and account are over %d bytes together", maxKeySize)
	}
	if len(body) > chain.MaxEntrySize/4 { // only such a body can outgrow an entry once it is escaped
		_, err = p.draft().Seal(merkle.Hash{})
	}
	return p, err
}

// Append writes thoughts to a journal: all of them, or none. One that the journal already holds is skipped, so a call
// can be repeated after a crash. One whose id the account has used for other content is a mismatch.
func Append(ctx context.Context, journal chain.Appender, thoughts ...Thought) error {
	records := make([]*pending, len(thoughts))
	for i, thought := range thoughts {
		data, err := thought.MarshalJSON()
		if err == nil {
			records[i], err = prepare(data)
		}
		if err != nil {
			return proof.Malformed.Errorf("bad-trail-record", "thought %d: %w", i+1, err)
		}
	}
	records, err := withoutRepeats(records, func(first, again *pending) error { return again.sameAs(first.body) })
	if err == nil {
		_, err = write(ctx, journal, records)
	}
	return err
}

// Import adds an export to a journal, oldest record first. It reads thoughts, and the events of Compass's public code,
// as a JSON array or as JSON Lines. Importing twice adds nothing.
//
// It reads the whole export before it writes, so a malformed one adds nothing. The records wait in a temporary file, and
// only their ids and times in memory. If it stops while writing, Counts says how far it came, and a second call goes on
// from there.
func Import(ctx context.Context, journal chain.Appender, export io.Reader) (Counts, error) {
	bodies, err := spool.New()
	if err != nil {
		return Counts{}, err
	}
	defer bodies.Close()
	records, err := readExport(ctx, export, bufio.NewWriterSize(bodies, 64<<10))
	if err != nil {
		return Counts{}, err
	}
	read := len(records)
	records, err = withoutRepeats(records, func(first, again *pending) error {
		first, firstErr := first.load(bodies)
		again, againErr := again.load(bodies)
		if err := cmp.Or(firstErr, againErr, ctx.Err()); err != nil {
			return err
		}
		return again.sameAs(first.body)
	})
	if err != nil {
		return Counts{}, err
	}
	// In an export that runs newest first, so do the records of one instant.
	if len(records) > 0 && records[0].time.After(records[len(records)-1].time) {
		slices.Reverse(records)
	}
	slices.SortStableFunc(records, func(a, b *pending) int {
		return cmp.Or(a.time.Compare(b.time), cmp.Compare(a.sequence, b.sequence))
	})
	counts := Counts{Skipped: read - len(records)}
	for len(records) > 0 {
		var batch []*pending
		for size := 0; len(records) > 0 && len(batch) < importBatch && size < importBatchBytes; records = records[1:] {
			record, err := records[0].load(bodies)
			if err != nil {
				return counts, err
			}
			batch, size = append(batch, record), size+record.size
		}
		added, err := write(ctx, journal, batch)
		if err != nil {
			return counts, err
		}
		counts.Added += added
		counts.Skipped += len(batch) - added
	}
	return counts, nil
}

func withoutRepeats(records []*pending, same func(first, again *pending) error) ([]*pending, error) {
	seen := make(map[string]*pending, len(records))
	kept := records[:0]
	for _, record := range records {
		if first := seen[record.key]; first == nil {
			seen[record.key] = record
			kept = append(kept, record)
		} else if err := same(first, record); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

func (p *pending) sameAs(earlier string) error {
	d, err := compareJSON(earlier, p.body)
	if err != nil {
		return proof.Malformed.Errorf("bad-trail-record", "the earlier copy of %q: %w", p.key, err)
	}
	if d != nil {
		return proof.Mismatch.Errorf("record-changed", "%q was recorded before with other content: $%s was %s, and is now %s",
			p.key, d.path, d.left, d.right)
	}
	return nil
}

// write adds those of records, whose keys differ, that the journal lacks. It looks them up under the journal's lock, so
// two imports at once add each record once.
func write(ctx context.Context, journal chain.Appender, records []*pending) (int, error) {
	added, err := journal.Write(ctx, "", func(batch chain.Batch) error {
		var fresh []*pending
	next:
		for _, record := range records {
			for held, err := range batch.Entries(ctx, chain.Query{Kind: Kind, Invoice: &record.key}) {
				if err == nil {
					err = record.sameAs(held.Body)
				}
				if err != nil {
					return err
				}
				continue next
			}
			fresh = append(fresh, record)
		}
		for _, record := range fresh {
			if _, err := batch.Add(record.draft()); err != nil {
				return err
			}
		}
		return nil
	})
	return len(added), err
}

var errRecordTooLarge = fmt.Errorf("it is over %d MiB", chain.MaxEntrySize>>20)

// exportReader stops a record that has no end, and tells a failure to read from a fault in what was read.
type exportReader struct {
	ctx         context.Context
	text        io.Reader
	read, limit int64
	failure     error
}

func (r *exportReader) Read(p []byte) (n int, err error) {
	if r.read >= r.limit {
		return 0, errRecordTooLarge
	}
	if err = r.ctx.Err(); err == nil {
		n, err = r.text.Read(p[:min(int64(len(p)), r.limit-r.read)])
	}
	if r.read += int64(n); err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

// readExport returns an export's records without their bodies, which it writes to bodies.
func readExport(ctx context.Context, export io.Reader, bodies *bufio.Writer) ([]*pending, error) {
	in := &exportReader{ctx: ctx, text: jsonfile.Text(export), limit: chain.MaxEntrySize}
	dec := jsontext.NewDecoder(in)
	var records []*pending
	var offset int64
	for empty := true; ; empty = false {
		in.limit = dec.InputOffset() + chain.MaxEntrySize
		var err error
		if kind := dec.PeekKind(); kind == ']' || kind == '[' && dec.StackDepth() == 0 {
			_, err = dec.ReadToken()
		} else if value, readErr := dec.ReadValue(); readErr != nil {
			err = readErr
		} else {
			var record *pending
			if record, err = prepare(value); err == nil {
				if _, err := bodies.WriteString(record.body); err != nil {
					return nil, notKept(err)
				}
				record.offset, record.size, record.body = offset, len(record.body), ""
				records, offset = append(records, record), offset+int64(record.size)
			}
		}
		switch {
		case in.failure != nil:
			return nil, proof.Classify(in.failure)
		case errors.Is(err, io.EOF) && empty:
			return nil, proof.Malformed.Errorf("bad-trail-record", "the export is empty")
		case errors.Is(err, io.EOF):
			if err := bodies.Flush(); err != nil {
				return nil, notKept(err)
			}
			return records, nil
		case err != nil:
			if _, syntax := errors.AsType[*jsontext.SyntacticError](err); syntax {
				err = jsonfile.Fault(err)
			}
			return nil, proof.Malformed.Errorf("bad-trail-record", "record %d of the export: %w", len(records)+1, err)
		}
	}
}

func notKept(err error) error { return fmt.Errorf("keeping a copy of the export: %w", err) }

// Export writes a journal's records as a JSON array, one to a line, in the journal's order, and returns how many.
// Each has all its keys and digits; the keys are sorted. It includes records that are not anchored, and verifies nothing.
func Export(ctx context.Context, w io.Writer, journal chain.Journal) (int, error) {
	out := bufio.NewWriterSize(w, 64<<10)
	count, separator := 0, "\n"
	_, _ = out.WriteString("[") // out keeps its first error
	for entry, err := range journal.Entries(ctx, chain.Query{Kind: Kind}) {
		if err != nil {
			return count, err
		}
		if _, err := parseEntry(entry); err != nil {
			return count, err
		}
		_, _ = out.WriteString(separator)
		if _, err := out.WriteString(entry.Body); err != nil {
			return count, err
		}
		count, separator = count+1, ",\n"
	}
	_, _ = out.WriteString("\n]\n")
	return count, out.Flush()
}

func parseEntry(entry chain.Record) (*parsed, error) {
	r, err := parse(entry.Body)
	if err != nil {
		fault := proof.Malformed.Errorf("bad-trail-record", "entry %d is not a record: %w", entry.Number, err)
		fault.Entry = entry.Number
		return nil, fault
	}
	return r, nil
}
