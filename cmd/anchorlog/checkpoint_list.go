package main

import (
	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func newCheckpointListCommand() *cobra.Command {
	var flags workflowFlags
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "Show a workflow's roles and checkpoints, and check their lineage",
		Example: "  anchorlog checkpoint list --rpc-url $RPC_URL --ledger 0x… --workflow 1",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workflow, err := flags.workflow()
			if err != nil {
				return err
			}
			info, err := workflow.Info(cmd.Context())
			if err != nil {
				return err
			}
			report, err := checkpoint.List(cmd.Context(), workflow, flags.from, flags.to)
			out := newOutput(cmd)
			if report != nil {
				printWorkflow(out, report)
			}
			printRoles(out, info)
			if report == nil {
				return out.finish(err, "")
			}
			if info.ActiveProposal != 0 && report.Status.Profile == checkpoint.Profile {
				p, err := workflow.Proposal(cmd.Context(), info.ActiveProposal)
				if err != nil {
					return err
				}
				printProposal(out, info.ActiveProposal, p)
			}
			printCommitments(out, report)
			return out.finish(err, "the lineage of "+counted(len(report.Results), "checkpoint", "checkpoints")+
				" holds; manifests and artifacts were not read, which is what checkpoint verify does")
		},
	}
	flags.add(cmd)
	flags.addRange(cmd)
	return cmd
}

func printRoles(out *output, info ledger.Info) {
	p := info.Policy
	out.fields["owner"], out.fields["executors"], out.fields["guardians"] = info.Owner, info.Executors, info.Guardians
	out.fields["active_proposal"] = info.ActiveProposal
	out.fields["policy"] = map[string]any{
		"guardian_threshold": p.GuardianThreshold, "owner_approval_required": p.OwnerApprovalRequired,
		"owner_fallback_delay": p.OwnerFallbackDelay.Seconds(), "timelock": p.Timelock.Seconds(),
		"approval_window": p.ApprovalWindow.Seconds(), "execution_window": p.ExecutionWindow.Seconds(),
	}
	out.printf("Owner      %s\n", info.Owner)
	if info.PendingOwner != (chain.Address{}) {
		out.fields["pending_owner"] = info.PendingOwner
		out.printf("Offered to %s\n", info.PendingOwner)
	}
	for _, address := range info.Executors {
		out.printf("Executor   %s\n", address)
	}
	for _, address := range info.Guardians {
		out.printf("Guardian   %s\n", address)
	}
	if len(info.Guardians) == 0 {
		out.printf("A recovery needs only the owner, then a timelock of %s.\n", p.Timelock)
		return
	}
	out.printf("A recovery needs %d of %s", p.GuardianThreshold, counted(len(info.Guardians), "guardian", "guardians"))
	if p.OwnerApprovalRequired {
		out.printf(" and the owner")
		if p.OwnerFallbackDelay > 0 {
			out.printf(" (waived after %s)", p.OwnerFallbackDelay)
		}
	}
	out.printf(", then a timelock of %s.\n", p.Timelock)
}

func printProposal(out *output, id uint64, p ledger.Proposal) {
	out.fields["recovery"] = map[string]any{"sequence": p.Sequence, "executors": p.Executors, "stage": p.Stage, "expires_at": p.ExpiresAt}
	out.printf("Proposal %d would make checkpoint %d the head. It is %s, and expires at %s.\n", id, p.Sequence, p.Stage, minute(p.ExpiresAt))
	for _, address := range p.Executors {
		out.printf("  New executor %s\n", address)
	}
}

func printCommitments(out *output, report *checkpoint.Report) {
	out.printf("\n%6s %6s  %-20s  %-14s  %-9s  %s\n", "#", "parent", "committed", "hash", "", "manifest")
	for _, r := range report.Results {
		c := r.Commitment
		out.printf("%6d %6s  %s  %s  %-9s  %s\n", c.Sequence, parentOf(r), minute(c.Time), short(c.Hash), placeOf(r, report.Status), c.Locator)
	}
	out.printf("\n")
	printFaults(out, report)
}
