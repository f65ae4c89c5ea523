package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/anchorlog/anchorlog/proof/conformance"
)

// shown adds a case in which the whole plot is anchored, and the proof shows the labelled entries.
func (s *suite) shown(name, scenario string, p plot, labels string, expect conformance.Answer) {
	j := p.journal()
	s.add(name, scenario, j.anchoredAt(len(j)), decisionProof(j.proofs(labels, len(j))), expect)
}

// told is shown with all the entries.
func (s *suite) told(name, scenario string, p plot, expect conformance.Answer) {
	s.shown(name, scenario, p, p.labels(), expect)
}

func decisionCases(s *suite) {
	honestDecisionCases(s)
	anchoringCases(s)
	membershipCases(s)
	completenessCases(s)
	summaryCases(s)
	bodyCases(s)
}

func honestDecisionCases(s *suite) {
	s.matters = honestMatters
	j := tell(whole).journal()
	s.add("whole", "Every kind of member, under three anchors, with a payment state after the MANIFEST.", j.anchoredAt(2, 9, 10), decisionProof(j.proofs(whole, 2, 9, 10)), verified)
	s.told("held", "A decision with no rule check and no payment: their parts of the summary are empty.",
		tell("session agent manifest").set("agent", "choice", "HOLD").edit("manifest", func(d *draft) {
			d.body = dict{"amount": "", "choice": "HOLD", "payment": "", "reason_hex": hexOf(reason), "session": session, "supplier_hex": "", "tx": ""}
		}), verified)
	s.shown("other-order", "The proofs are not in journal order.", tell("sent "+short), "manifest paid agent check session sent", verified)
	s.shown("later-payment-left-out", "A payment state after the MANIFEST is not shown.", tell(short+" recorded"), short, verified)
	s.told("early-manifest", "A MANIFEST from before they had a summary.", bare(short), verified)
	s.told("rate-moved", "The payment's amount differs from the rule check's, which the summary gives.", tell(short).set("paid", "amount", "121.07"), verified)
	s.told("amount-from-payment", "With no rule check, the summary's amount is the payment's.", tell("paid session agent manifest").set("manifest", "supplier_hex", ""), verified)
	s.told("last-tx-that-is-set", "The last payment state has no transaction, so the summary gives the one before.",
		tell("check paid sent session agent manifest").set("manifest", "payment", "SUBMITTED"), verified)
	s.told("upper-case-summary", "The MANIFEST's hex is in upper case.", tell(short).set("manifest", "supplier_hex", strings.ToUpper(hexOf(supplier))), verified)
}

func anchoringCases(s *suite) {
	j := tell(short).journal()
	q, proofs := j.anchoredAt(5), j.proofs(short, 5)
	with := func(i int, p object) object {
		return decisionProof(slices.Concat(proofs[:i], []object{p}, proofs[i+1:]))
	}

	s.matters = forgedMatters
	edited := j.edited(3, func(e *entry) { e.body = encode(dict{"id": session, "saw": "nothing"}) })
	s.add("edited-member", "The SESSION's text is changed, and its hash is left.", q, with(2, edited.proof(3, 5)), mismatch("wrong-hash"))
	forged := tell(short).set("session", "saw", "nothing").journal()
	s.add("forged-tree", "The whole decision is forged, and agrees with itself.", q, decisionProof(forged.proofs(short, 5)), mismatch("wrong-root"))
	s.add("spoiled-body", "A changed letter also spoils a body's JSON. The change is the finding.", q,
		with(2, j.edited(3, func(e *entry) { e.body = swap(e.body, "}", "]") }).proof(3, 5)), mismatch("wrong-hash"))
	s.add("inner-number", "One inner proof has a wrong number.", q, with(1, proofs[1].with("number", 9)), mismatch("wrong-number"))

	s.matters = rewriteMatters
	s.add("later-anchor", "The rule check is proved under the MANIFEST's anchor, though an earlier one covers it.", j.anchoredAt(1, 5), decisionProof(proofs), unverified("later-anchor"))
	fork := tell(short+" recorded").set("manifest", "choice", "HOLD").journal()
	s.add("forked", "A payment state follows another MANIFEST than the one shown. Both histories are anchored.", then(q, fork.anchoredAt(6)),
		decisionProof(append(slices.Clone(proofs), fork.proof(6, 6))), mismatch("forked-entries"))

	s.matters = shopMatters
	s.add("other-shop", "The proof names another shop, and the inner proofs name the expected one.", q, decisionProof(proofs).with("shop", otherShop), mismatch("wrong-shop"))
	s.add("inner-shop", "One inner proof names another shop.", q, with(1, proofs[1].with("shop", otherShop)), mismatch("wrong-shop"))

	s.matters = uncheckedMatters
	s.add("no-anchors", "The shop has never anchored.", noAnchors, decisionProof(proofs), unverified("no-anchors"))
	s.add("manifest-not-anchored", "The MANIFEST's anchor is not on the chain.", j.anchoredAt(4), decisionProof(j.proofs(short, 4, 5)), unverified("beyond-anchors"))
	s.matters = rankMatters
	s.add("incomplete-and-node-down", "A listed entry is left out, and the anchors cannot be read.", nodeDown, decisionProof(proofs[1:]), mismatch("missing-entry"))
	s.add("forged-behind-later-anchor", "One entry uses a later anchor, and the next leads to a root that is not anchored.", j.anchoredAt(1, 5),
		with(4, tell(short).set("manifest", "note", "").journal().proof(5, 5)), mismatch("wrong-root"))

	s.matters = shapeMatters
	s.add("no-invoice", "The proof names no invoice.", q, decisionProof(proofs).without("invoice"), malformed("missing-field"))
	s.add("null-proofs", `"proofs" is null.`, q, decisionProof(nil).with("proofs", nil), malformed("wrong-type"))
	s.matters = ambiguousMatters
	s.add("two-invoices", `"invoice" occurs twice.`, q, decisionProof(proofs).with("invoice", "INV-2").plus("invoice", invoice), malformed("repeated-key"))
}

func membershipCases(s *suite) {
	const least = "session agent manifest"
	foreign, second := mismatch("foreign-entry"), mismatch("second-entry")

	s.matters = "Anchored entries of other decisions could be put together into one that was never made."
	j := bare(least).journal()
	honest := decisionProof(j.proofs(least, 3))
	s.add("relabelled-invoice", "An honest proof is labelled with another invoice.", j.anchoredAt(3), honest.with("invoice", "INV-2"), foreign)
	s.add("relabelled-session", "An honest proof is labelled with another session.", j.anchoredAt(3), honest.with("session", "s2"), foreign)
	s.told("agent-of-other-invoice", "The listed AGENT is about another invoice.", bare(least).about("agent", "INV-2"), foreign)
	s.told("agent-of-other-session", "The listed AGENT is of another session.", bare(least).set("agent", "session", "s2"), foreign)
	s.told("other-session", "The listed SESSION has another id.", bare(least).set("session", "id", "s2"), foreign)
	s.told("manifest-of-other-invoice", "The MANIFEST is about another invoice.", bare(least).about("manifest", "INV-2"), foreign)
	s.told("manifest-of-other-session", "The MANIFEST is of another session.", bare(least).set("manifest", "session", "s2"), foreign)
	s.told("payment-of-other-invoice", "A payment state after the MANIFEST is for another invoice.", bare(least+" paid").about("paid", "INV-2"), foreign)
	s.told("payment-of-other-session", "A payment state after the MANIFEST is of another session.", bare(least+" paid").set("paid", "session", "s2"), foreign)
	s.told("other-check", "The listed DECISION has another fingerprint than the AGENT.", bare("check "+least).set("check", "fingerprint", "f2"), foreign)
	s.told("check-of-other-invoice", "The listed DECISION is about another invoice.", bare("check "+least).about("check", "INV-2"), foreign)
	s.told("check-after-choice", "The listed DECISION was written after the AGENT.", bare("session agent check manifest"), foreign)
	s.told("answer-to-other-check", "The listed ANSWER has another fingerprint than the AGENT.", bare("answer "+least).set("answer", "fingerprint", "f2"), foreign)
	s.told("answer-after-choice", "The listed ANSWER was written after the AGENT.", bare("session agent answer manifest"), foreign)
	s.told("other-run", "The listed RUN is not the DECISION's.", bare("run check "+least).edit("run", func(d *draft) { d.run = 2 }), foreign)
	s.told("run-without-check", "A RUN is listed, and no DECISION.", bare("run "+least), foreign)
	s.told("other-policy", "The listed POLICY is not the one that the RUN names.", bare("policy run check "+least).set("policy", "policy", "p2"), foreign)
	s.told("policy-without-run", "A POLICY is listed, and no RUN.", bare("policy check "+least), foreign)
	s.told("policy-after-run", "The listed POLICY was written after the RUN.", bare("run policy check "+least), foreign)
	s.told("other-kind", "An EXPLANATION is listed, which no decision holds.", bare("answer "+least).edit("answer", func(d *draft) { d.kind = "EXPLANATION" }), foreign)
	nameless := bare(least).set("session", "id", nil).set("agent", "session", nil).set("manifest", "session", nil).journal()
	s.add("empty-session", "The session is the empty string, and no entry names one.", nameless.anchoredAt(3), decisionProof(nameless.proofs(least, 3)).with("session", ""), foreign)

	s.matters = "A decision has one choice, made in one session. With none or two, a reader can be shown whichever suits."
	s.add("no-proofs", "The list of proofs is empty.", j.anchoredAt(3), decisionProof(nil), mismatch("no-agent"))
	s.told("no-agent", "The MANIFEST lists no AGENT, and there is none.", bare("session manifest"), mismatch("no-agent"))
	s.told("no-session", "The MANIFEST lists no SESSION, and there is none.", bare("agent manifest"), mismatch("no-session"))
	s.told("two-agents", "Two listed AGENT entries choose differently.", bare("session agent agent' manifest").set("agent'", "choice", "HOLD"), second)
	s.told("two-sessions", "Two listed SESSION entries have the id.", bare("session session' agent manifest"), second)
	s.told("two-manifests", "A second MANIFEST lists the first.", bare("session agent manifest' manifest"), second)
	s.told("two-checks", "Two listed DECISION entries have the fingerprint.", bare("check check' "+least), second)
	s.shown("entry-twice", "A payment state after the MANIFEST is shown twice, like two payments.", bare(least+" paid"), least+" paid paid", mismatch("repeated-entry"))
}

func completenessCases(s *suite) {
	s.matters = "Leaving out or slipping in one entry, such as the owner's refusal, turns the story around."
	answered := bare("answer session agent manifest")
	s.shown("listed-entry-left-out", "The owner's REJECT is listed and not shown.", answered.set("answer", "verdict", "REJECT"), "session agent manifest", mismatch("missing-entry"))
	s.shown("entry-swapped", "An unlisted ANSWER is shown in place of the listed one.", bare("answer answer' session agent manifest").listing("answer session agent"),
		"answer' session agent manifest", mismatch("unlisted-entry"))
	s.told("unlisted-answer", "An ANSWER is shown that the MANIFEST does not list.", answered.listing("session agent"), mismatch("unlisted-entry"))
	s.told("unlisted-payment", "A PAYMENT from before the MANIFEST is shown and not listed.", bare("paid session agent manifest").listing("session agent"), mismatch("unlisted-entry"))
	s.told("session-after-manifest", "The SESSION was written after the MANIFEST.", bare("agent manifest session"), mismatch("unlisted-entry"))
	s.told("listed-twice", "The MANIFEST lists one hash twice.", answered.listing("answer answer session agent"), mismatch("repeated-entry"))

	s.matters = "Without a MANIFEST nothing shows that no entry was left out, and anyone can strip one from a proof."
	s.shown("no-manifest", "The MANIFEST is not shown.", tell(short), "paid session agent", unverified("no-manifest"))
	s.shown("no-manifest-and-foreign", "No MANIFEST, and a payment of another session.", tell(short).set("paid", "session", "s2"), "paid session agent", mismatch("foreign-entry"))
}

func summaryCases(s *suite) {
	s.matters = "The contract shows only the summary, so a false one tells the explorer another story than the entries."
	for key, value := range map[string]string{
		"choice": "HOLD", "reason_hex": hexOf("Approved"), "supplier_hex": hexOf("Acme"), "amount": "120.50", "payment": "FAILED", "tx": "",
	} {
		name := "summary-" + strings.TrimSuffix(key, "_hex")
		s.told(name, fmt.Sprintf("The MANIFEST gives %s as %q, which its entries do not.", key, value), tell(short).set("manifest", key, value), mismatch("wrong-summary"))
	}
	s.told("summary-of-later-payment", "The summary gives a payment state that was written after the MANIFEST.",
		tell(short+" recorded").set("manifest", "payment", "RECORDED"), mismatch("wrong-summary"))
}

func bodyCases(s *suite) {
	least := bare("session agent manifest")
	s.matters = ambiguousMatters
	s.told("body-repeats-key", "The anchored AGENT has two choices.", least.repeating("agent", `"choice":"HOLD"`), malformed("body-repeats-key"))
	s.told("body-repeats-inner-key", "The anchored SESSION has two results for one tool call.", least.set("session", "trace", raw(`[{"saw":"1","saw":"2"}]`)), malformed("body-repeats-key"))

	s.matters = shapeMatters
	s.told("body-not-json", "The anchored SESSION's body is not JSON.", least.set("session", "steps", raw("NaN")), malformed("bad-body"))
	j := least.journal().edited(1, func(e *entry) { e.body = "null" }).chained()
	s.add("body-not-object", "The anchored SESSION's body is null.", j.anchoredAt(3), decisionProof(j.proofs(least.labels(), 3)), malformed("bad-body"))
	s.told("manifest-without-list", "The anchored MANIFEST's list is null.", least.set("manifest", "entries", nil), malformed("bad-manifest"))
	s.told("manifest-lists-no-hash", "The anchored MANIFEST lists a number.", least.set("manifest", "entries", []any{1}), malformed("bad-manifest"))

	s.matters = limitsMatter
	s.told("deepest-body", "A body nested 256 deep, which is the limit.", least.set("session", "trace", raw(nested(255))), verified)
	s.told("body-too-deep", "A body nested 257 deep.", least.set("session", "trace", raw(nested(256))), malformed("body-too-deep"))
	s.told("body-too-deep-and-not-json", "A body has NaN, and then nests 257 deep. Depth is tested first.",
		least.set("session", "steps", raw("NaN")).set("session", "trace", raw(nested(256))), malformed("body-too-deep"))
}

func linkCases(s *suite) {
	const least = "session agent manifest"
	j := bare(least).journal()
	q, text := j.anchoredAt(3), encode(decisionProof(j.proofs(least, 3)))
	for len(zipped(text))%3 != 0 { // so that the base64 ends with a whole group
		text += " "
	}
	data := zipped(text)
	link := linkTo(data)

	s.matters = honestMatters
	s.add("honest", "A link to an honest decision.", q, link, verified)
	s.add("fragment-only", "Only the part from # on.", q, link[strings.Index(link, "#"):], verified)
	s.add("mailed", "The link as mail leaves it: in angle brackets, and broken over lines.", q, "<"+link[:76]+"\r\n"+link[76:152]+"\r\n"+link[152:]+">\r\n", verified)
	s.add("more-parameters", "Another parameter follows the proof.", q, link+"&lang=es", verified)

	s.matters = "A link is only a wrapping: all that holds for a decision's proof holds for it."
	s.add("edited", "The choice is changed, and the link is made again.", q, linkTo(zipped(swap(text, "PAY_NOW", "HOLD"))), mismatch("wrong-hash"))
	s.add("other-shop", "The link is for another shop than the expected one.", forOtherShop(q), link, mismatch("wrong-shop"))
	s.add("holds-no-json", "The link unzips to plain words.", q, linkTo(zipped("paid in full")), malformed("not-json"))

	s.matters = "A link that was damaged on its way is no sign of a forgery."
	s.add("no-proof", "The page's address alone.", q, link[:strings.Index(link, "#")], malformed("bad-link"))
	s.add("not-base64", "A character that base64url lacks follows the proof.", q, link+"*AAA", malformed("bad-link"))
	s.add("not-zipped", "The proof is encoded without gzip.", q, linkTo(text), malformed("bad-link"))
	s.add("cut-short", "The second half is lost.", q, linkTo(data[:len(data)/2]), malformed("bad-link"))
	s.add("bytes-after-gzip", "Bytes that are no gzip member follow the proof.", q, linkTo(data+"and then some more"), malformed("bad-link"))
	s.add("wrong-checksum", "The proof is whole, and gzip's checksum is not its own.", q, linkTo(data[:len(data)-8]+"\x00\x00\x00\x00"+data[len(data)-4:]), malformed("bad-link"))

	s.matters = limitsMatter
	s.add("largest", "The link unzips to 64 MiB, which is the limit.", q, linkTo(zipped(padded(text, 64*mebibyte))), verified)
	s.add("too-large", "The link unzips to one byte more.", q, linkTo(zipped(padded(text, 64*mebibyte+1))), malformed("too-large"))
}

func proveDecisionCases(s *suite) {
	// The journal has one anchor, of size entries, and the question names the session if one is given.
	ask := func(name, scenario string, p plot, size int, session string, expect conformance.Answer) {
		j := p.journal()
		q := j.anchoredAt(size)
		q.Invoice, q.Session = invoice, session
		s.add(name, scenario, q, j.file(), expect)
	}
	const least = "session agent manifest"

	s.matters = "A proof with other entries than these is refused by checkers, or discloses more than the dispute needs."
	ask("whole", "Every kind of member.", tell(whole), 10, session, gives("1 2 3 4 5 6 7 8 9 10"))
	ask("among-others", "An older POLICY and DECISION with the same marks, a later RUN with the number, a late ANSWER, and another invoice's payment.",
		bare("policy' policy run check' check run' paid session agent manifest answer").about("paid", "INV-2").listing("policy run check session agent"), 11, session, gives("2 3 5 8 9 10"))
	ask("only-session", "No session is named, and the invoice has one.", bare(least), 3, "", gives("1 2 3"))
	twice := bare(least+" session' agent' manifest'").set("session'", "id", "s2").set("agent'", "session", "s2").
		edit("manifest'", func(d *draft) { d.body, d.lists = dict{"session": "s2"}, "session' agent'" })
	ask("second-session", "The invoice was decided in two sessions, and the second is named.", twice, 6, "s2", gives("4 5 6"))
	ask("later-payment-not-anchored", "A payment state is newer than the last anchor, and is left out.", bare(least+" paid"), 3, session, gives("1 2 3"))
	ask("no-manifest", "A decision from before there were manifests is still proved entry by entry.", tell("session agent"), 2, session, gives("1 2"))

	s.matters = "A lone proof of this decision would pass. Only the journal shows that it is not the whole story."
	ask("second-agent", "A second AGENT follows the MANIFEST.", bare(least+" agent'").set("agent'", "choice", "HOLD"), 4, session, mismatch("second-entry"))
	ask("second-session-entry", "A second SESSION with the id follows the MANIFEST.", bare(least+" session'"), 4, session, mismatch("second-entry"))
	ask("second-manifest", "A second MANIFEST follows the first.", bare(least+" manifest'"), 4, session, mismatch("second-entry"))
	ask("manifest-omits-answer", "The MANIFEST does not list the owner's REJECT.", bare("answer "+least).set("answer", "verdict", "REJECT").listing("session agent"), 4, session, mismatch("unlisted-entry"))
	ask("manifest-lists-older-check", "The MANIFEST lists an older DECISION than the last one with the fingerprint.", bare("check' check "+least).listing("check' session agent"), 5, session, mismatch("unlisted-entry"))

	s.matters = ambiguousMatters
	hidden := bare(least+" agent'").set("agent'", "choice", "HOLD")
	ask("second-agent-by-first-key", "A second AGENT names this session, and then another.", hidden.set("agent'", "session", "s2").repeating("agent'", `"session":"s1"`), 4, session, malformed("body-repeats-key"))
	ask("second-agent-by-last-key", "A second AGENT names another session, and then this one.", hidden.repeating("agent'", `"session":"s2"`), 4, session, malformed("body-repeats-key"))
	ask("second-agent-behind-nan", "A second AGENT has NaN, which Python reads, before its session.", hidden.repeating("agent'", `"cost":NaN`), 4, session, malformed("bad-body"))
	ask("answer-behind-lone-surrogate", "An unlisted REJECT has a lone surrogate, which JavaScript reads, before its fingerprint.",
		bare("answer "+least).set("answer", "verdict", "REJECT").repeating("answer", `"by":"\ud800"`).listing("session agent"), 4, session, malformed("bad-body"))
	s.matters = "Anyone can add entries after the last anchor, so they must not excuse what is anchored."
	ask("second-agent-and-late-manifest", "Two AGENT entries are anchored, and the MANIFEST is not.", bare("session agent agent' manifest").set("agent'", "choice", "HOLD"), 3, session, mismatch("second-entry"))
	s.matters = honestMatters
	ask("unreadable-stranger", "An AGENT of another session has a repeated key.", hidden.set("agent'", "session", "s2").repeating("agent'", `"choice":"ASK"`), 4, session, gives("1 2 3"))

	s.matters = uncheckedMatters
	ask("not-anchored", "The whole decision is newer than the last anchor.", bare("run "+least).listing("session agent"), 1, session, unverified("not-anchored"))
	ask("manifest-not-anchored", "The last anchor ends between the AGENT and the MANIFEST.", bare(least), 2, session, unverified("not-anchored"))

	s.matters = usageMatters
	ask("no-such-session", "The invoice was decided, in another session than the one named.", bare(least), 3, "s2", malformed("no-such-decision"))
	ask("no-such-invoice", "No session is named, and the invoice was never decided.", tell("check"), 1, "", malformed("no-such-decision"))
	ask("several-sessions", "The invoice was decided in two sessions, and none is named.", twice, 6, "", malformed("several-decisions"))
}

func arcProofCases(s *suite) {
	j := tell(short).journal()
	q, honest := j.anchoredAt(2, 5), decisionProof(j.proofs(short, 2, 5))

	// The MANIFEST is the last of five entries: its path is one hash, and its anchor is the second.
	text := j[4].text(j[3].hash)
	value := fmt.Sprintf("0x%064x%064s%064x%064x%064x%064x%064x%s%064x%x%s",
		32, shop[2:], 1, 4, 160, 224, 1, j.root(4), len(text), text, strings.Repeat("00", -len(text)&31))
	s.matters = "The contract refuses any other bytes."
	s.add("honest", "The value for an honest decision.", q, honest, gives(value))

	s.matters = "The contract sees only the MANIFEST, so it would confirm a decision whose proof does not check."
	s.add("incomplete", "A listed entry is left out.", q, decisionProof(j.proofs("paid session agent manifest", 2, 5)), mismatch("missing-entry"))
	s.told("wrong-summary", "The MANIFEST's summary contradicts its entries.", tell(short).set("manifest", "choice", "HOLD"), mismatch("wrong-summary"))
	s.add("no-manifest", "The proof has no MANIFEST.", q, decisionProof(j.proofs("session agent", 5)), unverified("no-manifest"))
}
