package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func newCheckpointVerifyCommand() *cobra.Command {
	var flags workflowFlags
	var options checkpoint.Options
	var journal string
	cmd := &cobra.Command{
		Use:     "verify",
		Short:   "Check a workflow's checkpoints, from only a node and storage",
		Example: "  anchorlog checkpoint verify --rpc-url $RPC_URL --ledger 0x… --workflow 1 --ipfs-gateway http://127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			verifier, err := flags.verifier(cmd)
			if err != nil {
				return err
			}
			if journal != "" {
				if options.Journal, err = readCheckpointJournal(cmd, journal); err != nil {
					return err
				}
			}
			bar := newProgress(cmd, "Checking checkpoints", -1)
			options.From, options.To, options.Progress = flags.from, flags.to, func(_, _ uint64) { bar.add(1) }
			report, err := verifier.Verify(cmd.Context(), options)
			if bar.finish(); report == nil {
				return err
			}
			out := newOutput(cmd)
			printWorkflow(out, report)
			printSteps(out, report)
			if slices.ContainsFunc(report.Results, lacksEvent) {
				out.printf("A node that has pruned its logs cannot show events. Use an archive node, or leave them out with --skip-events.\n")
			}
			out.fields["decrypted"] = len(flags.keyFiles) > 0
			return out.finish(err, verifySuccess(len(report.Results), len(flags.keyFiles) > 0, options.SkipEvents))
		},
	}
	flags.add(cmd)
	flags.addRange(cmd)
	flags.addStorage(cmd)
	cmd.Flags().Uint64Var(&flags.config.FromBlock, "from-block", 0, "look for events from this `block` on (default: find them by their time)")
	cmd.Flags().BoolVar(&options.SkipEvents, "skip-events", false, "leave out the events, for a node that has pruned its logs")
	cmd.Flags().StringVar(&journal, "journal", "", "check the journal heads that manifests name against this downloaded `file`")
	return cmd
}

func readCheckpointJournal(cmd *cobra.Command, name string) (*chain.File, error) {
	in, err := openInput(cmd, name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return chain.Read(cmd.Context(), in)
}

func lacksEvent(r checkpoint.Result) bool {
	return r.Steps[0].Err != nil && proof.Classify(r.Steps[0].Err).Code == "event-missing"
}

func verifySuccess(n int, decrypted, skippedEvents bool) string {
	text := counted(n, "checkpoint holds", "checkpoints hold") + " against the ledger"
	if skippedEvents {
		text += " (events left out)"
	}
	if decrypted {
		return text + ", state and context included"
	}
	return text + "; without --key, what is encrypted was not opened"
}

// A checkpointJSON is one checkpoint in --json.
type checkpointJSON struct {
	Sequence       uint64               `json:"sequence"`
	Hash           merkle.Hash          `json:"hash"`
	ParentSequence uint64               `json:"parent_sequence"`
	Parent         merkle.Hash          `json:"parent"`
	StateHash      merkle.Hash          `json:"state_hash"`
	TraceHash      merkle.Hash          `json:"trace_hash"`
	Locator        string               `json:"locator"`
	Submitter      chain.Address        `json:"submitter"`
	Time           time.Time            `json:"time"`
	Manifest       *checkpoint.Manifest `json:"manifest,omitzero"`
}

func newCheckpointJSON(c checkpoint.Commitment, verified checkpoint.Checkpoint) checkpointJSON {
	j := checkpointJSON{c.Sequence, c.Hash, c.ParentSequence, c.Parent, c.StateHash, c.TraceHash, c.Locator, c.Submitter, c.Time, nil}
	if m := verified.Manifest(); m.Profile != "" {
		j.Manifest = &m
	}
	return j
}

// printWorkflow prints the heading of a report, and gives --json all of it.
func printWorkflow(out *output, report *checkpoint.Report) {
	type stepJSON struct {
		Step string `json:"step"`
		verdictJSON
	}
	type resultJSON struct {
		checkpointJSON
		Abandoned bool `json:"abandoned"`
		verdictJSON
		Steps []stepJSON `json:"steps"`
	}
	results := make([]resultJSON, len(report.Results))
	for i, r := range report.Results {
		results[i] = resultJSON{newCheckpointJSON(r.Commitment, r.Checkpoint), r.Abandoned, newVerdictJSON(proof.Classify(r.Err)), nil}
		for _, step := range r.Steps {
			results[i].Steps = append(results[i].Steps, stepJSON{step.Name, newVerdictJSON(proof.Classify(step.Err))})
		}
	}
	s := report.Status
	out.fields["workflow"], out.fields["profile"], out.fields["paused"] = s.Workflow, s.Profile, s.Paused
	out.fields["count"], out.fields["head"], out.fields["checkpoints"] = s.Count, s.Head, results

	out.printf("Workflow %d on ledger %s, chain %d: %s", s.Workflow.ID, s.Workflow.Ledger, s.Workflow.ChainID, counted(s.Count, "checkpoint", "checkpoints"))
	if s.Paused {
		out.printf(", %s", out.paint(proof.Unverified, "PAUSED"))
	}
	out.printf("\n")
}

func printSteps(out *output, report *checkpoint.Report) {
	columns := slices.DeleteFunc(strings.Fields("event locator hash lineage manifest journal artifact state"), func(name string) bool {
		return !slices.ContainsFunc(report.Results, func(r checkpoint.Result) bool { return stepIndex(r, name) >= 0 })
	})
	words := map[proof.Verdict]string{proof.Verified: "OK", proof.Mismatch: "MISMATCH", proof.Malformed: "MALFORMED", proof.Unverified: "unknown"}
	out.printf("\n%6s %6s  %-20s", "#", "parent", "committed")
	for _, name := range columns {
		out.printf("  %-9s", name)
	}
	out.printf("\n")
	for _, r := range report.Results {
		out.printf("%6d %6s  %s", r.Commitment.Sequence, parentOf(r), minute(r.Commitment.Time))
		for _, name := range columns {
			if i := stepIndex(r, name); i < 0 {
				out.printf("  %-9s", "-")
			} else {
				verdict := proof.VerdictOf(r.Steps[i].Err)
				out.printf("  %s", out.paint(verdict, fmt.Sprintf("%-9s", words[verdict])))
			}
		}
		out.printf("  %s\n", placeOf(r, report.Status))
	}
	out.printf("\n")
	printFaults(out, report)
}

// printFaults explains the first failed steps. --json has them all.
func printFaults(out *output, report *checkpoint.Report) {
	const most = 20
	n := 0
	for _, r := range report.Results {
		for _, step := range r.Steps {
			if fault := proof.Classify(step.Err); fault != nil {
				if n++; n <= most {
					out.printf("Checkpoint %d, %s: %s (%s)\n", r.Commitment.Sequence, step.Name, fault.Message, fault.Code)
				}
			}
		}
	}
	if n > most {
		out.printf("And %d more, which --json lists.\n", n-most)
	}
}

func stepIndex(r checkpoint.Result, name string) int {
	return slices.IndexFunc(r.Steps, func(s checkpoint.Step) bool { return s.Name == name })
}

func parentOf(r checkpoint.Result) string {
	if r.Commitment.Parent == (merkle.Hash{}) {
		return "-"
	}
	return fmt.Sprint(r.Commitment.ParentSequence)
}

func placeOf(r checkpoint.Result, s checkpoint.Status) string {
	switch {
	case r.Commitment.Sequence == s.Head:
		return "head"
	case r.Abandoned:
		return "abandoned"
	}
	return ""
}
