package main

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/proof"
)

type trailListFlags struct {
	trailFlags
	newest        uint
	explorerFlags []string
	explorers     map[string]string
}

func newTrailListCommand() *cobra.Command {
	f := trailListFlags{explorers: map[string]string{"arbitrum_sepolia": "https://sepolia.arbiscan.io"}}
	cmd := &cobra.Command{
		Use:   "list (FILE | --db DATABASE)",
		Short: "List a journal's anchored records, and check their chain of policies",
		Example: `  anchorlog trail list journal.json --network testnet --newest 20
  anchorlog trail list journal.json --network testnet --rejected --since 2026-05-01`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, text := range f.explorerFlags {
				name, url, err := namedValue("--explorer NAME=URL", text)
				if err != nil {
					return err
				}
				f.explorers[name] = strings.TrimSuffix(url, "/")
			}
			return f.run(cmd, args, func(out *output, journal *proof.Journal) (string, error) { return f.list(cmd.Context(), out, journal) })
		},
	}
	f.add(cmd)
	cmd.Flags().UintVar(&f.newest, "newest", 0, "only the `N` newest records, newest first (default all, in the journal's order)")
	cmd.Flags().StringArrayVar(&f.explorerFlags, "explorer", nil, "a chain's block explorer, as `NAME=URL`; those of arc and arbitrum_sepolia are known")
	return cmd
}

func (f *trailListFlags) list(ctx context.Context, out *output, journal *proof.Journal) (string, error) {
	network, err := f.node.dialled.Network(ctx)
	if err != nil {
		return "", err
	}
	f.explorers["arc"] = cmp.Or(f.explorers["arc"], network.Explorer)
	entries := trail.Entries(ctx, journal, f.query)
	if f.newest > 0 {
		entries = newestFirst(entries, int(min(f.newest, 1<<30)))
	}
	count, err := f.print(out, entries)
	if out.fields["listed"] = count; err != nil {
		return "", err
	}
	out.printf("\n")
	report, err := trail.CheckPolicies(ctx, journal, f.query.Account)
	printTrailCheck(out, "policies", report, err)
	return "listed " + counted(count, "anchored record", "anchored records") + "; no record contradicts the chain of policies; nothing was replayed", err
}

// print streams the records. With --json it opens the object, which out.finish goes on with.
func (f *trailListFlags) print(out *output, entries iter.Seq2[trail.Entry, error]) (count int, err error) {
	stdout, buffered := out.stdout, bufio.NewWriterSize(out.stdout, 64<<10)
	out.stdout = buffered
	defer func() {
		if out.stdout = stdout; out.json {
			_, _ = buffered.WriteString("\n ]")
			out.stdout = &objectRest{Writer: stdout}
		}
		out.failed = cmp.Or(out.failed, buffered.Flush())
	}()
	if out.json {
		_, _ = buffered.WriteString("{\n \"records\": [")
	}
	for entry, err := range entries {
		if err != nil || out.failed != nil {
			return count, err
		}
		r := entry.Record()
		link := f.explorerURL(r)
		if out.json {
			text, err := json.Marshal(trailRecordJSON{
				entry.Number(), entry.Anchor().Time, r.ID, r.Account, r.Time, r.Category, r.Rejected, r.Rule, r.Tx, r.Chain, link, r.IntentID, jsontext.Value(r.JSON),
			})
			if err != nil {
				return count, err
			}
			_, _ = buffered.WriteString([]string{"\n  ", ",\n  "}[min(count, 1)])
			_, out.failed = buffered.Write(escapeUnseen(text))
		} else {
			printTrailRecord(out, entry.Number(), r, link)
		}
		count++
	}
	return count, nil
}

type trailRecordJSON struct {
	Entry      uint64         `json:"entry"`
	AnchoredAt time.Time      `json:"anchored_at"`
	ID         string         `json:"id"`
	Account    string         `json:"account"`
	Time       time.Time      `json:"time"`
	Category   trail.Category `json:"category"`
	Rejected   bool           `json:"rejected"`
	Rule       string         `json:"rule,omitzero"`
	Tx         string         `json:"tx_hash,omitzero"`
	Chain      string         `json:"chain,omitzero"`
	Explorer   string         `json:"explorer_url,omitzero"`
	IntentID   string         `json:"gateway_intent_id,omitzero"`
	Record     jsontext.Value `json:"record"`
}

// objectRest turns a JSON object into further members of one that is open.
type objectRest struct {
	io.Writer
	begun bool
}

func (w *objectRest) Write(p []byte) (int, error) {
	if !w.begun && len(p) > 0 {
		w.begun, p = true, append([]byte(","), p[1:]...)
	}
	return w.Writer.Write(p)
}

func printTrailRecord(out *output, number uint64, r trail.Record, link string) {
	out.printf("%7d  %s  %-13s  %s  %s\n", number, r.Time.UTC().Format("2006-01-02 15:04:05 UTC"), r.Category, r.Account, r.ID)
	if r.Rejected {
		out.printf("         refused by rule: %.200s\n", cmp.Or(r.Rule, "(not named)"))
	}
	if r.Tx != "" {
		out.printf("         transaction: %.300s\n", cmp.Or(link, r.Tx))
	}
	if r.IntentID != "" {
		out.printf("         gateway intent: %.200s\n", r.IntentID)
	}
}

var transactionHash = regexp.MustCompile(`^0x[[:xdigit:]]{64}$`)

// explorerURL links only a true hash, so that a record cannot lead elsewhere. A record that names no chain is taken for Arc's.
func (f *trailListFlags) explorerURL(r trail.Record) string {
	explorer := f.explorers[cmp.Or(r.Chain, "arc")]
	if explorer == "" || !transactionHash.MatchString(r.Tx) {
		return ""
	}
	return explorer + "/tx/" + r.Tx
}

// newestFirst yields the n newest entries, and holds at most twice as many.
func newestFirst(entries iter.Seq2[trail.Entry, error], n int) iter.Seq2[trail.Entry, error] {
	return func(yield func(trail.Entry, error) bool) {
		var kept []trail.Entry
		trim := func() {
			slices.SortFunc(kept, func(a, b trail.Entry) int {
				return cmp.Or(b.Record().Time.Compare(a.Record().Time), cmp.Compare(b.Number(), a.Number()))
			})
			kept = kept[:min(n, len(kept))]
		}
		for entry, err := range entries {
			if err != nil {
				yield(entry, err)
				return
			}
			if kept = append(kept, entry); len(kept)/2 >= n {
				trim()
			}
		}
		trim()
		for _, entry := range kept {
			if !yield(entry, nil) {
				return
			}
		}
	}
}
