package main

import (
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
)

// quietStart keeps quick work from flashing a bar.
const quietStart = 400 * time.Millisecond

// A progress is a bar on standard error, if that is a terminal. The zero value shows nothing.
type progress struct {
	mu    sync.Mutex
	start func() *progressbar.ProgressBar // nil if there is nothing more to show
	began time.Time
	bar   *progressbar.ProgressBar
	done  int64
}

// newProgress counts steps towards total, or without end if that is -1. Call finish before printing.
func newProgress(cmd *cobra.Command, label string, total int64, options ...progressbar.Option) *progress {
	if !isTerminal(cmd.ErrOrStderr()) {
		return new(progress)
	}
	return &progress{began: time.Now(), start: func() *progressbar.ProgressBar {
		return progressbar.NewOptions64(total, append(options,
			progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetDescription(label),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())...)
	}}
}

func newByteProgress(cmd *cobra.Command, label string, total int64) *progress {
	return newProgress(cmd, label, total, progressbar.OptionShowBytes(true))
}

func (p *progress) add(steps int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done += int64(steps); p.start == nil || time.Since(p.began) < quietStart {
		return
	}
	if p.bar == nil {
		p.bar = p.start()
	}
	_ = p.bar.Set64(p.done)
}

func (p *progress) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Finish()
	}
	p.start, p.bar = nil, nil
}
