package main

import (
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/decision"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/internal/story"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newCheckProofCommand) }

func newCheckProofCommand() *cobra.Command {
	var node chainFlags
	var full, payment bool
	cmd := &cobra.Command{
		Use:   "check-proof {FILE | LINK}",
		Short: "Check the proof of an entry or a decision, and tell what it shows",
		Long: `Check the proof of an entry or a decision against the chain, and tell what it shows.

A link is read where it stands: its page is not contacted. One that is too long for the
command line can be saved in a file, or passed on standard input.`,
		Example: `  anchorlog check-proof decision.json --network testnet --shop 0x…
  anchorlog check-proof 'https://audit.example/#proof=H4sI…' --network testnet --shop 0x…`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			out := newOutput(cmd)
			p, verifier, err := readProof(cmd, out, &node, args[0])
			if err != nil {
				return err
			}
			if payment && p.Decision == nil {
				return usageError("--payment needs the proof of a decision, not of one entry")
			}
			checked, err := p.Check(cmd.Context(), verifier)
			if checked.Entries != nil {
				printChecked(out, checked, full)
			}
			if p.Decision == nil {
				return out.finish(err, "this entry was anchored on the chain, unchanged")
			}
			success := "this decision was anchored on the chain, unchanged, and the proof holds all that its MANIFEST lists"
			if payment && err == nil {
				var clause string
				clause, err = checkPayment(cmd.Context(), out, node.dialled, checked.Decision)
				success += "; " + clause
			}
			return out.finish(err, success)
		},
	}
	node.add(cmd)
	cmd.Flags().BoolVar(&full, "full", false, "do not cut long texts, such as what a tool returned")
	cmd.Flags().BoolVar(&payment, "payment", false, "also confirm the decision's payment by the shop's log of it on the chain")
	return cmd
}

var linkLike = regexp.MustCompile(`^\s*https?://|#proof=`)

// readProof reads the file or the link that the user named, and returns the verifier to check it with.
func readProof(cmd *cobra.Command, out *output, node *chainFlags, name string) (p evidence.Proof, v *proof.Verifier, err error) {
	if err := node.check(); err != nil {
		return p, nil, err
	}
	if linkLike.MatchString(name) {
		p.Decision = new(decision.Proof)
		*p.Decision, err = decision.ParseLink(name)
	} else {
		var in *input
		if in, err = openInput(cmd, name); err != nil {
			return p, nil, err
		}
		defer in.Close()
		p, err = evidence.Read(in)
	}
	if err != nil {
		return p, nil, err
	}
	out.fields["kind"] = p.Kind()
	v, err = node.verifier(out, p.Shop())
	return p, v, err
}

func printChecked(out *output, checked evidence.Checked, full bool) {
	if out.json {
		addCheckedFields(out, checked)
		return
	}
	clip := func(text string, limit int) string {
		if full {
			return text
		}
		return clipped(text, limit)
	}
	out.printf("From the journal of %s\n\n%s\n", checked.Entries[0].Shop(), clip(checked.Story.Headline, longText))
	for _, section := range checked.Story.Sections {
		out.printf("\n%s\n", clip(section.Title, longText))
		width := labelWidth(section)
		for _, line := range section.Lines {
			limit := longText
			if line.Raw {
				limit = longOutput
			}
			out.printf("  %-*s%s\n", width, line.Label, clip(line.Text, limit))
		}
	}
	out.printf("\n%s\n", checked.Story.Caveat)
}

// How many characters are shown without --full.
const (
	longText   = 2000
	longOutput = 200
)

func clipped(text string, limit int) string {
	length := utf8.RuneCountInString(text)
	if length <= limit {
		return text
	}
	return fmt.Sprintf("%.*s… [%d characters; --full shows all]", limit, text, length)
}

func labelWidth(section story.Section) (width int) {
	for _, line := range section.Lines {
		if line.Label != "" {
			width = max(width, len(line.Label)+len("  "))
		}
	}
	return width
}

func addCheckedFields(out *output, checked evidence.Checked) {
	out.fields["entries"] = checked.Entries
	if checked.Decision != nil {
		out.fields["decision"] = checked.Decision
	}
}
