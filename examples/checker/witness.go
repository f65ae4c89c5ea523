package main

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// A sighting is an anchor in a witness's record.
type sighting struct {
	merkle.Head
	firstSeen  stamp
	Block      uint64 `json:"block"`
	AnchoredAt stamp  `json:"anchored_at"`
}

// A stamp is a time in RFC 3339, which may have a space for its T.
type stamp struct{ time time.Time }

func (s *stamp) UnmarshalText(text []byte) error {
	return s.time.UnmarshalText(bytes.Replace(text, []byte(" "), []byte("T"), 1))
}

// witness gives the verdict of one run. A real witness would then add the new anchors to its record.
func witness(q question, input []byte) (string, *fault) {
	seen, f := readRecord(q)
	if f != nil {
		return "", f
	}
	var known []anchor
	for i, s := range seen {
		known = append(known, anchor{Head: s.Head})
		if q.Anchors != nil {
			f = worst(f, s.confirm(q, i))
		}
	}
	if f = worst(f, q.needAnchors()); f == nil {
		known = q.Anchors
	}
	if len(input) == 0 {
		return "", f
	}
	j, ofCopy := readJournal(q, input)
	if ofCopy == nil {
		_, ofCopy = j.compare(known)
	}
	return "", worst(f, ofCopy)
}

func (s sighting) confirm(q question, position int) *fault {
	if position < len(q.Anchors) {
		if now := q.Anchors[position]; now.Head != s.Head || !s.AnchoredAt.time.IsZero() && s.AnchoredAt.time.Unix() != now.AnchoredAt {
			return mismatch("anchor-changed")
		}
		return nil
	}
	if q.Block < s.Block || s.Block == 0 && !time.Unix(q.BlockTime, 0).After(s.firstSeen.time) {
		return unverified("node-behind")
	}
	return mismatch("anchor-gone")
}

func readRecord(q question) (seen []sighting, f *fault) {
	if q.Record == nil {
		return nil, nil
	}
	var shop chain.Address
	var list []jsontext.Value
	f = readObject([]byte(*q.Record), map[string]any{"shop": &shop, "seen": &list})
	var added struct { // keys that embco's record lacks
		Version  uint64         `json:"version"`
		ChainID  *uint64        `json:"chain_id"`
		Contract *chain.Address `json:"contract"`
	}
	f = worst(f, formFault(json.Unmarshal([]byte(*q.Record), &added)))

	var size uint64
	for _, value := range list {
		var s sighting
		f = worst(f, formFault(json.Unmarshal(value, &s)), readObject(value, map[string]any{"size": &s.Size, "root": &s.Root, "first_seen": &s.firstSeen}))
		if s.Size <= size {
			return nil, malformed("record-unreadable")
		}
		seen, size = append(seen, s), s.Size
	}
	if f != nil || added.Version > 1 {
		return nil, malformed("record-unreadable")
	}
	if shop != q.Shop {
		return nil, malformed("record-other-shop")
	}
	if added.ChainID != nil && *added.ChainID != q.ChainID {
		return nil, malformed("record-other-chain")
	}
	if added.Contract != nil && *added.Contract != q.Contract {
		return nil, malformed("record-other-contract")
	}
	return seen, nil
}
