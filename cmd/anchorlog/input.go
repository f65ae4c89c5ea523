package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/spool"
	"github.com/anchorlog/anchorlog/proof"
)

// An input is a file that the user named, or standard input. Reading it shows progress.
type input struct {
	file interface {
		io.ReadSeekCloser
		io.ReaderAt
		Stat() (os.FileInfo, error)
	}
	regular  bool
	progress *progress
}

// openInput opens a file, or "-", to be read once. Close it.
func openInput(cmd *cobra.Command, name string) (*input, error) {
	file := os.Stdin
	var err error
	if name != "-" {
		file, err = os.Open(name)
	}
	var info os.FileInfo
	if err == nil {
		info, err = file.Stat()
	}
	if err == nil && info.IsDir() {
		file.Close()
		err = fmt.Errorf("%s is a folder", name)
	}
	if err != nil {
		return nil, proof.Malformed.Errorf("cannot-open", "%s", hideSecrets(err.Error()))
	}
	in, size := &input{file: file, regular: info.Mode().IsRegular()}, int64(-1)
	if in.regular {
		size = info.Size()
	}
	in.progress = newByteProgress(cmd, "Reading", size)
	return in, nil
}

// openSeekable is openInput for reading more than once. It copies a pipe to a temporary file.
func openSeekable(cmd *cobra.Command, name string) (*input, error) {
	in, err := openInput(cmd, name)
	if err != nil || in.regular {
		return in, err
	}
	defer in.Close()
	file, err := spool.New()
	if err != nil {
		return nil, err
	}
	spooled := &input{file: file, regular: true, progress: new(progress)}
	if _, err = io.CopyBuffer(struct{ io.Writer }{file}, in, make([]byte, 1<<20)); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		spooled.Close()
		return nil, fmt.Errorf("keeping a copy of the input: %w", err)
	}
	return spooled, nil
}

// openJournal reads a downloaded journal so that its entries can be looked up. Close the input
// when they have been.
func openJournal(cmd *cobra.Command, name string) (*chain.File, *input, error) {
	in, err := openSeekable(cmd, name)
	if err != nil {
		return nil, nil, err
	}
	file, err := chain.Open(cmd.Context(), in)
	if in.progress.finish(); err != nil {
		in.Close()
		return nil, nil, err
	}
	return file, in, nil
}

func (in *input) Read(p []byte) (int, error) {
	n, err := in.file.Read(p)
	in.progress.add(n)
	return n, err
}

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.file.ReadAt(p, offset)
	in.progress.add(n)
	return n, err
}

func (in *input) Seek(offset int64, whence int) (int64, error) { return in.file.Seek(offset, whence) }

func (in *input) Close() error {
	in.progress.finish()
	return in.file.Close()
}
