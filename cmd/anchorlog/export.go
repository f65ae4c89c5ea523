package main

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newExportCommand) }

func newExportCommand() *cobra.Command {
	var db dbFlags
	var shop string
	cmd := &cobra.Command{
		Use:   "export --db DATABASE --shop ADDRESS",
		Short: "Write a journal from a database as a file that anyone can audit",
		Long: `Write a journal from a database to standard output, as a file that anyone can audit.

It asks no node, and changes nothing in the database. Others may append meanwhile.`,
		Example: "  anchorlog export --db journal.db --shop $SHOP > journal.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if shop == "" {
				return usageError("name the journal's shop with --shop")
			}
			address, err := parseAddress("--shop", shop)
			if err != nil {
				return err
			}
			s, closeDB, err := db.open(cmd.Context())
			if err != nil {
				return err
			}
			defer closeDB()
			journal, err := s.Snapshot(cmd.Context())
			if err != nil {
				return storeError(err)
			}
			out := exportWriter{cmd.OutOrStdout(), new(progress)}
			if !isTerminal(cmd.OutOrStdout()) {
				out.progress = newByteProgress(cmd, "Exporting", -1)
			}
			defer out.progress.finish()
			return storeError(chain.Write(cmd.Context(), out, address, journal, time.Now()))
		},
	}
	db.add(cmd)
	cmd.Flags().StringVar(&shop, "shop", "", "the `ADDRESS` of the shop under which the journal is anchored")
	return cmd
}

// An exportWriter shows progress, and keeps its own failure from passing for the database's.
type exportWriter struct {
	io.Writer
	progress *progress
}

func (w exportWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if w.progress.add(n); err != nil {
		return n, proof.Unverified.Errorf("cannot-print", "the export is incomplete: %w", err)
	}
	return n, nil
}
