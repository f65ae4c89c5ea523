package view

import (
	"cmp"
	"strings"

	"github.com/anchorlog/anchorlog/proof"
)

// A Verdict is how a check ended, and what the reader can do about it.
type Verdict struct {
	Name proof.Verdict `json:"name"`
	Code string        `json:"code"`
	// Message is an error's: it starts in lower case, and has no full stop.
	Message string `json:"message"`
	Next    string `json:"next"`
	// Retry is set if the same check may end otherwise later.
	Retry bool `json:"retry"`
}

func judge(err error, success string) *Verdict {
	fault := proof.Classify(err)
	if fault == nil {
		return &Verdict{Name: proof.Verified, Message: success}
	}
	next := adviceByCode[fault.Code]
	if ofNode(fault.Code) {
		next = "Nothing is proved either way. Check your connection and try again, or choose another node below."
	}
	retry := fault.Verdict == proof.Unverified && (adviceByCode[fault.Code] == "" || next == afterAnchor)
	return &Verdict{fault.Verdict, fault.Code, fault.Message, cmp.Or(next, adviceByVerdict[fault.Verdict]), retry}
}

func ofNode(code string) bool { return strings.HasPrefix(code, "node") }

var adviceByVerdict = map[proof.Verdict]string{
	proof.Mismatch:   "Do not rely on it. Keep it as you received it, print this page, and ask the business to explain the difference.",
	proof.Unverified: "Nothing is proved either way, so do not rely on it yet. Try again later, or with another node.",
	proof.Malformed:  "Ask the sender for the journal or the proof again, as it was downloaded, and open it without editing it.",
}

const (
	otherNetwork = "The node may be on another network, or this site may be set up wrongly. Choose another node below, or tell whoever runs this site."
	afterAnchor  = "Nothing is proved yet. Try again after the agent's next anchor, which usually comes within a day."
	wholeJournal = "Do not rely on this alone. Ask the business for the whole journal, and open that here."
)

var adviceByCode = map[string]string{
	"bad-address":    "Copy the address again from the business's own message, or empty the field.",
	"bad-link":       "Ask the sender to save the proof as a file and send that, since mail and chat programs often cut long links.",
	"bad-node-url":   "Correct the node's URL below, or empty the field to use this site's node.",
	"beyond-anchors": afterAnchor,
	"file-changed":   "Choose the file again.",
	"later-anchor":   wholeJournal,
	"no-anchors":     "Nothing is proved. Ask the business which network its agent anchors on, and whether it has anchored yet.",
	"no-contract":    otherNetwork,
	"no-manifest":    "Do not take the entries that it shows for the whole decision. Ask the business what else its journal holds on this invoice.",
	"not-anchored":   "Nothing is proved yet. Ask for a new copy of the journal after the agent's next anchor.",
	"older-copy":     "Ask the business for a new copy. Keep this one: you can compare the two here.",
	"wrong-chain":    otherNetwork,
	"wrong-contract": otherNetwork,
	"wrong-shop":     "Do not rely on it: anyone can make a shop and anchor a forgery under it. Confirm the address with the business.",
}
