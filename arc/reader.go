package arc

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// Config says where anchors are read. The zero value reads embco's contracts on whichever Arc network the node is on.
type Config struct {
	// ChainID, if set, is required of every node.
	ChainID uint64
	// Contract is the JournalAnchor, and Verifier the DecisionVerifier that reads from it. On Arc they default to
	// embco's, though Verifier only together with Contract. On other chains they have no default.
	Contract, Verifier chain.Address
	// Timeout bounds the wait for one answer, and how long a node may throttle every request. The default is 30 seconds.
	// A node that is behind gets a sixth of it to catch up.
	Timeout time.Duration
}

// Caller carries requests to one node. If it is a [fmt.Stringer], errors name the node that way.
// If it has a method Redact(string) string, the node's words pass through that, since gateways quote the API key that they refuse.
type Caller interface {
	// Post sends a JSON-RPC request as the body of an HTTP POST of type application/json, and returns the response,
	// whatever its status. It and the answer's Read must return when ctx ends. It is called concurrently, and need not
	// retry or bound anything. Its errors are shown to users, so they must hold no API key.
	Post(ctx context.Context, request []byte) (status int, answer io.ReadCloser, err error)
}

// Reader reads from one or more nodes, which must all answer and agree. It is a [proof.Source].
// It is safe for concurrent use, caches no anchors, and needs no closing.
type Reader rpc.Client

var _ proof.Source = (*Reader)(nil)

// NewReader returns a reader of the given nodes. It contacts none until the first read.
func NewReader(config Config, nodes ...Caller) *Reader {
	callers := make([]rpc.Caller, len(nodes))
	for i, node := range nodes {
		callers[i] = node
	}
	return (*Reader)(rpc.New(rpc.Config(config), callers))
}

func (r *Reader) client() *rpc.Client { return (*rpc.Client)(r) }

// Network returns the chain that the nodes are on, and the contracts in use: zero where none is known.
func (r *Reader) Network(ctx context.Context) (Network, error) {
	id, err := r.client().ChainID(ctx)
	if err != nil {
		return Network{}, err
	}
	network, config := networkOf(id), r.client().Config()
	if contract := cmp.Or(config.Contract, network.Contract); contract != network.Contract {
		network.Contract, network.Verifier = contract, chain.Address{} // embco's verifier reads embco's registry
	}
	network.Verifier = cmp.Or(config.Verifier, network.Verifier)
	return network, nil
}

func (r *Reader) contract(ctx context.Context) (chain.Address, error) {
	network, err := r.Network(ctx)
	if err == nil && network.Contract == (chain.Address{}) {
		err = proof.Unverified.Errorf("unknown-chain", "chain %d is not Arc, so the anchor contract's address must be given", network.ChainID)
	}
	return network.Contract, err
}

const (
	count    = 0x05d85eda // count(address)
	anchorAt = 0xb84d1ed9 // anchorAt(address,uint256)
)

// Tip returns how many anchors a shop has, with the block that says so: of several nodes, the oldest.
func (r *Reader) Tip(ctx context.Context, shop chain.Address) (proof.Tip, error) {
	contract, err := r.contract(ctx)
	if err != nil {
		return proof.Tip{}, err
	}
	tips, err := rpc.Agree(ctx, r.client(), "how many anchors the shop has", func(ctx context.Context, n *rpc.Node) (proof.Tip, error) {
		block, replies, err := n.ReadAt(ctx, rpc.Read{To: contract, Data: abi.Call(count, abi.Address(shop))})
		if err != nil {
			return proof.Tip{}, err
		}
		result := abi.Decode(replies[0].Data)
		tip := proof.Tip{Count: result.Uint(0), Block: block.Number, Time: block.Time}
		if replies[0].Reverted || len(replies[0].Data) != 32 || !result.OK() {
			return proof.Tip{}, n.Unexpected(ctx, contract, "a JournalAnchor")
		}
		return tip, nil
	}, func(a, b proof.Tip) bool { return a.Count == b.Count })
	if err != nil {
		return proof.Tip{}, err
	}
	return slices.MinFunc(tips, func(a, b proof.Tip) int { return cmp.Compare(a.Block, b.Block) }), nil
}

// Anchors returns a shop's anchors at the given indexes, which count from 0 and must be below a Tip's Count.
// The list only grows, so they are the same at that Tip's block and at every later one.
func (r *Reader) Anchors(ctx context.Context, shop chain.Address, indexes []uint64) ([]proof.Anchor, error) {
	contract, err := r.contract(ctx)
	if err != nil {
		return nil, err
	}
	lists, err := rpc.Each(ctx, r.client(), func(ctx context.Context, n *rpc.Node) ([]proof.Anchor, error) {
		return readAnchors(ctx, n, contract, shop, indexes)
	})
	if err != nil {
		return nil, err
	}
	for node, list := range lists {
		for i, anchor := range list {
			if first := lists[0][i]; anchor.Head != first.Head || !anchor.Time.Equal(first.Time) {
				return nil, r.client().Disagreement(node, fmt.Sprintf("anchor %d", anchor.Number))
			}
		}
	}
	return lists[0], nil
}

func readAnchors(ctx context.Context, n *rpc.Node, contract, shop chain.Address, indexes []uint64) ([]proof.Anchor, error) {
	anchors := make([]proof.Anchor, len(indexes))
	return anchors, n.CatchUp(ctx, func() (lag error) {
		var missing []int
		var reads []rpc.Read
		for i, index := range indexes {
			if anchors[i].Size == 0 {
				missing = append(missing, i)
				reads = append(reads, rpc.Read{To: contract, Data: abi.Call(anchorAt, abi.Address(shop), abi.Uint(index))})
			}
		}
		replies, err := n.Read(ctx, reads...)
		if err != nil {
			return err
		}
		for j, i := range missing {
			number := indexes[i] + 1
			if replies[j].Reverted { // by a backend behind the one that gave the count
				lag = n.Lagging("it has no anchor %d", number)
				continue
			}
			if len(replies[j].Data) != 3*32 {
				return n.Unexpected(ctx, contract, "a JournalAnchor")
			}
			result := abi.Decode(replies[j].Data)
			head := merkle.Head{Root: result.Word(0), Size: result.Uint(1)}
			at, ok := rpc.Time(result.Uint(2))
			if !ok || !result.OK() || head.Size <= indexes[i] { // sizes grow, from 1
				return n.BadAnswer("an anchor %d that the contract cannot hold", number)
			}
			anchors[i] = proof.Anchor{Head: head, Number: number, Time: at}
		}
		return lag
	})
}
