package arc

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

const (
	verify        = 0x8e760afe // verify(bytes)
	journalAnchor = 0xcf94a547 // journalAnchor()
)

// VerifierInput returns the value for DecisionVerifier.verify, from the proof of a decision's MANIFEST and
// the anchor that checking it gave. An explorer's form takes it in hex, after 0x.
func VerifierInput(manifest proof.Proof, anchor proof.Anchor) ([]byte, error) {
	if anchor.Number == 0 || anchor.Head != manifest.Head {
		return nil, proof.Malformed.Errorf("other-anchor", "the proof of entry %d does not use anchor %d", manifest.Number, anchor.Number)
	}
	return verifierInput(manifest, anchor.Number-1)
}

func verifierInput(manifest proof.Proof, anchorIndex uint64) ([]byte, error) {
	text, err := manifest.Entry.Text(manifest.Previous)
	if err != nil {
		return nil, proof.Classify(err)
	}
	path := make([]abi.Value, len(manifest.Path))
	for i, hash := range manifest.Path {
		path[i] = abi.Word(hash)
	}
	return abi.Encode(abi.Tuple(abi.Address(manifest.Shop), abi.Uint(anchorIndex), abi.Uint(manifest.Index), abi.Array(path), abi.Bytes(text))), nil
}

// Agreement is how DecisionVerifier's answer stands to our own check of the same MANIFEST.
type Agreement string

const (
	// Agrees means that both accept it and read the same summary, or that both refuse it.
	Agrees Agreement = "agrees"
	// Abstains means that we accept it and the contract cannot judge it: its shape or size is beyond the contract,
	// or the shop is not from the contract's factory. That is no mismatch.
	Abstains Agreement = "abstains"
	// Contradicts means that one accepts what the other refuses, or that they read different summaries.
	Contradicts Agreement = "contradicts"
)

// Opinion is DecisionVerifier's answer, compared with ours. It is no verdict: the contract sees only the MANIFEST,
// so it accepts decisions whose other entries are forged or missing.
type Opinion struct {
	Agreement Agreement `json:"agreement"`
	Why       string    `json:"why"` // one sentence of ours
	Finding   Finding   `json:"finding"`
	Input     []byte    `json:"-"` // what the contract was asked
}

// Finding is what DecisionVerifier returns. Unless Accepted, only Answer and Shop are set.
// Its texts come from the journal and the node, so escape them for display.
type Finding struct {
	Accepted   bool          `json:"accepted"`
	Answer     string        `json:"answer"`
	Shop       chain.Address `json:"shop"`
	Owner      chain.Address `json:"owner,omitzero"` // as the shop itself claims
	Invoice    string        `json:"invoice,omitzero"`
	Choice     string        `json:"choice,omitzero"`
	Reason     string        `json:"reason,omitzero"`
	Amount     string        `json:"amount,omitzero"`
	Supplier   string        `json:"supplier,omitzero"`
	Payment    string        `json:"payment,omitzero"`
	PaymentTx  string        `json:"payment_tx,omitzero"`
	DecidedAt  string        `json:"decided_at,omitzero"`
	Records    uint64        `json:"records,omitzero"`
	AnchoredAt time.Time     `json:"anchored_at,omitzero"`
}

// AskVerifier checks the proof of a decision's MANIFEST, has DecisionVerifier check it too, and compares the two.
// That sends the MANIFEST to the nodes. The proof may be one that fails: an error means only that no opinion was had.
func (r *Reader) AskVerifier(ctx context.Context, manifest proof.Proof) (Opinion, error) {
	network, err := r.Network(ctx)
	if err != nil {
		return Opinion{}, err
	}
	if network.Verifier == (chain.Address{}) {
		return Opinion{}, proof.Unverified.Errorf("unknown-verifier", "no DecisionVerifier is known for this chain and anchor contract, so its address must be given")
	}
	entry, ours := proof.NewVerifier(r, manifest.Shop).Check(ctx, manifest)
	index := entry.Anchor().Number - 1
	if ours != nil {
		if !refuses(ours) && !lacksAnchor(ours) {
			return Opinion{}, ours
		}
		if index, err = r.firstOfSize(ctx, manifest.Shop, manifest.Head.Size); err != nil {
			return Opinion{}, err
		}
	}
	var opinion Opinion
	if opinion.Input, err = verifierInput(manifest, index); err != nil {
		return Opinion{}, err
	}
	findings, err := rpc.Agree(ctx, r.client(), "DecisionVerifier's answer", func(ctx context.Context, n *rpc.Node) (finding Finding, err error) {
		err = n.CatchUp(ctx, func() error {
			finding, err = callVerifier(ctx, n, network, opinion.Input)
			if ours == nil && !finding.Accepted && finding.says("no such anchor") {
				return n.Lagging("it has no anchor %d", index+1)
			}
			return err
		})
		return finding, err
	}, func(a, b Finding) bool { return a == b })
	if err == nil && findings[0].Accepted && lacksAnchor(ours) {
		// The anchor was mined meanwhile, or our check met a backend that is behind. Neither is a contradiction.
		if entry, ours = r.checkOnceAnchored(ctx, manifest); ours != nil && !refuses(ours) {
			return Opinion{}, ours
		}
	}
	switch {
	case rpc.CauseOf(err) == rpc.TooLarge && ours == nil:
		opinion.Agreement, opinion.Why = Abstains, "The MANIFEST is too large for the node to put to the contract."
	case err != nil:
		return Opinion{}, err
	default:
		opinion.Finding = findings[0]
		opinion.Agreement, opinion.Why = compare(findings[0], entry, ours)
	}
	return opinion, nil
}

// refuses reports whether a check found fault with the proof itself, which asking again cannot change.
func refuses(err error) bool {
	return proof.VerdictOf(err) == proof.Mismatch || hasCode(err, "later-anchor")
}

func lacksAnchor(err error) bool { return hasCode(err, "no-anchors", "beyond-anchors") }

func hasCode(err error, codes ...string) bool {
	return err != nil && slices.Contains(codes, proof.Classify(err).Code)
}

// checkOnceAnchored checks a proof, and gives the nodes a while to show its anchor.
func (r *Reader) checkOnceAnchored(ctx context.Context, p proof.Proof) (entry proof.Entry, err error) {
	n, err := r.client().First(ctx)
	if err != nil {
		return entry, err
	}
	_ = n.CatchUp(ctx, func() error { // the last check's error says more
		if entry, err = proof.NewVerifier(r, p.Shop).Check(ctx, p); lacksAnchor(err) {
			return n.Lagging("it has no anchor of %d entries", p.Head.Size)
		}
		return nil
	})
	return entry, err
}

// firstOfSize returns the index of the first anchor of at least that size, or else their count.
func (r *Reader) firstOfSize(ctx context.Context, shop chain.Address, size uint64) (uint64, error) {
	tip, err := r.Tip(ctx, shop)
	low, high := uint64(0), tip.Count
	for err == nil && low < high {
		middle := low + (high-low)/2
		var anchors []proof.Anchor
		if anchors, err = r.Anchors(ctx, shop, []uint64{middle}); err == nil && anchors[0].Size < size {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, err
}

func callVerifier(ctx context.Context, n *rpc.Node, network Network, input []byte) (Finding, error) {
	const kind = "a DecisionVerifier"
	// The two calls go apart, so that a MANIFEST that is too large is not taken for a limit on Multicall3.
	replies, err := n.Read(ctx, rpc.Read{To: network.Verifier, Data: abi.Call(journalAnchor)})
	if err != nil {
		return Finding{}, err
	}
	result := abi.Decode(replies[0].Data)
	if registry := result.Address(0); replies[0].Reverted || !result.OK() {
		return Finding{}, n.Unexpected(ctx, network.Verifier, kind)
	} else if registry != network.Contract {
		return Finding{}, proof.Unverified.Errorf("wrong-contract", "the DecisionVerifier at %s reads the anchors at %s, not those at %s", network.Verifier, registry, network.Contract)
	}
	if replies, err = n.Read(ctx, rpc.Read{To: network.Verifier, Data: abi.Call(verify, abi.Bytes(input))}); err != nil {
		return Finding{}, err
	}
	finding, ok := decodeFinding(replies[0].Data)
	if replies[0].Reverted || !ok {
		return Finding{}, n.Unexpected(ctx, network.Verifier, kind)
	}
	return finding, nil
}

func decodeFinding(data []byte) (Finding, bool) {
	result := abi.Decode(data).Tuple(0)
	text := func(i int) string { return printable(result.Bytes(i)) }
	f := Finding{Accepted: result.Bool(0), Answer: text(1), Shop: result.Address(2)}
	if !f.Accepted {
		return f, result.OK()
	}
	f.Owner, f.Invoice, f.Choice, f.Reason, f.Amount = result.Address(3), text(4), text(5), text(6), text(7)
	f.Supplier, f.Payment, f.PaymentTx, f.DecidedAt, f.Records = text(8), text(9), text(10), text(11), result.Uint(12)
	var ok bool
	f.AnchoredAt, ok = rpc.Time(result.Uint(13))
	return f, ok && result.OK()
}

// printable makes UTF-8 of a contract's string, which can be any bytes.
func printable(text []byte) string { return strings.ToValidUTF8(string(text), "\uFFFD") }

func (f Finding) says(phrase string) bool { return strings.Contains(strings.ToLower(f.Answer), phrase) }

// compare knows a refusal's reason only by its words: those of embco's contract and of ours.
func compare(finding Finding, entry proof.Entry, ours error) (Agreement, string) {
	switch {
	case ours != nil && finding.Accepted:
		return Contradicts, fmt.Sprintf("The contract accepts the MANIFEST, but %s.", ours)
	case ours != nil:
		return Agrees, "The contract refuses the MANIFEST too."
	case finding.Accepted:
		if field := difference(finding, entry); field != "" {
			return Contradicts, fmt.Sprintf("The contract reads another %s than the anchored MANIFEST has.", field)
		}
		return Agrees, "The contract finds the MANIFEST anchored, and reads the same decision from it."
	case finding.says("factory"):
		return Abstains, "The contract answers only for shops that its own factory made, and this is another."
	case finding.says("manifest"):
		return Abstains, "The contract cannot read this MANIFEST: it takes one fixed set of keys, and no quote, backslash or control character in a value such as the invoice."
	}
	return Contradicts, "The contract refuses a MANIFEST that the anchors hold."
}

// difference names the first field of the finding that the entry does not bear out.
func difference(finding Finding, entry proof.Entry) string {
	var body struct {
		Amount   string   `json:"amount"`
		Choice   string   `json:"choice"`
		Entries  []string `json:"entries"`
		Payment  string   `json:"payment"`
		Reason   string   `json:"reason_hex"`
		Supplier string   `json:"supplier_hex"`
		Tx       string   `json:"tx"`
	}
	record := entry.Record()
	if record.Kind != "MANIFEST" || record.Invoice == nil || json.Unmarshal([]byte(record.Body), &body) != nil {
		return "kind of entry"
	}
	unhex := func(digits string) string {
		text, _ := hex.DecodeString(digits) // what is not hex then differs
		return printable(text)
	}
	for _, field := range []struct {
		name string
		same bool
	}{
		{"shop", finding.Shop == entry.Shop()},
		{"invoice", finding.Invoice == *record.Invoice},
		{"choice", finding.Choice == body.Choice},
		{"reason", finding.Reason == unhex(body.Reason)},
		{"amount", finding.Amount == body.Amount},
		{"supplier", finding.Supplier == unhex(body.Supplier)},
		{"payment state", finding.Payment == body.Payment},
		{"transaction", finding.PaymentTx == body.Tx},
		{"time of decision", finding.DecidedAt == record.At},
		{"number of records", finding.Records == uint64(len(body.Entries))},
		{"time of anchoring", finding.AnchoredAt.Equal(entry.Anchor().Time)},
	} {
		if !field.same {
			return field.name
		}
	}
	return ""
}
