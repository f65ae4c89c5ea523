package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/proof"
)

// auditDecisions is audit --decisions, which has to read the entries a second time.
func auditDecisions(cmd *cobra.Command, out *output, node *chainFlags, name string) error {
	file, in, err := openJournal(cmd, name)
	if err != nil {
		return err
	}
	defer in.Close()
	verifier, err := node.verifier(out, file.Shop())
	if err != nil {
		return err
	}
	report, err := verifier.AuditFile(cmd.Context(), file)
	if printAudit(out, report); err != nil {
		out.printf("The decisions are not listed, because the journal is not verified.\n")
		return out.finish(err, "")
	}
	in.showProgress(cmd, "Checking decisions")
	index, err := decision.ReadIndex(cmd.Context(), report.Journal)
	if in.progress.finish(); err != nil {
		return out.finish(err, "")
	}
	results := index.Results()
	printDecisions(out, results)

	count, err := evidence.Tally(results)
	out.fields["decisions_verified"], out.fields["decisions_not_anchored"] = count.Verified, count.Waiting
	return out.finish(err, fmt.Sprintf("%s. Decisions: %d verified, %d not anchored yet", auditSuccess(report), count.Verified, count.Waiting))
}

// showProgress starts a bar for reading a seekable input through again.
func (in *input) showProgress(cmd *cobra.Command, label string) {
	if info, err := in.file.Stat(); err == nil {
		in.progress = newByteProgress(cmd, label, info.Size())
	}
}

func printDecisions(out *output, results []decision.Result) {
	if out.json {
		type row struct {
			decision.Summary
			verdictJSON
		}
		rows := make([]row, len(results))
		for i, r := range results {
			rows[i] = row{r.Summary, newVerdictJSON(proof.Classify(r.Err))}
		}
		out.fields["decisions"] = rows
		return
	}
	if len(results) == 0 {
		out.printf("The journal holds no decision that names its session.\n")
		return
	}

	// A rare long value pushes its own row out of line, not every row. A huge one, which many rows can share, is cut.
	const widest = 40
	cells := func(r decision.Result) []string {
		return []string{r.Invoice, r.Session, r.Choice, r.Amount.String(), r.Payment, r.Supplier}
	}
	headings := []string{"invoice", "session", "choice", "amount", "payment", "supplier"}
	widths := make([]int, len(headings))
	for _, r := range results {
		for i, cell := range cells(r) {
			if n := utf8.RuneCountInString(cell); n <= widest {
				widths[i] = max(widths[i], n)
			}
		}
	}
	aligned := func(cells []string) string {
		var line strings.Builder
		for i, cell := range cells {
			fmt.Fprintf(&line, "%-*.2000s  ", max(widths[i], len(headings[i])), cell)
		}
		return strings.TrimRight(line.String(), " ")
	}
	out.printf("%-10s  %s\n", "verdict", aligned(headings))
	for _, r := range results {
		verdict := proof.VerdictOf(r.Err)
		out.printf("%s  %s\n", out.paint(verdict, fmt.Sprintf("%-10s", verdict)), aligned(cells(r)))
		if fault := proof.Classify(r.Err); fault != nil {
			out.printf("%-10s  (%s) %s\n", "", fault.Code, sentence(fault.Message))
		}
	}
	out.printf("\n")
}
