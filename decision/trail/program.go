package trail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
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

		stdout := &capped{limit: chain.MaxEntrySize, full: func() { stop(errors.New("it wrote over 16 MiB")) }}
		stderr := &capped{limit: 500, full: func() {}}
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(append(input, '\n')), stdout, stderr
		cmd.WaitDelay = time.Second // a child of the program may hold its output open
		killWithChildren(cmd)
		err = cmd.Run()
		switch {
		case ctx.Err() != nil:
			return Outputs{}, context.Cause(ctx)
		case err != nil && len(stderr.data) > 0:
			return Outputs{}, fmt.Errorf("%w: %q", err, bytes.TrimSpace(stderr.data))
		case err != nil:
			return Outputs{}, err
		}
		var out Outputs
		if err := jsonfile.Read(bytes.NewReader(stdout.data), chain.MaxEntrySize, &out); err != nil {
			return Outputs{}, fmt.Errorf("its answer: %w", err)
		}
		return out, nil
	}
}

// capped keeps the start of what is written to it.
type capped struct {
	data  []byte
	limit int
	full  func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - len(c.data)
	if c.data = append(c.data, p[:min(len(p), room)]...); len(p) > room {
		c.full()
	}
	return len(p), nil
}
