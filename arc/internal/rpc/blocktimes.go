package rpc

import (
	"context"
	"slices"
	"time"
)

// BlockTimes returns the times of blocks that are known to exist, many to a request.
func (n *Node) BlockTimes(ctx context.Context, numbers []uint64) ([]time.Time, error) {
	times := make([]time.Time, 0, len(numbers))
	for some := range slices.Chunk(numbers, 100) {
		requests := make([]request, len(some))
		for i, number := range some {
			requests[i] = request{Method: "eth_getBlockByNumber", Params: []any{Quantity(number), false}}
		}
		outcomes, err := n.batch(ctx, requests)
		if err != nil {
			return nil, err
		}
		for i, o := range outcomes {
			var header struct {
				Number    Quantity `json:"number"`
				Timestamp Quantity `json:"timestamp"`
			}
			err := n.decode(o, &header, "eth_getBlockByNumber")
			at, ok := Time(uint64(header.Timestamp))
			if err != nil || !ok || header.Timestamp == 0 || uint64(header.Number) != some[i] {
				block, err := n.Block(ctx, some[i]) // which waits for a backend that is behind, or names the fault
				if err != nil {
					return nil, err
				}
				at = block.Time
			}
			times = append(times, at)
		}
	}
	return times, nil
}
