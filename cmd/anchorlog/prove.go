package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newProveCommand) }

type proveFlags struct {
	node                        chainFlags
	db                          dbFlags
	entry, invoice, session, tx string
	out, link                   string
	given                       func(flag string) bool
}

func newProveCommand() *cobra.Command {
	var f proveFlags
	cmd := &cobra.Command{
		Use:   "prove {FILE | --db DATABASE} {--entry N | --invoice I | --tx HASH}",
		Short: "Make the proof of one entry or one decision",
		Long: `Make the proof of one entry or one decision, from a downloaded journal or a database.

The proof goes to standard output, and the report to standard error. Anyone can check the proof
with check-proof, and needs nothing else of the journal. It holds the whole text of its entries,
with all that the agent read in that session, so send only what the dispute needs.`,
		Example: `  anchorlog prove journal.json --invoice INV-00001 --out decision.json --network testnet
  anchorlog prove journal.json --tx 0x… --link https://audit.example/ --network testnet
  anchorlog prove --db journal.db --shop 0x… --entry 12 --network testnet`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.given = cmd.Flags().Changed
			if err := f.check(args); err != nil {
				return err
			}
			return f.run(cmd, args)
		},
	}
	f.node.add(cmd)
	f.db.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.entry, "entry", "", "prove the entry with this `number`, counted from 1")
	flags.StringVar(&f.invoice, "invoice", "", "prove the decision on this `invoice`, or other subject")
	flags.StringVar(&f.session, "session", "", "the session's `id`, if several decided on the invoice")
	flags.StringVar(&f.tx, "tx", "", "prove the decision that paid with this transaction `hash`, or else the session that moved the funds")
	flags.StringVar(&f.out, "out", "", "write the proof to this `file`")
	flags.StringVar(&f.link, "link", "", "print a link that opens the decision on the audit page at this `URL`")
	cmd.MarkFlagsOneRequired("entry", "invoice", "tx")
	cmd.MarkFlagsMutuallyExclusive("entry", "invoice", "tx")
	return cmd
}

// check finds wrong usage before a long file is read.
func (f *proveFlags) check(args []string) error {
	switch {
	case f.db.given() == (len(args) == 1):
		return usageError("name one journal: a FILE, or a database with --db")
	case f.db.given() && f.node.shop == "":
		return usageError("a database does not name its shop: pass --shop")
	case f.given("session") && !f.given("invoice"):
		return usageError("--session goes with --invoice")
	case f.given("link") && f.given("entry"):
		return usageError("a link holds a decision, not one entry: use --out, and open that file on the page")
	case f.given("out") && f.out == "":
		return usageError("--out needs the name of a file")
	case sameFile(f.out, append(args, f.db.source)[0]):
		return usageError("--out would overwrite the journal")
	}
	if _, err := strconv.ParseUint(f.entry, 10, 64); err != nil && f.given("entry") {
		return usageError("--entry takes the number of an entry, counted from 1")
	}
	if _, err := (decision.Proof{}).Link(f.link); err != nil && f.given("link") {
		return err
	}
	return f.node.check()
}

// sameFile reports whether writing to out would change the input, which may be "-".
func sameFile(out, in string) bool {
	source, err := os.Stat(in)
	if in == "-" {
		source, err = os.Stdin.Stat()
	}
	target, targetErr := os.Stat(out)
	return err == nil && targetErr == nil && source.Mode().IsRegular() && os.SameFile(source, target)
}

func (f *proveFlags) run(cmd *cobra.Command, args []string) error {
	out := newOutput(cmd)
	toFile := f.out != "" && f.out != "-"
	if !toFile || f.given("link") {
		out.reportAside()
	}
	source, shop, closeSource, err := openFileOrStore(cmd, &f.db, args)
	if err != nil {
		return err
	}
	defer closeSource()
	verifier, err := f.node.verifier(out, shop)
	if err != nil {
		return err
	}
	var p evidence.Proof
	journal, err := verifier.Open(cmd.Context(), source)
	if err == nil {
		p, err = f.prove(cmd.Context(), out, journal)
	}
	if err == nil {
		err = f.deliver(out, cmd.OutOrStdout(), p, toFile)
	}
	if err != nil {
		if f.db.given() && proof.Classify(err).Code == "unclassified" {
			err = storeError(errors.Unwrap(err))
		}
		return out.finish(err, "")
	}
	if out.fields["older_copy"] = journal.Behind(); journal.Behind() {
		out.printf("This is an older copy: the shop has later anchors, whose entries may say more.\n")
	}
	return out.finish(nil, describeProof(out, p))
}

// reportAside sends the text report to standard error, because standard output carries the product.
func (o *output) reportAside() {
	if !o.json {
		o.stdout, o.colour = o.stderr, o.colour && isTerminal(o.stderr)
	}
}

func (f *proveFlags) prove(ctx context.Context, out *output, journal *proof.Journal) (evidence.Proof, error) {
	var ids []decision.ID
	var entry uint64
	var err error
	switch {
	case f.given("entry"):
		entry, err = strconv.ParseUint(f.entry, 10, 64)
	case f.given("tx"):
		ids, entry, err = decision.FindTx(ctx, journal, f.tx)
	case f.given("session"):
		ids = []decision.ID{{Session: f.session, Invoice: f.invoice}}
	default:
		ids, err = decision.Find(ctx, journal, f.invoice)
	}
	switch {
	case err != nil:
		return evidence.Proof{}, err
	case len(ids) == 1:
		p, err := decision.Prove(ctx, journal, ids[0])
		return evidence.Proof{Decision: &p}, err
	case len(ids) > 1:
		out.fields["decisions"] = ids
		for _, id := range ids {
			out.printf("Invoice %s, session %s\n", id.Invoice, id.Session)
		}
		return evidence.Proof{}, proof.Malformed.Errorf("several-decisions", "%d decisions fit, listed oldest first: name one with --invoice and --session", len(ids))
	case f.given("link"):
		return evidence.Proof{}, usageError("no decision paid with that transaction, and a link holds only a decision: use --out to prove entry %d, which accounts for it", entry)
	}
	p, err := journal.Prove(ctx, entry)
	return evidence.Proof{Entry: &p}, err
}

// deliver writes the proof, the link or both where the flags say.
func (f *proveFlags) deliver(out *output, stdout io.Writer, p evidence.Proof, toFile bool) error {
	var made io.WriterTo = p.Entry
	if p.Decision != nil {
		made = p.Decision
	}
	var file bytes.Buffer
	if _, err := made.WriteTo(&file); err != nil {
		return err
	}
	if toFile {
		if err := os.WriteFile(f.out, file.Bytes(), 0o666); err != nil {
			return proof.Malformed.Errorf("cannot-write", "%s", hideSecrets(err.Error()))
		}
		out.fields["out"] = f.out
		out.printf("Wrote %s\n", f.out)
	}
	var product []byte
	switch {
	case f.given("link"):
		link, err := p.Decision.Link(f.link)
		if err != nil {
			return err
		}
		out.fields["link"], product = link, []byte(link+"\n")
		defer out.printf("Anyone with the link can read this decision, and all that the agent read in its session.\n")
	case !toFile:
		out.fields["proof"], product = made, file.Bytes()
		if isTerminal(stdout) {
			product = escapeUnseen(product)
		}
	}
	return printProduct(out, stdout, product)
}

// printProduct writes what a command makes, unless that goes into the JSON object.
func printProduct(out *output, stdout io.Writer, product []byte) error {
	if out.json || product == nil {
		return nil
	}
	if _, err := stdout.Write(product); err != nil {
		return proof.Unverified.Errorf("cannot-print", "the output is incomplete: %w", err)
	}
	return nil
}

// describeProof reports what was proved, and returns the sentence for the verdict's line.
func describeProof(out *output, p evidence.Proof) string {
	if out.fields["kind"] = p.Kind(); p.Decision == nil {
		out.fields["numbers"] = []uint64{p.Entry.Number}
		out.printf("Proof of entry %d (%s), under the anchor of the first %s\n", p.Entry.Number, p.Entry.Entry.Kind, counted(p.Entry.Head.Size, "entry", "entries"))
		return "the entry is anchored, and the proof shows it"
	}
	d := p.Decision
	numbers := make([]uint64, len(d.Proofs))
	for i, inner := range d.Proofs {
		numbers[i] = inner.Number
	}
	sealed := slices.ContainsFunc(d.Proofs, func(inner proof.Proof) bool { return inner.Entry.Kind == "MANIFEST" })
	out.fields["invoice"], out.fields["session"], out.fields["numbers"], out.fields["manifest"] = d.Invoice, d.Session, numbers, sealed
	out.printf("Proof of the decision on %s in session %s: entries %s\n", d.Invoice, d.Session, numbers)
	if !sealed {
		return "each entry is anchored, but the decision has no MANIFEST, so check-proof will call the proof unverified"
	}
	return "the decision is anchored, and the proof shows it"
}
