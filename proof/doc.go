// Package proof checks a journal, or one entry of it, against the roots that its shop wrote on a chain.
//
// Trust goes into [NewVerifier]: a [Source] of anchors, such as package arc's reader, and the shop
// that you expect. Evidence goes into the call: [Verifier.Audit] takes a whole journal, and
// [Verifier.Check] takes the [Proof] of one entry. Nothing in the evidence can choose the source or
// the shop. To make proofs, call [Verifier.Open].
//
// A check returns a nil error only if everything holds. Any other error has a [Verdict], for
// errors.Is, and is an [*Error] with a stable code, for errors.As. Content that has passed a check
// is a [Journal] or an [Entry], which nothing else can make.
//
// Verified means that the text is what the shop's agent had written when it anchored. It does not
// mean that the text is true.
package proof
