package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newTrailCommand) }

func newTrailCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trail", Short: "Keep, list and replay the ticks of an evaluator"}
	cmd.AddCommand(newTrailImportCommand(), newTrailExportCommand(), newTrailListCommand(), newTrailReplayCommand())
	return cmd
}

func newTrailImportCommand() *cobra.Command {
	var db dbFlags
	cmd := &cobra.Command{
		Use:   "import FILE --db DATABASE",
		Short: "Add an export of Compass to a journal, oldest record first",
		Long: `Add an export of Compass to a journal in a database, oldest record first.

FILE is a JSON array or JSON Lines, of EvaluatorThought records or of the events of Compass's public code.
Importing twice adds nothing. Anchor the journal afterwards: only anchored records are listed and replayed.`,
		Example: "  anchorlog trail import trail.json --db journal.db",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := openInput(cmd, args[0])
			if err != nil {
				return err
			}
			defer in.Close()
			s, closeDB, err := db.create(cmd.Context())
			if err != nil {
				return err
			}
			defer closeDB()
			counts, err := trail.Import(cmd.Context(), s, in)
			in.progress.finish()
			out := newOutput(cmd)
			out.fields["added"], out.fields["skipped"] = counts.Added, counts.Skipped
			if err != nil && counts.Added == 0 {
				return storeError(err)
			}
			out.printf("Added %s, and skipped %d that the journal already held.\n", counted(counts.Added, "record", "records"), counts.Skipped)
			if err != nil || out.json {
				return out.finish(storeError(err), "the records are in the journal; the chain was not asked")
			}
			return out.failed
		},
	}
	db.add(cmd)
	addJSONFlag(cmd)
	return cmd
}

func newTrailExportCommand() *cobra.Command {
	var db dbFlags
	cmd := &cobra.Command{
		Use:   "export (FILE | --db DATABASE)",
		Short: "Write a journal's records, whole, as a JSON array",
		Long:  "Write a journal's records, whole, to standard output as a JSON array. It asks no node, and verifies nothing.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			journal, _, closeJournal, err := openFileOrStore(cmd, &db, args)
			if err != nil {
				return err
			}
			defer closeJournal()
			if file, ok := journal.(*chain.File); ok && file.Broken() != nil {
				return file.Broken()
			}
			_, err = trail.Export(cmd.Context(), exportWriter{cmd.OutOrStdout(), new(progress)}, journal)
			if db.given() {
				return storeError(err)
			}
			return err
		},
	}
	db.add(cmd)
	return cmd
}

// trailFlags name a journal, its chain, and a selection of its records.
type trailFlags struct {
	node         chainFlags
	db           dbFlags
	query        trail.Query
	categories   []string
	since, until string
}

const categoryNames = "executed, rejected, no-op, chat-plan, policy-update, step"

func (f *trailFlags) add(cmd *cobra.Command) {
	f.node.add(cmd)
	f.db.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.query.ID, "id", "", "only the record with this `id`")
	flags.StringVar(&f.query.Account, "account", "", "only the records of this `account`")
	flags.StringSliceVar(&f.categories, "category", nil, "only these `categories`: "+categoryNames)
	flags.StringVar(&f.since, "since", "", "only from this `date` (2026-05-26, in UTC) or time on")
	flags.StringVar(&f.until, "until", "", "only up to and including this `date` or time")
	flags.StringVar(&f.query.Position, "position", "", "only the history of the position with this `id` or venue")
	flags.BoolVar(&f.query.Rejected, "rejected", false, "only the ticks and chat plans that the policy refused")
}

// parse completes the query.
func (f *trailFlags) parse() (err error) {
	for _, name := range f.categories {
		if !slices.Contains(strings.Split(categoryNames, ", "), name) {
			return usageError("--category is one of %s", categoryNames)
		}
		f.query.Categories = append(f.query.Categories, trail.Category(name))
	}
	if f.query.Since, _, err = parseTimeSpan("--since", f.since); err != nil {
		return err
	}
	if _, f.query.Before, err = parseTimeSpan("--until", f.until); err != nil {
		return err
	}
	if f.until != "" && !f.query.Since.Before(f.query.Before) {
		return usageError("--until is before --since")
	}
	if f.db.given() && f.node.shop == "" {
		return usageError("a database names no shop: give it with --shop")
	}
	return f.node.check()
}

// parseTimeSpan returns the start of a day or an instant, and the first moment after it.
func parseTimeSpan(flag, text string) (start, end time.Time, err error) {
	if text == "" {
		return start, end, nil
	}
	if start, err = time.Parse(time.DateOnly, text); err == nil {
		return start, start.AddDate(0, 0, 1), nil
	}
	if start, err = time.Parse(time.RFC3339, text); err != nil {
		return start, end, usageError("%s takes a date such as 2026-05-26, or a time such as 2026-05-26T04:12:37Z", flag)
	}
	return start, start.Add(time.Nanosecond), nil
}

// run checks the journal against its anchors, and hands what they cover to report.
func (f *trailFlags) run(cmd *cobra.Command, args []string, report func(*output, *proof.Journal) (success string, err error)) error {
	if err := f.parse(); err != nil {
		return err
	}
	source, shop, closeJournal, err := openFileOrStore(cmd, &f.db, args)
	if err != nil {
		return err
	}
	defer closeJournal()
	out := newOutput(cmd)
	verifier, err := f.node.verifier(out, shop)
	if err != nil {
		return err
	}
	journal, err := verifier.Open(cmd.Context(), source)
	if err != nil {
		return out.finish(err, "")
	}
	out.fields["entries"], out.fields["covered"] = source.Size(), journal.Size()
	out.printf("Journal of %s: anchors cover %d of its %s", journal.Shop(), journal.Size(), counted(source.Size(), "entry", "entries"))
	if source.Size() > journal.Size() {
		out.printf("; the rest are left out")
	}
	out.printf("\n\n")
	success, err := report(out, journal)
	return out.finish(err, success)
}

// namedValue splits a flag's NAME=VALUE. Its error quotes nothing, since the value may be a URL with a key.
func namedValue(flag, text string) (name, value string, err error) {
	name, value, found := strings.Cut(text, "=")
	if !found || value == "" || strings.Contains(name, "://") {
		return "", "", usageError("the form is %s", flag)
	}
	return name, value, nil
}

type trailCheckJSON struct {
	verdictJSON
	Verified   int              `json:"verified"`
	Mismatched int              `json:"mismatched"`
	Unverified int              `json:"unverified"`
	Skipped    int              `json:"skipped"`
	Faults     []trailFaultJSON `json:"faults"`
}

type trailFaultJSON struct {
	verdictJSON
	Path string `json:"path,omitzero"`
}

// printTrailCheck reports one check, under key in --json.
func printTrailCheck(out *output, key string, report *trail.Report, err error) {
	const mostShown = 20
	check := trailCheckJSON{newVerdictJSON(proof.Classify(err)), report.Verified, report.Mismatched, report.Unverified, report.Skipped, nil}
	out.printf("%-9s %d verified, %d mismatched, %d unverified, %d not applicable\n",
		fmt.Sprintf("%s%s:", strings.ToUpper(key[:1]), key[1:]), report.Verified, report.Mismatched, report.Unverified, report.Skipped)
	for i, fault := range report.Faults {
		cause := proof.Classify(fault.Err)
		check.Faults = append(check.Faults, trailFaultJSON{newVerdictJSON(cause), fault.Path})
		if i < mostShown {
			out.printf("  %s (%s): %s\n", out.paint(cause.Verdict, cause.Verdict.String()), cause.Code, cause.Message)
		}
	}
	if more := report.Mismatched + report.Unverified - mostShown; more > 0 {
		out.printf("  and %d more\n", more)
	}
	out.fields[key] = check
}
