package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/decision/reconcile"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newReconcileCommand) }

type reconcileFlags struct {
	node    chainFlags
	options reconcile.Options
	csv     string
}

func newReconcileCommand() *cobra.Command {
	var f reconcileFlags
	cmd := &cobra.Command{
		Use:   "reconcile FILE",
		Short: "Audit a journal, then compare its payments with those on the chain",
		Long: `Audit a journal, then compare its payments with those on the chain, both ways: what the journal
calls paid must have been paid, and what the agent paid must be in the journal.

It reads the shop's logs from its deployment on, which needs an archive node. Ordinary nodes keep
about 33 hours: with those, run it daily, from the block that the run before has printed.`,
		Example: "  anchorlog reconcile journal.json --network testnet --shop 0x… --csv payments.csv",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	f.node.add(cmd)
	cmd.Flags().Uint64Var(&f.options.FromBlock, "from-block", 0, "cover only the payments from this `block` on")
	cmd.Flags().Uint64Var(&f.options.ToBlock, "to-block", 0, "cover only the payments up to this `block`")
	cmd.Flags().StringVar(&f.csv, "csv", "", "also write every payment to this `file`, for a spreadsheet; with -, the report goes to standard error")
	return cmd
}

func (f *reconcileFlags) run(cmd *cobra.Command, name string) error {
	out := newOutput(cmd)
	if err := proof.Worst(f.node.check(), f.check(cmd, out, name)); err != nil {
		return err
	}
	file, in, err := openJournal(cmd, name)
	if err != nil {
		return err
	}
	defer in.Close()
	verifier, err := f.node.verifier(out, file.Shop())
	if err != nil {
		return err
	}
	audit, err := verifier.AuditFile(cmd.Context(), file)
	if err != nil {
		out.printf("The journal does not pass its audit, so its payments were not compared.\n")
		return out.finish(err, "")
	}
	out.fields["entries"], out.fields["covered"] = audit.Head.Size, audit.Covered
	out.printf("Journal of %s: it matches every anchor; the last, of %s, covers %d of its %s\n", audit.Shop,
		minute(audit.Anchors[len(audit.Anchors)-1].Time), audit.Covered, counted(audit.Head.Size, "entry", "entries"))

	var bar *progress
	var shown uint64
	f.options.Progress = func(done, total uint64) {
		if bar == nil {
			bar = newProgress(cmd, "Reading blocks", int64(total))
		}
		bar.add(int(done - shown))
		shown = done
	}
	report, err := reconcile.Check(cmd.Context(), f.node.dialled, audit.Journal, f.options)
	if bar != nil {
		bar.finish()
	}
	if report == nil {
		return out.finish(err, "")
	}
	printReconciliation(out, report)
	return out.finish(proof.Worst(err, f.writeCSV(cmd, report)), reconciled(report))
}

// check finds wrong flags before a long scan.
func (f *reconcileFlags) check(cmd *cobra.Command, out *output, journal string) error {
	if cmd.Flags().Changed("to-block") && f.options.ToBlock < max(1, f.options.FromBlock) {
		return usageError("--to-block must be at least 1, and not before --from-block")
	}
	switch {
	case len(f.csv) > 1 && f.csv[0] == '-':
		return usageError("--csv takes a file's name, or -")
	case f.csv == "-" && out.json:
		return usageError("--csv - and --json both need standard output")
	case f.csv == "-":
		out.reportAside()
	case sameFile(f.csv, journal):
		return usageError("--csv would overwrite the journal")
	case f.csv != "":
		if _, err := os.Stat(filepath.Dir(f.csv)); err != nil {
			return usageError("--csv: %s", hideSecrets(err.Error()))
		}
	}
	return nil
}

func (f *reconcileFlags) writeCSV(cmd *cobra.Command, report *reconcile.Report) (err error) {
	switch f.csv {
	case "":
	case "-":
		err = report.WriteCSV(cmd.OutOrStdout())
	default:
		var file *os.File
		if file, err = os.Create(f.csv); err == nil {
			err = errors.Join(report.WriteCSV(file), file.Close())
		}
	}
	if err != nil {
		return proof.Malformed.Errorf("cannot-write", "the table was not written: %w", err)
	}
	return nil
}

func reconciled(report *reconcile.Report) string {
	text := "the journal and the chain agree on the shop's payments"
	if report.Partial {
		text += fmt.Sprintf(" in blocks %d to %d; other blocks were not checked", report.FromBlock, report.ToBlock)
	}
	if n := report.Count(reconcile.MarkedPaid); n > 0 {
		text += "; payee and amount not confirmed: " + counted(n, "payment", "payments")
	}
	if n := report.Count(reconcile.NotCoveredYet); n > 0 {
		text += fmt.Sprintf("; too recent to judge: %s by the agent", counted(n, "payment", "payments"))
	}
	return text
}

var outcomeWords = []struct {
	outcome reconcile.Outcome
	words   string
}{
	{reconcile.Confirmed, "the chain has the same reference, payee and amount"},
	{reconcile.MarkedPaid, "the shop has paid the reference; payee and amount are not confirmed"},
	{reconcile.NotPaid, "the journal does not call it paid, and no payment was seen"},
	{reconcile.ByOwner, "paid by the owner, who needs no record"},
	{reconcile.NotCoveredYet, "paid by the agent; its record may not be anchored yet"},
	{reconcile.OutsideRange, "paid in other blocks, and not checked"},
	{reconcile.Unverified, "could not be checked"},
	{reconcile.Mismatch, "the journal and the chain disagree"},
}

func printReconciliation(out *output, report *reconcile.Report) {
	scope := "the shop's whole life"
	if report.Partial {
		scope = "only a part of the shop's life"
	}
	out.printf("Blocks %d to %d: %s\n", report.FromBlock, report.ToBlock, scope)
	if report.Unread > 0 {
		out.printf("%s: blocks %d to %d\n", out.paint(proof.Unverified, "NOT READ"), report.FromBlock, report.FromBlock+report.Unread-1)
	}
	out.printf("\n")
	rows := []paymentJSON{}
	for _, row := range report.Rows {
		if out.json {
			rows = append(rows, newPaymentJSON(row))
		} else if row.Outcome != reconcile.Confirmed && row.Outcome != reconcile.OutsideRange {
			printPayment(out, row)
		}
	}
	counts := map[reconcile.Outcome]int{}
	for _, o := range outcomeWords {
		if counts[o.outcome] = report.Count(o.outcome); counts[o.outcome] > 0 {
			out.printf("%7d  %-16s %s\n", counts[o.outcome], o.outcome, o.words)
		}
	}
	if len(report.Rows) == 0 {
		out.printf("No payment is in the journal, and none was seen on the chain.\n")
	}
	if report.Unread == 0 {
		out.printf("\nTo go on from here next time: --from-block %d", report.NextFromBlock)
	}
	out.printf("\n")
	out.fields["owner"], out.fields["counts"], out.fields["payments"] = report.Owner, counts, rows
	out.fields["from_block"], out.fields["to_block"], out.fields["partial"] = report.FromBlock, report.ToBlock, report.Partial
	out.fields["unread_blocks"], out.fields["next_from_block"] = report.Unread, report.NextFromBlock
}

func printPayment(out *output, row reconcile.Row) {
	verdict := proof.VerdictOf(row.Err)
	if row.Outcome == reconcile.NotCoveredYet {
		verdict = proof.Unverified
	}
	out.printf("%s", out.paint(verdict, string(row.Outcome)))
	if fault := proof.Classify(row.Err); fault != nil {
		out.printf(" (%s): %s", fault.Code, fault.Message)
	}
	out.printf("\n")
	if p := row.Payment; p != nil {
		out.printf("  journal: entry %d, invoice %.80s, %.20s, %.40s USDC to %.80s\n", p.Entry.Record().Number, row.Invoice, p.Status, p.Amount, p.Payee)
	}
	if l := row.Log; l != nil {
		out.printf("  chain:   %s USDC to %s, at %s\n           in %s, block %d\n", l.Amount(), l.Payee, minute(l.Time), l.Tx, l.Block)
	}
	out.printf("\n")
}

type paymentJSON struct {
	Outcome reconcile.Outcome `json:"outcome"`
	Code    string            `json:"code,omitzero"`
	Message string            `json:"message,omitzero"`
	Invoice string            `json:"invoice,omitzero"`
	Entry   uint64            `json:"entry,omitzero"`
	Journal *decision.Payment `json:"journal"`
	Chain   *paidLogJSON      `json:"chain"`
}

type paidLogJSON struct {
	reconcile.Log
	Amount string `json:"amount"`
}

func newPaymentJSON(row reconcile.Row) paymentJSON {
	p := paymentJSON{Outcome: row.Outcome, Invoice: row.Invoice, Journal: row.Payment}
	if fault := proof.Classify(row.Err); fault != nil {
		p.Code, p.Message = fault.Code, fault.Message
	}
	if row.Payment != nil {
		p.Entry = row.Payment.Entry.Record().Number
	}
	if row.Log != nil {
		p.Chain = &paidLogJSON{*row.Log, row.Log.Amount()}
	}
	return p
}
