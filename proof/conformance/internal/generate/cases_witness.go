package main

import (
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/proof/conformance"
)

func witnessCases(s *suite) {
	const (
		chainID   = 5042002
		contract  = "0xa4c4000000000000000000000000000000000001"
		seenBlock = 1000
		noCopy    = ""
	)
	seenTime := start.Add(24 * time.Hour)
	j := notes(6)
	forged := j.edited(2, raiseAmount).chained()

	// Both records have seen the anchors of sizes 2 and 4.
	var theirs, ours []object
	for _, size := range []int{2, 4} {
		seen := object{{"size", size}, {"root", j.root(size)}, {"first_seen", seenTime.Format("2006-01-02T15:04:05-07:00")}}
		theirs, ours = append(theirs, seen), append(ours, seen.plus("block", seenBlock).plus("anchored_at", minute(60*size)))
	}
	embcos := object{{"shop", shop}, {"seen", theirs}}
	record := object{{"version", 1}, {"shop", shop}, {"chain_id", chainID}, {"contract", contract}, {"seen", ours}}

	// at reads the anchors some blocks, and as many seconds, after they were seen.
	at := func(later int, q conformance.Question, record any) conformance.Question {
		q.ChainID, q.Contract = chainID, address(contract)
		q.Block, q.BlockTime = uint64(seenBlock+later), seenTime.Unix()+int64(later)
		if record != nil {
			q.Record = new(encode(record))
		}
		return q
	}
	same, grown := j.anchoredAt(2, 4), j.anchoredAt(2, 4, 6)

	s.matters = "A witness that raises false alerts is soon ignored."
	s.add("first-run", "There is no record yet.", at(0, same, nil), j.file(), verified)
	s.add("new-anchor", "One anchor is new since the last run, and no copy is given.", at(9, grown, record), noCopy, verified)
	s.add("embco-record", "The record is in embco's form.", at(9, grown, embcos), j.file(), verified)
	s.add("time-with-space", "The record's times have a space for the T, as Python prints them.", at(9, grown, raw(strings.ReplaceAll(encode(embcos), "-02T", "-02 "))), noCopy, verified)
	s.add("null-optional-keys", "The record's optional keys are null.", at(9, grown, embcos.plus("version", nil).plus("chain_id", nil).plus("contract", nil).
		with("seen", []object{theirs[0].plus("block", nil).plus("anchored_at", nil)})), noCopy, verified)
	s.add("anchor-beyond-copy", "The newest anchor covers more entries than the copy has.", at(9, grown, record), j[:4].file(), verified)
	s.add("node-behind", "A seen anchor is absent from a node that has not reached the block where it was seen.", at(-1, j.anchoredAt(2), record), noCopy, unverified("node-behind"))
	s.add("node-behind-embco-record", "The same by time, for a record that has no blocks.", at(-1, j.anchoredAt(2), embcos), noCopy, unverified("node-behind"))

	s.matters = uncheckedMatters
	s.add("no-anchors", "The shop has never anchored, and there is no record.", at(0, noAnchors, nil), noCopy, unverified("no-anchors"))
	s.add("node-down", "The anchors cannot be read.", at(0, nodeDown, record), j.file(), unverified("source-failed"))

	s.matters = "This is the change that a witness exists to notice."
	s.add("anchor-changed", "A seen anchor has another root.", at(9, forged.anchoredAt(2, 4), record), noCopy, mismatch("anchor-changed"))
	backdated := j.anchoredAt(2, 4)
	backdated.Anchors[1].AnchoredAt -= 60
	s.add("anchor-backdated", "A seen anchor now has an earlier time.", at(9, backdated, record), noCopy, mismatch("anchor-changed"))
	s.add("anchor-changed-on-node-behind", "A seen anchor has another root, on a node that also lags.", at(-1, forged.anchoredAt(2), record), noCopy, mismatch("anchor-changed"))
	s.add("anchor-gone", "A seen anchor is absent at the very block where it was seen.", at(0, j.anchoredAt(2), record), noCopy, mismatch("anchor-gone"))
	s.add("all-anchors-gone", "The shop now has no anchors, later than embco's record saw them.", at(9, noAnchors, embcos), noCopy, mismatch("anchor-gone"))
	s.add("copy-contradicts-seen-anchor", "The copy contradicts an anchor that an earlier run recorded.", at(9, same, record), forged.file(), mismatch("anchor-mismatch"))
	s.add("copy-broken", "The copy's chain breaks after the last anchor.", at(9, same, record), j.edited(6, raiseAmount).file(), mismatch("broken-chain"))
	s.add("copy-of-other-shop", "The copy is another shop's.", at(9, same, record), j.file().with("shop", otherShop), mismatch("wrong-shop"))
	s.matters = rankMatters
	s.add("copy-broken-and-node-down", "The copy's chain is broken, and the anchors cannot be read.", at(9, nodeDown, record), j.edited(1, raiseAmount).file(), mismatch("broken-chain"))

	s.matters = "Starting afresh would destroy the evidence, and comparing would raise a false alert."
	s.add("record-cut-short", "The record is not JSON.", at(9, same, raw(encode(record)[:60])), noCopy, malformed("record-unreadable"))
	s.add("record-without-list", `The record has no "seen".`, at(9, same, record.without("seen")), noCopy, malformed("record-unreadable"))
	s.add("record-out-of-order", "The record's anchors are not in order of size.", at(9, same, record.with("seen", []object{ours[1], ours[0]})), noCopy, malformed("record-unreadable"))
	s.add("record-of-later-version", "The record has version 1000.", at(9, same, record.with("version", 1000)), noCopy, malformed("record-unreadable"))
	s.add("record-of-other-shop", "The record is another shop's.", at(9, same, record.with("shop", otherShop)), noCopy, malformed("record-other-shop"))
	s.add("record-of-other-chain", "The record is of another chain.", at(9, same, record.with("chain_id", 5042)), noCopy, malformed("record-other-chain"))
	s.add("record-of-other-contract", "The record is of another contract.", at(9, same, record.with("contract", otherShop)), noCopy, malformed("record-other-contract"))
}
