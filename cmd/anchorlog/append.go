package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

func init() { register(newAppendCommand) }

func newAppendCommand() *cobra.Command {
	var db dbFlags
	cmd := &cobra.Command{
		Use:   "append --db DATABASE [FILE]",
		Short: "Add entries to a journal in a database",
		Long: `Add entries to a journal in a database, which is created if need be.

It reads JSON Lines from FILE or standard input, one entry to a line:
  kind      a string, such as "NOTE"
  body      any JSON value
  invoice   optional: a string, what the entry is about
  run       optional: an integer
  at        optional: a time with an offset, such as 2026-11-02T08:00:00Z; the default is now
  key       optional: a string; a line whose key was used before adds nothing, and gets the first answer

Once a line is on disk it prints {"number":N,"hash":"..."}, without waiting for more input.
A bad line ends the command with exit code 2, and the lines before it stay.`,
		Example: `  echo '{"kind":"NOTE","invoice":"INV-1","body":{"text":"received"}}' | anchorlog append --db journal.db`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := openInput(cmd, append(args, "-")[0])
			if err != nil {
				return err
			}
			defer in.Close()
			if !in.regular || isTerminal(cmd.OutOrStdout()) {
				in.progress.finish() // a bar would run through the answers, or the other program's output
			}
			s, closeDB, err := db.create(cmd.Context())
			if err != nil {
				return err
			}
			defer closeDB()
			return appendLines(cmd.Context(), s, in, cmd.OutOrStdout())
		},
	}
	db.add(cmd)
	return cmd
}

// appendLines commits together the lines that arrived during the commit before.
func appendLines(ctx context.Context, journal chain.Appender, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	queue := readLines(ctx, in)
	for {
		lines, err := queue.take(ctx)
		if len(lines) == 0 {
			return err
		}
		for len(lines) > 0 {
			// A key stands for one write, so a line that has one is written alone.
			count := 1
			for lines[0].key == "" && count < len(lines) && lines[count].key == "" {
				count++
			}
			if err := appendBatch(ctx, journal, lines[:count], out); err != nil {
				return err
			}
			lines = lines[count:]
		}
	}
}

// appendBatch writes and acknowledges the lines before the first bad one.
func appendBatch(ctx context.Context, journal chain.Appender, lines []entryLine, out io.Writer) error {
	var refused error
	records, err := journal.Write(ctx, lines[0].key, func(batch chain.Batch) error {
		for i, line := range lines {
			err := line.err
			if err == nil {
				_, err = batch.Add(line.draft)
			}
			if err != nil {
				if i == 0 {
					return err // so that its key is not used up
				}
				refused = lineError(line.number, err)
				break
			}
		}
		return nil
	})
	if err != nil {
		return lineError(lines[0].number, storeError(err))
	}
	if lines[0].key != "" && len(records) != 1 {
		return lineError(lines[0].number, usageError("its key was used for a write of %d entries", len(records)))
	}
	var answers []byte
	for _, record := range records {
		answers = fmt.Appendf(answers, "{\"number\":%d,\"hash\":\"%s\"}\n", record.Number, record.Hash)
	}
	if _, err := out.Write(answers); err != nil {
		return proof.Unverified.Errorf("cannot-print", "the lines up to %d are stored, but their answers could not be printed: %w",
			lines[len(records)-1].number, err)
	}
	return refused
}

func lineError(number int, err error) error {
	fault := *proof.Classify(err)
	fault.Message = fmt.Sprintf("line %d: %s", number, fault.Message)
	return &fault
}
