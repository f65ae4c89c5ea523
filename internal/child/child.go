// Package child runs a program that the user named, within limits.
package child

import (
	"context"
	"os/exec"
	"time"
)

// Command is [exec.CommandContext]. On Unix, the end of ctx also kills the processes that the program started.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.WaitDelay = time.Second // a child of the program may hold its output open
	killWithChildren(cmd)
	return cmd
}

// An Output keeps the first Limit bytes that a program prints. It calls Full, if set, when it drops any.
type Output struct {
	Text  []byte
	Limit int
	Full  func()
}

func (o *Output) Write(p []byte) (int, error) {
	room := o.Limit - len(o.Text)
	if o.Text = append(o.Text, p[:min(len(p), room)]...); len(p) > room && o.Full != nil {
		o.Full()
	}
	return len(p), nil
}
