// Package arc reads anchors from Arc, or from any other EVM chain that has the JournalAnchor contract.
//
// Start with [Dial], and hand the [Reader] to [proof.NewVerifier]:
//
//	reader, err := arc.Dial(arc.Testnet().Config(), arc.Testnet().Node)
//	report, err := proof.NewVerifier(reader, shop).Audit(ctx, file)
//
// The node is trusted: one that lies can make a forgery pass. Give several, run by different parties,
// and all must agree. Whatever goes wrong with a node is [proof.Unverified], never a mismatch.
//
// In a browser, where Dial is left out to keep the page small, use [NewReader] with a [Caller] over fetch.
// This package links no go-ethereum. To write anchors see arc/anchorer, and for a chain to test on, arc/arctest.
package arc
