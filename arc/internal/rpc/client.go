// Package rpc is what the packages under arc share for talking to nodes: bounded requests, retries, Multicall3,
// windows of logs, and agreement between nodes. It links neither net/http nor go-ethereum.
//
// Start from [Agree] or [Each], which check the chain id and then hand over each [Node]. Every error is a
// [proof.Error]; where a node refused, it wraps a [Refusal].
package rpc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// Caller is arc.Caller.
type Caller interface {
	Post(ctx context.Context, request []byte) (status int, answer io.ReadCloser, err error)
}

// Config is arc.Config.
type Config struct {
	ChainID            uint64
	Contract, Verifier chain.Address
	Timeout            time.Duration
}

// Client is a list of nodes that must agree. An *arc.Reader converts to a *Client.
type Client struct {
	config  Config
	nodes   []*Node
	chainID chan uint64 // holds the checked id, or 0; whoever takes it out does the check
}

// New returns a client of one or more nodes. It does no I/O.
func New(config Config, callers []Caller) *Client {
	if config.Timeout <= 0 {
		config.Timeout = 30 * time.Second
	}
	c := &Client{config: config, chainID: make(chan uint64, 1)}
	c.chainID <- 0
	for i, caller := range callers {
		name := "the node"
		if len(callers) > 1 {
			name = fmt.Sprintf("node %d", i+1)
		}
		if named, ok := caller.(fmt.Stringer); ok {
			name += " at " + named.String()
		}
		c.nodes = append(c.nodes, newNode(caller, name, config.Timeout))
	}
	return c
}

// Config returns what New was given, with the default timeout filled in.
func (c *Client) Config() Config { return c.config }

// First returns the first node, for what needs no agreement, such as sending a transaction.
func (c *Client) First(ctx context.Context) (*Node, error) {
	if _, err := c.ChainID(ctx); err != nil {
		return nil, err
	}
	return c.nodes[0], nil
}

// ChainID returns the id that every node reports. It asks until that has succeeded once.
func (c *Client) ChainID(ctx context.Context) (id uint64, err error) {
	if len(c.nodes) == 0 {
		return 0, proof.Malformed.Errorf("no-node", "no node was given")
	}
	select {
	case id = <-c.chainID:
		defer func() { c.chainID <- id }()
	case <-ctx.Done():
		return 0, proof.Classify(ctx.Err())
	}
	if id != 0 {
		return id, nil
	}
	ids, err := each(ctx, c.nodes, func(ctx context.Context, n *Node) (id Quantity, err error) {
		if err = n.Call(ctx, &id, "eth_chainId"); err == nil && id == 0 {
			err = n.BadAnswer("no chain id")
		}
		return id, err
	})
	if err != nil {
		return 0, err
	}
	want := cmp.Or(c.config.ChainID, uint64(ids[0]))
	for i, got := range ids {
		if uint64(got) != want {
			return 0, proof.Unverified.Errorf("wrong-chain", "%s is on chain %d, not %d", c.nodes[i], got, want)
		}
	}
	return want, nil
}

// Each runs read on every node at once, and returns the results in the nodes' order. If one fails, all do.
func Each[T any](ctx context.Context, c *Client, read func(context.Context, *Node) (T, error)) ([]T, error) {
	if _, err := c.ChainID(ctx); err != nil {
		return nil, err
	}
	return each(ctx, c.nodes, read)
}

func each[T any](ctx context.Context, nodes []*Node, read func(context.Context, *Node) (T, error)) ([]T, error) {
	results := make([]T, len(nodes))
	group, ctx := errgroup.WithContext(ctx)
	for i, n := range nodes {
		group.Go(func() (err error) {
			results[i], err = read(ctx, n)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// Agree is Each, and requires equal results. Since a node may be a few blocks behind, it asks again for a while
// before it fails with nodes-disagree. What names the thing read, for that message.
func Agree[T any](ctx context.Context, c *Client, what string, read func(context.Context, *Node) (T, error), equal func(a, b T) bool) ([]T, error) {
	for wait := newPatience(c.config.Timeout); ; {
		results, err := Each(ctx, c, read)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(results, func(r T) bool { return !equal(results[0], r) })
		if i < 0 {
			return results, nil
		}
		if err := wait.again(ctx, Behind, c.Disagreement(i, what)); err != nil {
			return nil, err
		}
	}
}

// Disagreement is the error for a node whose answer differs from the first one's.
func (c *Client) Disagreement(node int, what string) error {
	return proof.Unverified.Errorf("nodes-disagree", "%s and %s disagree on %s", c.nodes[0], c.nodes[node], what)
}
