package trail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/child"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
)

// Program returns an Evaluator that runs a program once for each tick, with no shell. The program reads [Inputs] as one
// line of JSON on its standard input, writes [Outputs] as JSON, of 16 MiB at most, and exits with 0. After limit it is
// killed; on Unix, so are the processes that it started. It runs with the caller's rights and environment.
func Program(limit time.Duration, name string, args ...string) Evaluator {
	return func(ctx context.Context, in Inputs) (Outputs, error) {
		input, err := json.Marshal(in)
		if err != nil {
			return Outputs{}, err
		}
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it ran for over %v", limit))
		defer cancel()

		stdout := &child.Output{Limit: chain.MaxEntrySize, Full: func() { stop(errors.New("it wrote over 16 MiB")) }}
		stderr := &child.Output{Limit: 500}
		cmd := child.Command(ctx, name, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(append(input, '\n')), stdout, stderr
		err = cmd.Run()
		switch {
		case ctx.Err() != nil:
			return Outputs{}, context.Cause(ctx)
		case err != nil && len(stderr.Text) > 0:
			return Outputs{}, fmt.Errorf("%w: %q", err, bytes.TrimSpace(stderr.Text))
		case err != nil:
			return Outputs{}, err
		}
		var out Outputs
		if err := jsonfile.Read(bytes.NewReader(stdout.Text), chain.MaxEntrySize, &out); err != nil {
			return Outputs{}, fmt.Errorf("its answer: %w", err)
		}
		return out, nil
	}
}
