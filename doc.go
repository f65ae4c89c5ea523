// Package anchorlog lets anyone check what an AI agent saw and decided, without trusting its
// operator. The agent keeps a hash-chained journal and writes its Merkle root on Arc, or on any
// other EVM chain. This package has no code: import only those below that you need.
//
// # Where to start
//
// To check a journal, or the proof of one entry, get a source of anchors from
// [github.com/anchorlog/anchorlog/arc] and pass it to [github.com/anchorlog/anchorlog/proof].
// To prove or check one decision, add [github.com/anchorlog/anchorlog/decision].
//
// To keep a journal, open a [github.com/anchorlog/anchorlog/chain/store], write to it with
// [github.com/anchorlog/anchorlog/decision/record], and anchor it with
// [github.com/anchorlog/anchorlog/arc/anchorer].
//
// To write a checker of your own, see [github.com/anchorlog/anchorlog/proof/conformance], and
// the formats in [github.com/anchorlog/anchorlog/chain] and [github.com/anchorlog/anchorlog/merkle].
//
// # What is proved
//
// A verified entry is, to the byte and in its place, what the shop's agent had written by the time
// of the first anchor that covers it. A verified journal has had no entry changed, removed, added
// or moved under any anchor.
//
// # What is not
//
// Nothing shows that an entry was true, that the agent wrote down all that it did, or that the time
// which an entry states is right. Entries after the last anchor are not covered. The node is
// trusted, and so is whoever told you the shop's address.
package anchorlog
