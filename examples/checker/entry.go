package main

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

// An entryProof is the proof of one entry.
type entryProof struct {
	chain.Record
	shop  chain.Address
	index uint64
	head  merkle.Head
	path  []merkle.Hash
}

func readEntryProof(text []byte) (p entryProof, f *fault) {
	var path []jsontext.Value
	f = readObject(text, map[string]any{
		"shop": &p.shop, "number": &p.Number, "index": &p.index, "size": &p.head.Size, "root": &p.head.Root,
		"previous_hash": &p.Previous, "entry": &p.Entry, "proof": &path,
	})
	if len(path) > maxPath {
		return p, malformed("too-large")
	}
	p.path = make([]merkle.Hash, len(path))
	for i := range path {
		f = worst(f, readValue(path[i], &p.path[i]))
	}
	return p, f
}

// checkItself makes the checks that need no anchor.
func (p entryProof) checkItself(shop chain.Address) *fault {
	sum, err := p.Sum(p.Previous)
	if err != nil {
		return malformed("too-large")
	}
	if p.shop != shop {
		return mismatch("wrong-shop")
	}
	if p.Number != p.index+1 {
		return mismatch("wrong-number")
	}
	if sum != p.Hash || p.index == 0 && p.Previous != (merkle.Hash{}) {
		return mismatch("wrong-hash")
	}
	return checkPath(p.head, p.index, p.Hash, p.path)
}

func checkPath(head merkle.Head, index uint64, leaf merkle.Hash, path []merkle.Hash) *fault {
	if merkle.CheckInclusion(head, index, merkle.LeafHash(leaf[:]), path) != nil {
		return mismatch("wrong-path")
	}
	return nil
}

func (p entryProof) checkAnchor(q question) *fault {
	position := q.firstCovering(p.head.Size)
	if position < 0 {
		return unverified("beyond-anchors")
	}
	if q.Anchors[position].Size != p.head.Size {
		return mismatch("no-such-anchor")
	}
	if q.Anchors[position].Root != p.head.Root {
		return mismatch("wrong-root")
	}
	if position != q.firstCovering(p.index+1) {
		return unverified("later-anchor")
	}
	return nil
}

// checkAnchored checks the proofs by themselves, and only if all hold, against the anchors.
func checkAnchored(q question, proofs ...entryProof) (f *fault) {
	for _, p := range proofs {
		f = worst(f, p.checkItself(q.Shop))
	}
	if f = worst(f, q.needAnchors()); f != nil {
		return f
	}
	for _, p := range proofs {
		f = worst(f, p.checkAnchor(q))
	}
	return f
}

func checkEntryFile(q question, input []byte) (string, *fault) {
	text := asUTF8(input)
	p, f := readEntryProof(text)
	if f = worst(checkProofSize(text), f); f != nil {
		return "", f
	}
	return "", checkAnchored(q, p)
}

func root(_ question, input []byte) (string, *fault) {
	var leaves []merkle.Hash
	f := readValue(input, &leaves)
	var tree merkle.Stream
	for _, leaf := range leaves {
		tree.Append(merkle.LeafHash(leaf[:]))
	}
	return tree.Head().Root.String(), f
}

func inclusion(_ question, input []byte) (string, *fault) {
	var p entryProof
	f := readObject(input, map[string]any{"leaf": &p.Hash, "index": &p.index, "size": &p.head.Size, "root": &p.head.Root, "proof": &p.path})
	return "", worst(f, checkPath(p.head, p.index, p.Hash, p.path))
}
