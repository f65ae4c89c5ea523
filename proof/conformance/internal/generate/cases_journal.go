package main

import (
	"regexp"
	"slices"
	"strings"
)

const (
	honestMatters    = "Refusing honest evidence accuses an operator who did nothing wrong."
	resavedMatters   = "People save files again with their own tools. The evidence is the same, so an alarm is false."
	forgedMatters    = "Passing this lets an operator rewrite what the agent saw or decided."
	shopMatters      = "Anyone can deploy a shop and anchor a forgery under it."
	uncheckedMatters = "What could not be checked is neither proved nor forged. Calling it either misleads."
	rankMatters      = "A fault that the file shows by itself must not hide behind a node that is down."
	ambiguousMatters = "Parsers differ on such a file, so a person could be shown other text than was hashed."
	shapeMatters     = "A damaged file needs a clear refusal: not a crash, a guess or an accusation."
)

// awkward is an honest journal with all that a careless encoder gets wrong.
var awkward = journal{
	{kind: "NOTE", at: minute(1), invoice: "A/1 \"é\" <&>\u2028", body: encode(dict{"text": "🚀 北京 \\ \"q\" </b> \x7f\u2028\n\x00\x1f"})},
	{kind: "NOTE", at: "2026-10-01T09:02:00.120000+02:00", run: 0, invoice: "", body: `{}`},
	{kind: "NOTE", at: minute(3), run: -1, body: `{"rate":1.50}`},
}.chained()

func upperHex(text string) string {
	return regexp.MustCompile(`[0-9a-f]{40,}`).ReplaceAllStringFunc(text, strings.ToUpper)
}

func journalCases(s *suite) {
	honestJournalCases(s)
	forgedJournalCases(s)
	malformedJournalCases(s)
}

func honestJournalCases(s *suite) {
	j := notes(6)
	s.matters = honestMatters
	s.add("one-entry", "One entry under one anchor.", j.anchoredAt(1), j[:1].file(), verified)
	s.add("three-anchors", "Six entries match three anchors.", j.anchoredAt(1, 3, 6), j.file(), verified)
	s.add("unanchored-tail", "The last two entries are newer than the last anchor.", j.anchoredAt(2, 4), j.file(), verified)
	s.add("awkward-text", "Emoji, quotes, control characters, U+2028, run 0 and an empty invoice.", awkward.anchoredAt(3), awkward.file(), verified)
	opaque := journal{
		{kind: "FUTURE_KIND", at: "yesterday", body: "no JSON"},
		{kind: "NOTE", at: minute(9), body: `{"b": 1, "a": 2, "a": 3}`},
		{kind: "NOTE", at: minute(1), body: nested(300)},
	}.chained()
	s.add("opaque-fields", "An unknown kind, a time that does not parse, times that go back, and bodies that are not canonical.", opaque.anchoredAt(3), opaque.file(), verified)
	large := journal{{kind: "RUN", run: raw("9007199254740993"), at: minute(1), body: "{}"}}.chained()
	s.add("large-run", "A run number that a float cannot hold.", large.anchoredAt(1), large.file(), verified)
	s.add("claims-of-failure", "The download's own summary says that all is wrong. It is no evidence.", j.anchoredAt(6),
		j.file().plus("merkle", dict{"size": 1, "root": zeros}).plus("chain_intact", false).plus("decisions", []any{dict{"proofs": 7}}), verified)

	s.matters = resavedMatters
	q, text := awkward.anchoredAt(1, 3), encode(awkward.file())
	s.add("ascii-escapes", `Saved with \uXXXX and \/ escapes.`, q, asASCII(text), verified)
	s.add("notepad", "Saved with a byte-order mark and CRLF.", q, asNotepad(text), verified)
	s.add("utf-16le", "Saved by PowerShell's >, as UTF-16.", q, asUTF16(text, false), verified)
	s.add("utf-16be", "Saved as big-endian UTF-16.", q, asUTF16(text, true), verified)
	s.add("upper-case-hex", "The hashes and the shop are in upper case. The hashed text still has lower case.", q, upperHex(text), verified)
	s.add("upper-case-prefix", "The shop begins with 0X.", q, swap(text, `"0x`, `"0X`), verified)
	s.add("minus-zero-run", "Run 0 is written -0. The hashed text still has 0.", q, swap(text, `"run":0`, `"run":-0`), verified)
	backwards := awkward.objects()
	for _, o := range backwards {
		slices.Reverse(o)
	}
	s.add("other-key-order", "All keys are in reverse order, so the shop comes last.", q, object{{"entries", backwards}, {"shop", shop}}, verified)
	s.add("unknown-keys", `An entry has extra keys, among them "HASH" and "Body".`, q,
		awkward.fileWith(2, func(o object) object { return o.plus("HASH", zeros).plus("Body", "x").plus("note", dict{"hash": 1}) }), verified)

	s.matters = uncheckedMatters
	s.add("no-anchors", "The shop has never anchored.", noAnchors, j.file(), unverified("no-anchors"))
	s.add("node-down", "The anchors cannot be read.", nodeDown, j.file(), unverified("source-failed"))
	s.add("older-copy", "The copy matches the anchor that it reaches, and the chain has a later one.", j.anchoredAt(3, 6), j[:5].file(), unverified("older-copy"))
	s.add("before-first-anchor", "The copy ends before the first anchor.", j.anchoredAt(6), j[:2].file(), unverified("older-copy"))
	s.add("no-entries", "The copy has no entries.", j.anchoredAt(6), j[:0].file(), unverified("older-copy"))
}

func forgedJournalCases(s *suite) {
	j := notes(6)
	q, broken, contradicts := j.anchoredAt(3, 6), mismatch("broken-chain"), mismatch("anchor-mismatch")
	edited := j.edited(2, raiseAmount)
	forged := edited.chained()

	s.matters = forgedMatters
	s.add("edited-body", "An amount is changed, and the hashes are left.", q, edited.file(), broken)
	s.add("edited-kind", "A kind is changed.", q, j.edited(2, func(e *entry) { e.kind = "RUN" }).file(), broken)
	s.add("edited-run", "A run becomes null.", q, j.edited(2, func(e *entry) { e.run = nil }).file(), broken)
	s.add("edited-invoice", "A null invoice becomes the empty string.", q, j.edited(2, func(e *entry) { e.invoice = "" }).file(), broken)
	s.add("respelled-time", "A time is spelled with Z: the same instant in other text.", q, j.edited(2, func(e *entry) { e.at = swap(e.at, "+00:00", "Z") }).file(), broken)
	s.add("respaced-body", "A body gains a space: the same value in other text.", q, j.edited(2, func(e *entry) { e.body = swap(e.body, ":", ": ") }).file(), broken)
	s.add("edited-last-hash", "The last entry's stated hash is changed, and its text is honest.", q, j.edited(6, func(e *entry) { e.hash = zeros }).file(), broken)
	s.add("edited-tail", "An entry after the last anchor is changed.", j.anchoredAt(3), j.edited(6, raiseAmount).file(), broken)
	s.add("first-entry-dropped", "The first entry is gone, and the rest chain to each other.", j[1:].anchoredAt(5), j[1:].file(), broken)
	s.add("rehashed-edit", "An amount is changed, and every hash is redone.", q, forged.file(), contradicts)
	s.add("rehashed-late-edit", "The same, after an anchor that still matches.", q, j.edited(6, raiseAmount).chained().file(), contradicts)
	s.add("rehashed-removal", "An entry is removed, and every hash is redone.", j.anchoredAt(3, 5), j.picked(1, 2, 3, 5, 6).chained().file(), contradicts)
	s.add("rehashed-insertion", "An entry is doubled, and every hash is redone.", q, j.picked(1, 2, 3, 4, 4, 5, 6).chained().file(), contradicts)
	s.add("rehashed-move", "Two entries change places, and every hash is redone.", q, j.picked(1, 2, 3, 5, 4, 6).chained().file(), contradicts)
	s.add("rewrite-anchored", "The agent rewrote its journal and anchored the rewrite. Only the older anchor shows it.", then(j.anchoredAt(3), forged.anchoredAt(6)), forged.file(), contradicts)
	s.add("middle-anchor", "The first and last anchors match, and the one between is of another journal.", then(then(j.anchoredAt(1), forged.anchoredAt(3)), j.anchoredAt(6)), j.file(), contradicts)
	s.add("forged-and-cut-short", "A forgery contradicts one anchor and stops short of the next.", q, forged[:4].file(), contradicts)
	s.add("claims-of-success", "A forgery brings its own matching anchors. They are no evidence.", q,
		forged.file().plus("chain_intact", true).plus("merkle", dict{"size": 6, "root": forged.root(6)}).
			plus("anchors_on_arc", []any{dict{"number": 1, "size": 6, "root": forged.root(6), "matches_this_file": true}}), contradicts)

	s.matters = shopMatters
	s.add("other-shop", "The file names another shop than the expected one, with the same entries.", q, j.file().with("shop", otherShop), mismatch("wrong-shop"))
	s.add("other-shop-and-broken", "Another shop's file with a broken chain. The shop is tested first.", forOtherShop(q), edited.file(), mismatch("wrong-shop"))

	s.matters = rankMatters
	s.add("broken-and-node-down", "The chain is broken, and the anchors cannot be read.", nodeDown, edited.file(), broken)
	s.add("broken-and-no-anchors", "The chain is broken, and the shop has never anchored.", noAnchors, edited.file(), broken)
	s.add("broken-older-copy", "The chain is broken in a copy that reaches no anchor.", q, edited[:2].file(), broken)
}

func malformedJournalCases(s *suite) {
	j := notes(2)
	q, text := j.anchoredAt(2), encode(j.file())
	altered := func(name, scenario, code string, alter func(object) object) {
		s.add(name, scenario, q, j.fileWith(2, alter), malformed(code))
	}
	forged := j.edited(2, raiseAmount)

	s.matters = ambiguousMatters
	s.add("two-lists", `"entries" occurs twice: a forged list, then the honest one.`, q, forged.file().plus("entries", j.objects()), malformed("repeated-key"))
	s.add("two-shops", `"shop" occurs twice.`, q, j.file().plus("shop", otherShop), malformed("repeated-key"))
	altered("two-bodies", "An entry has a forged body, then the honest one.", "repeated-key",
		func(o object) object { return o.with("body", forged[1].body).plus("body", j[1].body) })
	altered("two-bodies-escaped", "An entry has the honest body, then a forged one under an escaped key.", "repeated-key",
		func(o object) object {
			return o.with("hash", raw(encode(j[1].hash)+`,"b\u006fdy":`+encode(forged[1].body)))
		})
	replaced := journal{{kind: "NOTE", at: minute(1), body: "\"\ufffd\""}}.chained()
	s.add("invalid-utf8", "A byte that is not UTF-8 stands where the anchored text has U+FFFD.", replaced.anchoredAt(1), swap(encode(replaced.file()), "\ufffd", "\xff"), malformed("not-json"))
	s.add("lone-surrogate", "A lone surrogate stands where the anchored text has U+FFFD.", replaced.anchoredAt(1), swap(encode(replaced.file()), "\ufffd", `\ud800`), malformed("not-json"))
	s.add("text-after-the-end", "A second journal follows the first.", q, text+encode(forged.file()), malformed("not-json"))

	s.matters = shapeMatters
	s.add("empty-file", "The file is empty.", q, "", malformed("not-json"))
	s.add("cut-short", "The download stopped before the closing brackets.", q, text[:len(text)-2], malformed("not-json"))
	s.add("bare-list", "The file is only the list of entries.", q, j.objects(), malformed("wrong-type"))
	s.add("no-shop", "The file names no shop.", q, j.file().without("shop"), malformed("missing-field"))
	s.add("no-list", `The file has no "entries".`, q, j.file().without("entries"), malformed("missing-field"))
	s.add("null-list", `"entries" is null.`, q, j.file().with("entries", nil), malformed("wrong-type"))
	s.add("short-shop", "The shop lacks a digit.", q, j.file().with("shop", shop[:41]), malformed("wrong-type"))
	altered("no-invoice-key", "An entry lacks the key of its null invoice.", "missing-field", func(o object) object { return o.without("invoice") })
	altered("no-hash", "An entry has no hash.", "missing-field", func(o object) object { return o.without("hash") })
	altered("short-hash", "A hash lacks two digits.", "wrong-type", func(o object) object { return o.with("hash", j[1].hash[2:]) })
	altered("run-as-text", "A run is a string.", "wrong-type", func(o object) object { return o.with("run", "2") })
	altered("run-as-fraction", "A run is written 2.0.", "wrong-type", func(o object) object { return o.with("run", raw("2.0")) })
	altered("body-as-object", "A body is an object, not the string that holds it.", "wrong-type", func(o object) object { return o.with("body", raw(j[1].body)) })
	s.add("malformed-and-broken", "The first entry breaks the chain, and the second has no kind. Malformed outranks mismatch.", q,
		j.edited(1, raiseAmount).fileWith(2, func(o object) object { return o.without("kind") }), malformed("missing-field"))

	s.matters = limitsMatter
	largest, over := sized(16*mebibyte), sized(16*mebibyte+1)
	s.add("largest-entry", "An entry whose hashed text is 16 MiB, which is the limit.", largest.anchoredAt(1), largest.file(), verified)
	s.add("entry-too-large", "An anchored entry of one byte more.", over.anchoredAt(1), over.file(), malformed("too-large"))
}
