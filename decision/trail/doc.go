// Package trail keeps the ticks of a deterministic evaluator in a journal, and checks them once they are anchored.
//
// A tick is a [Thought]: what woke the evaluator, the state and yields that it read, what it proposed, what its policy
// said, and the transaction that it sent. [Append] writes thoughts as they happen, [Import] reads an export of Compass,
// and [Export] gives the records back. Each record is one ordinary entry, so anchoring, proofs and the witness apply
// unchanged.
//
// The rest of the package takes a [proof.Journal], and so sees only what anchors cover. [Entries] answers queries.
// Three checks, each of which returns nil only if it verified, test what the records say:
//
//   - [CheckPolicies]: each tick ran under the policy that the last update set.
//   - [Replay]: the evaluator, run again on the recorded inputs, decides the same.
//   - [Confirm]: each transaction succeeded on its chain, and involves the record's account.
//
// # Stored form
//
// An entry's kind is [Kind], and its body is the record in canonical JSON, with every key and every digit. Its invoice
// is "trail:", the account in lower case, ":" and the record's id, so that a store finds a record by its index.
package trail

// Kind is the kind of the journal entries that hold records. A different stored form would take a different kind.
const Kind = "TRAIL"
