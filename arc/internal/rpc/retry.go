package rpc

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/anchorlog/anchorlog/proof"
)

// patience paces the retries of one request. Its spans are shares of the timeout, which is the only setting.
type patience struct {
	timeout time.Duration
	delays  backoff.ExponentialBackOff
	since   time.Time // of the first failure
	outages int
}

func newPatience(timeout time.Duration) *patience {
	return &patience{timeout: timeout, delays: backoff.ExponentialBackOff{
		InitialInterval: timeout / 300, MaxInterval: timeout / 8, Multiplier: 2, RandomizationFactor: 0.3,
	}}
}

// again waits and returns nil if another try is worthwhile. Otherwise it returns failure.
func (p *patience) again(ctx context.Context, cause Cause, failure error) error {
	if p.since.IsZero() {
		p.since = time.Now()
	}
	left := -time.Since(p.since)
	switch cause {
	case Throttled:
		left += p.timeout
	case Behind:
		left += p.timeout / 6
	case Unreachable:
		if p.outages++; p.outages <= 3 {
			left += p.timeout
		}
	}
	if left <= 0 {
		return failure
	}
	return Sleep(ctx, min(p.delays.NextBackOff(), left))
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return proof.Classify(ctx.Err())
	}
}

// CatchUp runs try again for a while if it fails with [Node.Lagging]: one URL can hide backends at different blocks.
func (n *Node) CatchUp(ctx context.Context, try func() error) error {
	for wait := newPatience(n.timeout); ; {
		err := try()
		// A node's own word that it is behind has a code, and was retried already.
		if r, ok := errors.AsType[*Refusal](err); !ok || r.Cause != Behind || r.Code != 0 {
			return err
		}
		if err := wait.again(ctx, Behind, err); err != nil {
			return err
		}
	}
}
