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
	timeout  time.Duration
	delays   backoff.ExponentialBackOff
	since    time.Time // of the first failure
	failures int
}

// leastRetries are made however long they take, so that a slow node gets them too.
const leastRetries = 3

func newPatience(timeout time.Duration) *patience {
	return &patience{timeout: timeout, delays: backoff.ExponentialBackOff{
		InitialInterval: timeout / 300, MaxInterval: timeout / 12, Multiplier: 2, RandomizationFactor: 0.3,
	}}
}

// again waits and returns nil if another try is worthwhile. Otherwise it returns failure.
func (p *patience) again(ctx context.Context, cause Cause, failure error) error {
	if p.failures++; p.failures == 1 {
		p.since = time.Now()
	}
	span, mayPass := map[Cause]time.Duration{Throttled: p.timeout, Behind: p.timeout / 6, Unreachable: 0}[cause]
	if !mayPass || p.failures > leastRetries && time.Since(p.since) >= span {
		return failure
	}
	return Sleep(ctx, p.delays.NextBackOff())
}

// extend counts a throttle's span from when the node last served a request, since under a rate limit ours compete with each other.
// It stops doing so after a while, or a request that the node always refuses would be retried for ever.
func (p *patience) extend(servedAt *time.Time) {
	if servedAt != nil && p.failures > 0 && p.failures < 100 && servedAt.After(p.since) {
		p.since = *servedAt
	}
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
