package main

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newAnchorCommand) }

type anchorFlags struct {
	db       dbFlags
	node     chainFlags
	wallet   walletFlags
	watch    bool
	schedule anchorer.Schedule
}

func newAnchorCommand() *cobra.Command {
	var f anchorFlags
	cmd := &cobra.Command{
		Use:   "anchor --db DATABASE --shop ADDRESS",
		Short: "Write a journal's root on the chain, once or on a schedule",
		Long: `Write a journal's root on the chain as the shop's agent, unless the last anchor covers every entry.

It refuses a journal that does not extend the last anchor, such as one restored from a backup.
It changes nothing in the database, and is safe to kill or to run twice.

With --watch it keeps running. It anchors at once after an entry that moves money, or if the shop has
no anchor yet; other entries wait until the last anchor is --max-age old.

` + walletHelp,
		Example: "  anchorlog anchor --db journal.db --shop $SHOP --network testnet --keystore agent.json --watch",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.db.add(cmd)
	f.node.add(cmd)
	f.wallet.add(cmd)
	cmd.Flags().Lookup("shop").Usage = "the `address` of the journal's shop, from deploy"
	cmd.Flags().BoolVar(&f.watch, "watch", false, "keep running, and anchor new entries when they are due")
	cmd.Flags().DurationVar(&f.schedule.MaxAge, "max-age", 24*time.Hour, "with --watch, how old the last anchor may get while entries wait")
	cmd.Flags().DurationVar(&f.schedule.Poll, "poll", 2*time.Second, "with --watch, how often to look at the journal")
	return cmd
}

func (f *anchorFlags) run(cmd *cobra.Command) error {
	shop, given, err := f.node.pinnedShop()
	switch {
	case err != nil:
		return err
	case !given:
		return usageError("name the journal's shop with --shop; deploy makes one")
	case !f.watch && (cmd.Flags().Changed("max-age") || cmd.Flags().Changed("poll")):
		return usageError("--max-age and --poll need --watch")
	case f.schedule.MaxAge <= 0 || f.schedule.Poll <= 0:
		return usageError("--max-age and --poll must be above zero")
	}
	reader, err := f.node.reader()
	if err != nil {
		return err
	}
	store, closeDB, err := f.db.open(cmd.Context())
	if err != nil {
		return err
	}
	defer closeDB()
	wallet, err := f.wallet.wallet(cmd, reader)
	if err != nil {
		return err
	}
	a, out := anchorer.New(reader, wallet, shop, store), newOutput(cmd)
	if f.watch {
		out.printf("Watching the journal of %s, as agent %s\n", shop, wallet.Address())
		return watchJournal(cmd, out, a, f.schedule)
	}

	result, err := a.Anchor(cmd.Context())
	out.fields["shop"] = shop
	switch {
	case err != nil:
		return out.finish(anchorError(err), "")
	case result.Anchor.Number == 0:
		return out.finish(proof.Unverified.Errorf("empty-journal", "the journal has no entries, so there is nothing to anchor"), "")
	}
	out.fields["anchor"], out.fields["written"] = result.Anchor, result.Written()
	printAnchored(out, result)
	if !result.Written() {
		return out.finish(nil, "every entry was anchored already")
	}
	out.fields["tx"] = anchorTx(result)
	return out.finish(nil, "the anchor was written, and read back from the chain")
}

// anchorError names the cause of a failure that came from the database.
func anchorError(err error) error {
	if fault := proof.Classify(err); fault != nil && fault.Code == "unclassified" && fault.Err != nil {
		return storeError(fault.Err)
	}
	return err
}

func anchorTx(result anchorer.Result) string {
	if !result.Written() {
		return ""
	}
	return fmt.Sprintf("%#x", result.Tx)
}

func printAnchored(out *output, result anchorer.Result) {
	anchor := result.Anchor
	out.printf("Anchor %d covers %s with root %s, at %s\n", anchor.Number, counted(anchor.Size, "entry", "entries"), short(anchor.Root), minute(anchor.Time))
	if result.Written() {
		out.printf("  in transaction %s\n", anchorTx(result))
	}
}

// watchJournal runs until a signal, which is its normal end. With --json each event is one line.
func watchJournal(cmd *cobra.Command, out *output, a *anchorer.Anchorer, schedule anchorer.Schedule) error {
	report := func(result anchorer.Result, err error) {
		fault := proof.Classify(anchorError(err))
		switch {
		case out.json:
			line, _ := json.Marshal(struct {
				verdictJSON
				Anchor  proof.Anchor `json:"anchor,omitzero"`
				Written bool         `json:"written"`
				Tx      string       `json:"tx,omitzero"`
			}{newVerdictJSON(fault), result.Anchor, result.Written(), anchorTx(result)}, jsontext.AllowInvalidUTF8(true))
			fmt.Fprintf(out.stdout, "%s\n", escapeUnseen(line))
		case fault != nil:
			out.fail(fault)
		default:
			printAnchored(out, result)
		}
	}
	err := a.Run(cmd.Context(), schedule, report)
	if cmd.Context().Err() != nil {
		return nil
	}
	report(anchorer.Result{}, err)
	return reported{anchorError(err)}
}
