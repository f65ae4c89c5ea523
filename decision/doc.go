// Package decision proves and checks one decision of an agent: what it chose, why, what it had read,
// which rules and limits applied, and what became of the payment.
//
// To check a proof that someone gave you, [Read] it (or [ParseLink]) and pass it to [Check], with a
// verifier for the shop that you expect. The [Decision] that comes back is the verified content.
//
// With a journal that a verifier has opened or audited, [Prove] makes the proof of one decision and
// [ProveAll] of each; [Find] and [FindTx] look decisions up. [ReadIndex] checks them all against the
// whole journal, and so sees more than a lone proof can show, such as a second choice for the same
// invoice in the same session.
//
// # What a decision holds
//
// A decision is named by a session and an invoice, which may be any subject. Its entries are:
//
//   - the AGENT entry with that invoice and session, whose fingerprint is the mark;
//   - the SESSION with that id;
//   - each PAYMENT with that invoice and session;
//   - each ANSWER before the AGENT entry with that invoice and the mark;
//   - the last DECISION before the AGENT entry with that invoice and the mark, the first RUN with that
//     DECISION's run, and the last POLICY before that RUN with the same policy;
//   - the MANIFEST with that invoice and session. It lists the hash of each of these that came before
//     it, and sums them up. Only a PAYMENT may come after it.
//
// The AGENT, the SESSION and the MANIFEST are required.
//
// Every error of a check has a verdict: see [proof.Classify].
package decision
