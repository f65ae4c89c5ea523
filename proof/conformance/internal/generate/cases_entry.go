package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/proof/conformance"
)

const rewriteMatters = "The contract lets an agent rewrite its journal and anchor the rewrite. Only the first anchor that covers an entry pins it."

func entryCases(s *suite) {
	j := notes(9)
	q, p := j.anchoredAt(3, 7, 9), j.proof(5, 7)

	s.matters = honestMatters
	s.add("honest", "The fifth entry, under the second of three anchors.", q, p, verified)
	s.add("only-entry", "The only entry of a journal: its path is empty.", j.anchoredAt(1), j.proof(1, 1), verified)
	s.add("last-under-anchor", "The last entry that an anchor covers.", q, j.proof(7, 7), verified)
	s.add("first-after-anchor", "The first entry that the anchor before does not cover.", q, j.proof(8, 9), verified)

	s.matters = resavedMatters
	odd := encode(awkward.proof(1, 3).plus("how_to_check", "anything"))
	s.add("resaved", "Saved with escapes, upper-case hex, a byte-order mark, CRLF and an extra key.", awkward.anchoredAt(3), asNotepad(upperHex(asASCII(odd))), verified)
	s.add("utf-16le", "Saved as UTF-16.", awkward.anchoredAt(3), asUTF16(odd, false), verified)

	s.matters = forgedMatters
	edited := j.edited(5, raiseAmount)
	forged := edited.chained()
	path := slices.Clone(p.get("proof").([]string))
	path[1] = zeros
	s.add("edited-text", "An amount is changed, and the hash is left.", q, edited.proof(5, 7), mismatch("wrong-hash"))
	s.add("edited-hash", "The stated hash is changed, and the text is honest.", q, p.with("entry", j[4].object().with("hash", zeros)), mismatch("wrong-hash"))
	s.add("edited-previous", "The previous hash is changed.", q, p.with("previous_hash", j[0].hash), mismatch("wrong-hash"))
	s.add("rehashed-text", "An amount is changed, and the entry's hash is redone.", q, p.with("entry", forged[4].object()), mismatch("wrong-path"))
	s.add("edited-path", "A hash in the path is changed.", q, p.with("proof", path), mismatch("wrong-path"))
	s.add("edited-index", "The index and the number both name the next entry.", q, p.with("index", 5).with("number", 6), mismatch("wrong-path"))
	s.add("edited-root", "The stated root is changed, though the path leads to the anchored one.", q, p.with("root", zeros), mismatch("wrong-path"))
	s.add("forged-tree", "A whole forged tree of an anchored size.", q, forged.proof(5, 7), mismatch("wrong-root"))
	s.add("edited-size", "Size 6 for 7, with a path that gives the same root for both.", j.anchoredAt(7), j.proof(2, 7).with("size", 6), mismatch("no-such-anchor"))
	s.add("unanchored-size", "An honest tree of a size that was never anchored.", q, j.proof(5, 6), mismatch("no-such-anchor"))
	s.add("root-of-other-anchor", "The root of one anchor with the size of the next.", j.anchoredAt(7, 8), j.proof(2, 7).with("size", 8), mismatch("wrong-root"))
	s.add("first-entry-follows-another", "An anchored first entry follows a hash that is not zeros.", j[1:].anchoredAt(1),
		j[1:].proof(1, 1).with("previous_hash", j[0].hash), mismatch("wrong-hash"))

	s.matters = "People quote the number, and the path proves the index."
	s.add("wrong-number", "The number is not the index plus 1.", q, p.with("number", 6), mismatch("wrong-number"))
	s.add("number-from-zero", "The number equals the index.", q, j.proof(1, 3).with("number", 0), mismatch("wrong-number"))

	s.matters = rewriteMatters
	s.add("later-anchor", "An honest entry is proved under the anchor after its first.", q, j.proof(7, 9), unverified("later-anchor"))
	s.add("rewritten-then-anchored", "A rewritten entry is proved under the anchor of the rewrite.", then(j.anchoredAt(7), forged.anchoredAt(9)), forged.proof(5, 9), unverified("later-anchor"))

	s.matters = shopMatters
	s.add("other-shop", "The proof names another shop than the expected one.", q, p.with("shop", otherShop), mismatch("wrong-shop"))

	s.matters = uncheckedMatters
	s.add("beyond-anchors", "The size is larger than the newest anchor's, as a node that lags would show it.", j.anchoredAt(3), p, unverified("beyond-anchors"))
	s.add("no-anchors", "The shop has never anchored.", noAnchors, p, unverified("no-anchors"))
	s.add("node-down", "The anchors cannot be read.", nodeDown, p, unverified("source-failed"))

	s.matters = rankMatters
	s.add("edited-and-node-down", "An amount is changed, and the anchors cannot be read.", nodeDown, edited.proof(5, 7), mismatch("wrong-hash"))
	s.add("edited-and-beyond", "The path is changed, and the size is beyond the newest anchor.", j.anchoredAt(3), p.with("proof", path), mismatch("wrong-path"))

	s.matters = ambiguousMatters
	s.add("two-entries", `"entry" occurs twice: forged, then honest.`, q, edited.proof(5, 7).plus("entry", j[4].object()), malformed("repeated-key"))

	s.matters = shapeMatters
	s.add("no-number", "The proof has no number.", q, p.without("number"), malformed("missing-field"))
	s.add("no-index", "The proof of the first entry has no index, which must not default to 0.", q, j.proof(1, 3).without("index"), malformed("missing-field"))
	s.add("null-path", "An empty path is written as null.", j.anchoredAt(1), j.proof(1, 1).with("proof", nil), malformed("wrong-type"))
	s.add("null-in-path", "The path holds null.", q, p.with("proof", []any{nil}), malformed("wrong-type"))
	s.add("negative-index", "The index is -1.", q, p.with("index", -1).with("number", 0), malformed("wrong-type"))
	s.add("minus-zero-index", "The index is -0.", q, j.proof(1, 3).with("index", raw("-0")), malformed("wrong-type"))
	s.add("size-as-text", "The size is a string.", q, p.with("size", "7"), malformed("wrong-type"))
	s.add("prefixed-root", "The root begins with 0x.", q, p.with("root", "0x"+j.root(7)), malformed("wrong-type"))

	s.matters = limitsMatter
	over := sized(16*mebibyte + 1)
	s.add("longest-path", "A wrong path of 64 hashes, which is the limit.", q, p.with("proof", slices.Repeat([]string{zeros}, 64)), mismatch("wrong-path"))
	s.add("path-too-long", "A path of 65 hashes.", q, p.with("proof", slices.Repeat([]string{zeros}, 65)), malformed("too-large"))
	s.add("entry-too-large", "An anchored entry of one byte over 16 MiB.", over.anchoredAt(1), over.proof(1, 1), malformed("too-large"))
	s.add("largest-file", "Spaces fill the file to 64 MiB, which is the limit.", q, padded(encode(p), 64*mebibyte), verified)
	s.add("file-too-large", "One space more.", q, padded(encode(p), 64*mebibyte+1), malformed("too-large"))
}

func proveEntryCases(s *suite) {
	j := notes(6)
	ask := func(q conformance.Question, number uint64) conformance.Question {
		q.Number = number
		return q
	}
	proofOf := func(number, size int) conformance.Answer {
		return gives(fmt.Sprint(size, " ", strings.Join(treePath(j[:size].leaves(), number-1), " ")))
	}
	q := j.anchoredAt(3, 5)

	s.matters = "A proof under any anchor but the first that covers the entry is refused by checkers."
	s.add("first-anchor", "Two anchors cover the entry.", ask(q, 3), j.file(), proofOf(3, 3))
	s.add("second-anchor", "The first entry that the first anchor does not cover.", ask(q, 4), j.file(), proofOf(4, 5))
	s.matters = "An owner's old copy is the one that counts in a dispute."
	s.add("older-copy", "The chain has an anchor that the copy does not reach.", ask(q, 2), j[:4].file(), proofOf(2, 3))

	s.matters = "A proof from a copy that is known to be altered lends it credit."
	s.add("broken-chain", "The chain breaks after the entry.", ask(q, 1), j.edited(6, raiseAmount).file(), mismatch("broken-chain"))
	s.add("contradicts-later-anchor", "The entry's own anchor matches, and the next does not.", ask(q, 1), j.edited(5, raiseAmount).chained().file(), mismatch("anchor-mismatch"))
	s.matters = shopMatters
	s.add("other-shop", "The copy is another shop's.", ask(forOtherShop(q), 1), j.file(), mismatch("wrong-shop"))

	s.matters = uncheckedMatters
	s.add("not-anchored", "The entry is newer than the last anchor.", ask(q, 6), j.file(), unverified("not-anchored"))
	s.add("anchor-not-reached", "An anchor covers the entry, but the copy ends before that anchor.", ask(q, 4), j[:4].file(), unverified("not-anchored"))
	s.add("no-anchors", "The shop has never anchored.", ask(noAnchors, 1), j.file(), unverified("no-anchors"))
	s.matters = usageMatters
	s.add("no-such-entry", "The number is past the end of the journal.", ask(q, 7), j.file(), malformed("no-such-entry"))
}

const usageMatters = "A question that has no answer is the asker's slip, and no finding against the operator."
