// Package chain reads and writes hash-chained journals, in embco's format.
//
// Nothing in this package is verified: a forger can make an intact chain. Package proof holds a
// journal against its anchors.
//
// An [Entry] has the hash
//
//	SHA-256("embco-journal-v1" LF previous LF content)
//
// where previous is the hash of the entry before it in lower-case hex (64 zeros for the first),
// and content is the [Canonical] JSON of its at, body, invoice, kind and run. The journal's Merkle
// tree has one leaf an entry, whose data is the 32 bytes of that hash.
//
// [Read] and [Open] take a downloaded journal, and [Write] makes one. To add entries, hand a
// [Draft] to an [Appender], such as the one in package store. Entries are numbered from 1.
package chain
