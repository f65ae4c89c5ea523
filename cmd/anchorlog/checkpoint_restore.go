package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

func newCheckpointRestoreCommand() *cobra.Command {
	var flags workflowFlags
	var sequence uint64
	var folder string
	cmd := &cobra.Command{
		Use:     "restore",
		Short:   "Check one checkpoint, then write out its state, context and status",
		Example: "  anchorlog checkpoint restore --rpc-url $RPC_URL --ledger 0x… --workflow 1 --folder objects --key key.txt --out restored",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(flags.keyFiles) == 0 || folder == "" || folder == "-" {
				return usageError("restoring needs --key FILE, and --out with the name of a new folder")
			}
			folder = filepath.Clean(folder)
			if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
				return usageError("--out must name a folder that does not exist yet: nothing is overwritten")
			}
			if _, err := os.Stat(filepath.Dir(folder)); err != nil {
				return usageError("--out: %v", err)
			}
			verifier, err := flags.verifier(cmd)
			if err != nil {
				return err
			}
			snapshot, err := verifier.Restore(cmd.Context(), sequence)
			if err != nil {
				return err
			}
			defer snapshot.Close()
			if err := writeSnapshot(cmd.Context(), snapshot, folder); err != nil {
				return proof.Malformed.Errorf("cannot-write", "the checkpoint holds, but was not restored: %w", err)
			}
			out, c := newOutput(cmd), snapshot.Checkpoint()
			out.fields["checkpoint"], out.fields["out"] = newCheckpointJSON(c.Commitment(), c), folder
			out.fields["state_size"], out.fields["context_size"] = snapshot.Size(), len(snapshot.Context())
			out.printf("Checkpoint %d, committed at %s by %s\n", c.Commitment().Sequence, minute(c.Commitment().Time), c.Commitment().Submitter)
			out.printf("Run %s, kind %s: %d bytes of state, %d of context\n", c.Manifest().Run, c.Manifest().Kind, snapshot.Size(), len(snapshot.Context()))
			return out.finish(nil, fmt.Sprintf("its state, context and status are in %s", folder))
		},
	}
	flags.add(cmd)
	flags.addStorage(cmd)
	cmd.Flags().Uint64Var(&sequence, "sequence", 0, "the checkpoint's `number` (default the head)")
	cmd.Flags().StringVar(&folder, "out", "", "the new `folder` for the files state, context and status")
	return cmd
}

// writeSnapshot makes a folder that only its owner can read, whole or not at all.
func writeSnapshot(ctx context.Context, s *checkpoint.Snapshot, folder string) error {
	partial, err := os.MkdirTemp(filepath.Dir(folder), filepath.Base(folder)+".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	defer context.AfterFunc(ctx, func() { s.Close() })() // ends the copy
	for name, content := range map[string]io.Reader{"state": s, "context": bytes.NewReader(s.Context()), "status": strings.NewReader(s.Status())} {
		file, err := os.OpenFile(filepath.Join(partial, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		if err := errors.Join(ctx.Err(), err, file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return os.Rename(partial, folder)
}
