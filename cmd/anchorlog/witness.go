package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/witness"
)

func init() { register(newWitnessCommand) }

func newWitnessCommand() *cobra.Command {
	var node chainFlags
	var journalName, state string
	cmd := &cobra.Command{
		Use:   "witness --shop ADDRESS",
		Short: "Record when each anchor was first seen, and alert if one changes",
		Long: `Record when each anchor was first seen, and alert if one changes.

Run it on a schedule with your latest copy of the journal, and keep the record where the
agent's operator cannot change it. An ALERT exits with 1, on every run while its cause lasts.`,
		Example: "  anchorlog witness --shop 0x… --journal journal.json --network testnet",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if node.shop == "" {
				return usageError("name the shop to watch with --shop")
			}
			for _, name := range []string{"journal", "state"} {
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return usageError("--%s is empty", name)
				}
			}
			out := newOutput(cmd)
			verifier, err := node.verifier(out, chain.Address{})
			if err != nil {
				return err
			}
			// A copy that cannot be read must not stop the watch, or serving one would blind the witness.
			journal, unreadable := readWitnessCopy(cmd, journalName)

			network, err := node.dialled.Network(cmd.Context())
			if err != nil {
				verifier = proof.NewVerifier(failedSource{err}, verifier.Shop())
			}
			w := witness.Witness{
				Path:    cmp.Or(state, "witness-"+verifier.Shop().String()[2:10]+".json"),
				ChainID: network.ChainID, Contract: network.Contract,
			}
			report, err := w.Check(cmd.Context(), verifier, journal)
			if proof.VerdictOf(err) == proof.Malformed {
				return err
			}
			success := printWitness(out, w, verifier.Shop(), report, journal)
			if out.fields["alert"] = proof.VerdictOf(err) == proof.Mismatch; proof.VerdictOf(err) == proof.Mismatch {
				out.printf("%s: %s\n", out.paint(proof.Mismatch, "ALERT"), sentence(err.Error()))
			}
			return out.finish(proof.Worst(unreadable, err), success)
		},
	}
	node.add(cmd)
	cmd.Flags().StringVar(&journalName, "journal", "", "your copy of the journal, a `file` to hold against every anchor")
	cmd.Flags().StringVar(&state, "state", "", "the record's `file` (default witness-<the shop's first 8 digits>.json)")
	return cmd
}

func readWitnessCopy(cmd *cobra.Command, name string) (*chain.File, error) {
	if name == "" {
		return nil, nil
	}
	in, err := openInput(cmd, name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	file, err := chain.Read(cmd.Context(), in)
	if err != nil {
		return nil, fmt.Errorf("your copy: %w", err)
	}
	return file, nil
}

// A failedSource stands for a node that has failed already. The record and the copy can be checked without it.
type failedSource struct{ err error }

func (s failedSource) Tip(context.Context, chain.Address) (proof.Tip, error) {
	return proof.Tip{}, s.err
}

func (s failedSource) Anchors(context.Context, chain.Address, []uint64) ([]proof.Anchor, error) {
	return nil, s.err
}

// printWitness returns what to say if all is well.
func printWitness(out *output, w witness.Witness, shop chain.Address, report *witness.Report, journal *chain.File) string {
	out.fields["record"], out.fields["anchors"] = w.Path, report.Anchors
	out.printf("Witness of %s, with its record in %s\n", shop, w.Path)
	if !report.Tip.Time.IsZero() {
		out.fields["chain_id"], out.fields["contract"] = w.ChainID, w.Contract
		out.fields["block"], out.fields["block_time"] = report.Tip.Block, report.Tip.Time
		out.printf("Anchors read on chain %d at block %d, of %s\n", w.ChainID, report.Tip.Block, minute(report.Tip.Time))
	}
	if journal != nil {
		out.fields["entries"] = journal.Size()
		out.printf("Your copy: %s\n", counted(journal.Size(), "entry", "entries"))
	}
	out.printf("\n")

	var fresh, unchecked int
	for i, seen := range report.Anchors {
		if i == 0 {
			out.printf("%5s %9s  %-14s  %s\n", "#", "entries", "root", "first seen")
		}
		age := ""
		if seen.New {
			fresh, age = fresh+1, "new"
		}
		if seen.Copy != proof.Verified {
			unchecked++
		}
		out.printf("%5d %9d  %s  %s  %-3s  %s\n", seen.Number, seen.Size, short(seen.Root), minute(seen.FirstSeen), age, out.paint(sightingState(seen, journal)))
		if i == len(report.Anchors)-1 {
			out.printf("\n")
		}
	}
	out.fields["new"], out.fields["not_checked"] = fresh, unchecked

	success := fmt.Sprintf("%s on record (%d new), and none has changed", counted(len(report.Anchors), "anchor", "anchors"), fresh)
	switch {
	case journal == nil:
		return success + "; pass --journal to check a copy too"
	case unchecked > 0:
		return fmt.Sprintf("%s; your copy matches %d and is too short for %d, so download a newer one", success, len(report.Anchors)-unchecked, unchecked)
	}
	return success + "; your copy matches each"
}

func sightingState(seen witness.Sighting, journal *chain.File) (proof.Verdict, string) {
	switch {
	case seen.Now != nil:
		return proof.Mismatch, "ALERT: changed since it was seen"
	case seen.Chain == proof.Mismatch:
		return proof.Mismatch, "ALERT: gone from the chain"
	case seen.Copy == proof.Mismatch:
		return proof.Mismatch, "ALERT: does not match your copy"
	case seen.Chain == proof.Unverified:
		return proof.Unverified, "not confirmed by the node"
	case seen.Copy == proof.Verified:
		return proof.Verified, "matches your copy"
	case journal != nil && seen.Size > journal.Size():
		return proof.Unverified, "not checked yet: beyond your copy"
	}
	return proof.Verified, "on the chain"
}
