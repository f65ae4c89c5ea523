package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/evidence"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newDiffCommand) }

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Name the entries that differ between two copies of a journal",
		Long: `Name the entries that differ between two copies of a journal.

Entries are compared by content, so redone hashes do not bury the real change. It needs no
node. It exits with 0 if NEW is intact, of the same shop and only adds to OLD, and else with 1.`,
		Example: "  anchorlog diff journal-october.json journal-november.json",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" && args[1] == "-" {
				return usageError("only one of the copies can be standard input")
			}
			var copies [2]*chain.File
			for i, name := range args {
				in, err := openSeekable(cmd, name)
				if err != nil {
					return err
				}
				defer in.Close()
				copies[i], err = chain.Read(cmd.Context(), in)
				if in.progress.finish(); err != nil {
					return fmt.Errorf("the %s copy: %w", [2]string{"old", "new"}[i], err)
				}
			}
			return diffCopies(cmd, copies[0], copies[1])
		},
	}
	addJSONFlag(cmd)
	return cmd
}

type changeJSON struct {
	Type    string            `json:"type"`
	Old     uint64            `json:"old,omitzero"`
	New     uint64            `json:"new,omitzero"`
	Count   uint64            `json:"count"`
	Kind    string            `json:"kind"`
	Invoice *string           `json:"invoice"`
	At      string            `json:"at"`
	Fields  []fieldChangeJSON `json:"fields,omitzero"`
}

type fieldChangeJSON struct {
	Path string `json:"path"`
	Old  string `json:"old,omitzero"`
	New  string `json:"new,omitzero"`
}

func diffCopies(cmd *cobra.Command, oldCopy, newCopy *chain.File) error {
	out := newOutput(cmd)
	printCopy(out, "old", oldCopy)
	printCopy(out, "new", newCopy)
	out.printf("\n")

	var changes []changeJSON
	counts := map[string]uint64{}
	success, err := evidence.Compare(cmd.Context(), oldCopy, newCopy, func(c chain.Change) {
		if counts[c.Type] += c.Count; out.json {
			changes = append(changes, newChangeJSON(c))
		} else if c.Type != "rehashed" {
			printChange(out, c)
		}
	})
	if n := counts["rehashed"]; n > 0 {
		out.printf("%s  %s in which only the quoted hashes of other entries were redone\n", out.paint(proof.Unverified, "rehashed"), counted(n, "entry", "entries"))
	}
	if len(counts) > 0 {
		out.printf("\n")
	}
	out.fields["changes"], out.fields["counts"] = changes, counts
	out.caveat = "Neither copy was compared with the chain: audit does that."
	return out.finish(err, success)
}

func printCopy(out *output, which string, file *chain.File) {
	state := styled("intact")
	if err := file.Broken(); err != nil {
		state = out.paint(proof.Mismatch, fmt.Sprint("BROKEN at entry ", proof.Classify(err).Entry))
	}
	out.fields[which] = map[string]any{"shop": file.Shop(), "entries": file.Size(), "chain_intact": file.Broken() == nil}
	out.printf("The %s copy: %s of %s, hash chain %s\n", which, counted(file.Size(), "entry", "entries"), file.Shop(), state)
}

func newChangeJSON(c chain.Change) changeJSON {
	change := changeJSON{Type: c.Type, Old: c.Old, New: c.New, Count: c.Count, Kind: c.Entry.Kind, Invoice: c.Entry.Invoice, At: c.Entry.At}
	for _, field := range c.Fields {
		change.Fields = append(change.Fields, fieldChangeJSON(field))
	}
	return change
}

func printChange(out *output, c chain.Change) {
	verdict := proof.Mismatch
	if c.Type == "appended" {
		verdict = proof.Verified
	}
	out.printf("%s  %s\n", out.paint(verdict, fmt.Sprintf("%-8s", c.Type)), evidence.Describe(c))
	for _, field := range c.Fields {
		before, after := evidence.WhereTheyDiffer(field.Old, field.New)
		out.printf("            %.200s: %s -> %s\n", field.Path, before, after)
	}
}
