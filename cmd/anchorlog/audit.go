package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newAuditCommand) }

func newAuditCommand() *cobra.Command {
	var node chainFlags
	var decisions bool
	cmd := &cobra.Command{
		Use:     "audit FILE",
		Short:   "Check a downloaded journal against every anchor on the chain",
		Example: "  anchorlog audit journal.json --network testnet --shop 0x…",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := node.check(); err != nil {
				return err
			}
			out := newOutput(cmd)
			if decisions {
				return auditDecisions(cmd, out, &node, args[0])
			}
			report, err := auditStream(cmd, out, &node, args[0])
			if proof.VerdictOf(err) == proof.Malformed || report == nil {
				return err
			}
			printAudit(out, report)
			return out.finish(err, auditSuccess(report))
		},
	}
	node.add(cmd)
	cmd.Flags().BoolVar(&decisions, "decisions", false, "also check each decision, and list it with its verdict")
	return cmd
}

// auditStream reads the file once. If the shop is known at the start, the anchors are read meanwhile.
func auditStream(cmd *cobra.Command, out *output, node *chainFlags, name string) (*proof.Report, error) {
	in, err := openInput(cmd, name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	journal := bufio.NewReader(in)
	shop, known := leadingShop(journal)
	var file *chain.File
	if !known && node.shop == "" {
		if file, err = chain.Read(cmd.Context(), journal); err != nil {
			return nil, err
		}
		shop = file.Shop()
	}
	verifier, err := node.verifier(out, shop)
	if err != nil {
		return nil, err
	}
	if file != nil {
		return verifier.AuditFile(cmd.Context(), file)
	}
	return verifier.Audit(cmd.Context(), journal)
}

// leadingShop peeks at a file whose first key is the shop. It is only a hint: the audit reads it again.
func leadingShop(journal *bufio.Reader) (shop chain.Address, found bool) {
	start, _ := journal.Peek(256)
	start, _ = io.ReadAll(jsonfile.Text(bytes.NewReader(start)))
	dec := jsontext.NewDecoder(bytes.NewReader(start))
	_, _ = dec.ReadToken()
	key, err := dec.ReadToken()
	found = err == nil && key.String() == "shop" && json.UnmarshalDecode(dec, &shop) == nil
	return shop, found
}

func auditSuccess(report *proof.Report) string {
	return fmt.Sprintf("the file matches every anchor on the chain; the last covers %d of its %s",
		report.Covered, counted(report.Head.Size, "entry", "entries"))
}

func printAudit(out *output, report *proof.Report) {
	uncovered := report.Head.Size - report.Covered
	out.fields["entries"], out.fields["root"], out.fields["chain_intact"] = report.Head.Size, report.Head.Root, report.Broken == 0
	out.fields["covered"], out.fields["not_covered"], out.fields["anchors"] = report.Covered, uncovered, report.Anchors

	out.printf("Journal of %s: %s\n", report.Shop, counted(report.Head.Size, "entry", "entries"))
	if report.Broken == 0 {
		out.printf("Hash chain: intact\nMerkle root of the whole file: %s\n", report.Head.Root)
	} else {
		out.printf("Hash chain: %s at entry %d\n", out.paint(proof.Mismatch, "BROKEN"), report.Broken)
	}
	if !report.Tip.Time.IsZero() {
		out.fields["block"], out.fields["block_time"] = report.Tip.Block, report.Tip.Time
		out.printf("Anchors read at block %d, of %s\n", report.Tip.Block, minute(report.Tip.Time))
	}
	out.printf("\n")
	if len(report.Anchors) > 0 {
		printAnchors(out, report.Anchors)
	}
	if report.Journal != nil && uncovered > 0 {
		out.printf("No anchor covers the last %s yet, so nothing is proved of what follows entry %d.\n",
			counted(uncovered, "entry", "entries"), report.Covered)
	}
}

func printAnchors(out *output, anchors []proof.AnchorResult) {
	words := map[proof.Verdict]string{proof.Verified: "OK", proof.Mismatch: "MISMATCH", proof.Unverified: "BEYOND THIS COPY"}
	out.printf("%5s %9s  %-20s  %-14s  %s\n", "#", "entries", "written on chain", "root on chain", "root from the file")
	for _, anchor := range anchors {
		computed := "-"
		if anchor.Computed != [32]byte{} {
			computed = short(anchor.Computed)
		}
		out.printf("%5d %9d  %s  %s  %-18s  %s\n", anchor.Number, anchor.Size, minute(anchor.Time),
			short(anchor.Root), computed, out.paint(anchor.Verdict, words[anchor.Verdict]))
	}
	out.printf("\n")
}
