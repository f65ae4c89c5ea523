package chain

import (
	"hash/maphash"
	"strconv"
)

// A tag is a short digest of the fields that a query can select by. An entry whose tag a query
// admits may match it, and no other can. In a query's tag, 0 admits anything.
type tag struct {
	kind, run, invoice, session uint16
	end                         uint32 // of the entry, in its span
}

var tagSeed = maphash.MakeSeed()

func digest(text []byte) uint16 { return uint16(maphash.Bytes(tagSeed, text)) | 1 }

func (s *spelled) tag(withSession bool) tag {
	t := tag{kind: digest(s.kind), run: digest(s.run), invoice: digest(s.invoice), end: uint32(s.end)}
	if withSession {
		if id, ok := s.sessionID(); ok {
			t.session = digest([]byte(id))
		}
	}
	return t
}

func appendTags(tags []tag, entries []spelled) []tag {
	for i := range entries {
		tags = append(tags, entries[i].tag(true))
	}
	return tags
}

func (q Query) tag() (t tag) {
	// Text that cannot be quoted is in no entry, so its digest does not matter.
	quoted := func(text string) uint16 {
		spelling, _ := appendQuote(nil, text)
		return digest(spelling)
	}
	if q.Kind != "" {
		t.kind = quoted(q.Kind)
	}
	if q.Invoice != nil {
		t.invoice = quoted(*q.Invoice)
	}
	if q.Run != nil {
		t.run = digest(strconv.AppendInt(nil, *q.Run, 10))
	}
	if q.Session != nil {
		t.session = digest([]byte(*q.Session))
	}
	return t
}

func (t tag) admits(entry tag) bool {
	return (t.kind == 0 || t.kind == entry.kind) && (t.run == 0 || t.run == entry.run) &&
		(t.invoice == 0 || t.invoice == entry.invoice) && (t.session == 0 || t.session == entry.session)
}
