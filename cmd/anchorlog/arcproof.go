package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newArcProofCommand) }

func newArcProofCommand() *cobra.Command {
	var node chainFlags
	var contract string
	var ask bool
	cmd := &cobra.Command{
		Use:   "arc-proof {FILE | LINK}",
		Short: "Print the value with which the DecisionVerifier contract confirms a decision",
		Long: `Check a decision's proof, then print the value with which the DecisionVerifier contract confirms it.

It prints the contract's page in the explorer, a blank line and the value. Paste the value into
"verify" on that page; no wallet is needed. The report goes to standard error. The contract sees
only the decision's MANIFEST, so it shows less than check-proof does.`,
		Example: "  anchorlog arc-proof decision.json --network testnet --ask",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := dialWithVerifier(&node, contract); err != nil {
				return err
			}
			out := newOutput(cmd)
			out.reportAside()
			p, verifier, err := readProof(cmd, out, &node, args[0])
			if err != nil {
				return err
			}
			if p.Decision == nil {
				return proof.Malformed.Errorf("not-a-decision", "this is the proof of one entry, and the contract confirms a decision: make its proof with prove --invoice")
			}
			product, err := arcProof(cmd.Context(), out, node.dialled, verifier, *p.Decision, ask)
			if err == nil {
				err = printProduct(out, cmd.OutOrStdout(), product)
			}
			return out.finish(err, "this decision was anchored on the chain, unchanged")
		},
	}
	node.add(cmd)
	cmd.Flags().StringVar(&contract, "verifier", "", "the DecisionVerifier's `address` (default embco's, on Arc)")
	cmd.Flags().BoolVar(&ask, "ask", false, "also call the contract and compare its answer with ours; this sends the MANIFEST to the node")
	return cmd
}

// dialWithVerifier makes the flags' reader use the DecisionVerifier at that address, if one is given.
func dialWithVerifier(node *chainFlags, address string) error {
	config, urls, err := node.nodes()
	if err != nil || address == "" {
		return err
	}
	if config.Verifier, err = parseAddress("--verifier", address); err != nil {
		return err
	}
	if node.dialled, err = arc.Dial(config, urls...); err != nil {
		return usageError("%v", err)
	}
	return nil
}

// arcProof returns what to print for a proof that checks.
func arcProof(ctx context.Context, out *output, reader *arc.Reader, verifier *proof.Verifier, p decision.Proof, ask bool) ([]byte, error) {
	d, err := decision.Check(ctx, verifier, p)
	if err != nil {
		return nil, err
	}
	record := d.Manifest().Record()
	manifest := p.Proofs[slices.IndexFunc(p.Proofs, func(inner proof.Proof) bool { return inner.Number == record.Number })]
	input, err := arc.VerifierInput(manifest, d.Manifest().Anchor())
	if err != nil {
		return nil, err
	}
	network, err := reader.Network(ctx)
	if err != nil {
		return nil, err
	}
	if ask {
		if err := askContract(ctx, out, reader, manifest); err != nil {
			return nil, err
		}
	} else if !plainManifest(record) {
		out.printf("The contract cannot read this MANIFEST, and will refuse it. That is no mismatch: it takes one fixed set of keys, " +
			"and no quote, backslash or control character in a value such as the invoice.\n")
	}

	value := fmt.Sprintf("0x%x", input)
	out.fields["value"], out.fields["contract_can_read"] = value, plainManifest(record)
	where := "No DecisionVerifier is known for this chain and anchor contract: name one with --verifier."
	if network.Verifier != (chain.Address{}) {
		out.fields["verifier"], out.fields["verifier_url"] = network.Verifier, network.VerifierURL()
		where = cmp.Or(network.VerifierURL(), network.Verifier.String())
	}
	return fmt.Appendf(nil, "%s\n\n%s\n", where, value), nil
}

func askContract(ctx context.Context, out *output, reader *arc.Reader, manifest proof.Proof) error {
	opinion, err := reader.AskVerifier(ctx, manifest)
	if err != nil {
		return err
	}
	found := opinion.Finding
	if opinion.Agreement == arc.Agrees && !found.Accepted { // our own second check failed too
		return proof.Unverified.Errorf("node-behind", "the node no longer shows the anchor that it has just given, so the contract's answer does not count: try again, or use another node")
	}
	out.fields["contract"] = opinion
	if found.Answer != "" {
		out.printf("The contract answers: %s\n", found.Answer)
	}
	if found.Accepted {
		for _, line := range [][2]string{
			{"Shop", found.Shop.String()}, {"Owner", found.Owner.String()}, {"Invoice", found.Invoice}, {"Choice", found.Choice},
			{"Reason", found.Reason}, {"Amount", found.Amount}, {"Supplier", found.Supplier}, {"Payment", found.Payment},
			{"Transaction", found.PaymentTx}, {"Anchored", minute(found.AnchoredAt)},
		} {
			if line[1] != "" {
				out.printf("  %-12s %s\n", line[0], line[1])
			}
		}
	}
	if opinion.Agreement == arc.Contradicts {
		return proof.Mismatch.Errorf("verifier-disagrees", "%s", opinion.Why)
	}
	out.printf("%s\n", opinion.Why)
	return nil
}

// plainManifest foretells whether DecisionVerifier can read a MANIFEST, which it does at fixed places
// in the text. It is for a warning, and no verdict rests on it.
func plainManifest(r chain.Record) bool {
	var body map[string]any
	needsEscape := func(c rune) bool { return c == '"' || c == '\\' || c < ' ' }
	return json.Unmarshal([]byte(r.Body), &body) == nil && !strings.Contains(r.Body, `\`) && !strings.ContainsFunc(*r.Invoice, needsEscape) &&
		slices.Equal(slices.Sorted(maps.Keys(body)), []string{"amount", "choice", "entries", "payment", "reason_hex", "session", "supplier_hex", "tx"})
}
