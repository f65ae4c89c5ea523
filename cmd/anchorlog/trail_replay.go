package main

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/proof"
)

type trailReplayFlags struct {
	trailFlags
	programs, chainURLs, smartAccounts, skip []string
	timeLimit                                time.Duration
}

func newTrailReplayCommand() *cobra.Command {
	var f trailReplayFlags
	cmd := &cobra.Command{
		Use:   "replay (FILE | --db DATABASE)",
		Short: "Run the evaluator again on each anchored tick, and confirm the transactions",
		Long: `Make three checks of a journal's anchored records:
  policies   each tick ran under the policy that the last update set
  replay     the evaluator, run again on a tick's inputs, gives its propose and check_policy
  receipts   each transaction succeeded on its chain, and involves the record's account

An evaluator is a program that you name. It runs once for each tick, reads the tick's inputs as JSON on
its standard input, and writes {"propose": …, "check_policy": …}. A record never chooses what runs.`,
		Example: "  anchorlog trail replay journal.json --network testnet --evaluator 1.4.0=./evaluator --chain arbitrum_sepolia=$URL",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			evaluators, err := f.evaluators()
			if err != nil {
				return err
			}
			chains, err := f.chains()
			if err != nil {
				return err
			}
			return f.run(cmd, args, func(out *output, journal *proof.Journal) (string, error) {
				return f.replay(cmd, out, journal, evaluators, chains)
			})
		},
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.programs, "evaluator", nil, "the program for an evaluator_version, as `VERSION=PROGRAM`; arguments may follow it, after spaces")
	flags.DurationVar(&f.timeLimit, "time-limit", 10*time.Second, "how long a program may take for one tick")
	flags.StringArrayVar(&f.chainURLs, "chain", nil, "a node of a chain that records name, as `NAME=URL`; repeat a name, and all must agree (default for arc: the anchors' nodes)")
	flags.StringArrayVar(&f.smartAccounts, "smart-account", nil, "a contract that acts for a record's account, as `ACCOUNT=ADDRESS`")
	flags.StringSliceVar(&f.skip, "skip", nil, "leave out these `checks`: replay or receipts")
	return cmd
}

func (f *trailReplayFlags) evaluators() (trail.Evaluators, error) {
	if slices.ContainsFunc(f.skip, func(name string) bool { return name != "replay" && name != "receipts" }) {
		return nil, usageError("--skip takes replay or receipts")
	}
	if f.timeLimit <= 0 {
		return nil, usageError("--time-limit must be more than 0")
	}
	evaluators := trail.Evaluators{}
	for _, text := range f.programs {
		version, command, err := namedValue("--evaluator VERSION=PROGRAM", text)
		if err != nil {
			return nil, err
		}
		if evaluators[version] != nil {
			return nil, usageError("--evaluator names one version twice")
		}
		words := []string{command}
		if _, err = exec.LookPath(command); err != nil && len(strings.Fields(command)) > 1 { // not a path with a space in it
			words = strings.Fields(command)
			_, err = exec.LookPath(words[0])
		}
		if err != nil {
			return nil, usageError("--evaluator: %s", hideSecrets(err.Error()))
		}
		evaluators[version] = trail.Program(f.timeLimit, words[0], words[1:]...)
	}
	return evaluators, nil
}

func (f *trailReplayFlags) chains() (chains trail.Chains, err error) {
	chains = trail.Chains{ByName: map[string]trail.Receipts{}, SmartAccounts: map[chain.Address][]chain.Address{}}
	if chains.ByName["arc"], err = f.node.reader(); err != nil {
		return chains, err
	}
	urls := map[string][]string{}
	for _, text := range f.chainURLs {
		name, url, err := namedValue("--chain NAME=URL", text)
		if err != nil {
			return chains, err
		}
		urls[name] = append(urls[name], url)
		if chains.ByName[name], err = arc.Dial(arc.Config{}, urls[name]...); err != nil {
			return chains, usageError("--chain: %v", err)
		}
	}
	for _, text := range f.smartAccounts {
		left, right, formErr := namedValue("--smart-account ACCOUNT=ADDRESS", text)
		account, accountErr := parseAddress("--smart-account", left)
		address, addressErr := parseAddress("--smart-account", right)
		if err := proof.Worst(formErr, accountErr, addressErr); err != nil {
			return chains, err
		}
		chains.SmartAccounts[account] = append(chains.SmartAccounts[account], address)
	}
	return chains, nil
}

func (f *trailReplayFlags) replay(cmd *cobra.Command, out *output, journal *proof.Journal,
	evaluators trail.Evaluators, chains trail.Chains) (string, error) {
	ctx := cmd.Context()
	report, worst := trail.CheckPolicies(ctx, journal, f.query.Account)
	printTrailCheck(out, "policies", report, worst)
	clauses := []string{"no record contradicts the chain of policies", "nothing was replayed", "no transaction was looked up"}

	if !slices.Contains(f.skip, "replay") {
		bar := newProgress(cmd, "Replaying", -1)
		for version, evaluate := range evaluators {
			evaluators[version] = func(ctx context.Context, in trail.Inputs) (trail.Outputs, error) {
				defer bar.add(1)
				return evaluate(ctx, in)
			}
		}
		report, err := trail.Replay(ctx, journal, f.query, evaluators)
		bar.finish()
		printTrailCheck(out, "replay", report, err)
		worst, clauses[1] = proof.Worst(worst, err), counted(report.Verified, "tick replays", "ticks replay")+" as recorded"
	}

	if !slices.Contains(f.skip, "receipts") {
		bar := newProgress(cmd, "Reading receipts", -1)
		for name, receipts := range chains.ByName {
			chains.ByName[name] = countedReceipts{receipts, bar}
		}
		report, err := trail.Confirm(ctx, journal, f.query, chains)
		bar.finish()
		printTrailCheck(out, "receipts", report, err)
		out.printf("A receipt shows that a transaction succeeded and involves the account. Amounts are not checked.\n")
		out.fields["amounts_checked"] = false
		worst, clauses[2] = proof.Worst(worst, err), counted(report.Verified, "transaction", "transactions")+" succeeded, for amounts that were not checked"
	}
	out.printf("\n")
	return strings.Join(clauses, "; "), worst
}

type countedReceipts struct {
	trail.Receipts
	progress *progress
}

func (c countedReceipts) Receipt(ctx context.Context, tx [32]byte) (*trail.Receipt, error) {
	defer c.progress.add(1)
	return c.Receipts.Receipt(ctx, tx)
}
