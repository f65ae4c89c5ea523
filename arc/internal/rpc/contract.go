package rpc

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// Multicall3 is at this address on Arc and on most other chains.
var Multicall3 = chain.Address{0xca, 0x11, 0xbd, 0xe0, 0x59, 0x77, 0xb3, 0x63, 0x11, 0x67, 0x02, 0x88, 0x62, 0xbe, 0x2a, 0x17, 0x39, 0x76, 0xca, 0x11}

const (
	aggregate3               = 0x82ad56cb // aggregate3((address,bool,bytes)[])
	getBlockNumber           = 0x42cbb15c // getBlockNumber()
	getCurrentBlockTimestamp = 0x0f28c97d // getCurrentBlockTimestamp()
)

// Read is a call to a contract that changes nothing, and whose answer does not depend on who asks.
type Read struct {
	To   chain.Address `json:"to"`
	Data Bytes         `json:"data"`
}

// Reply is a contract's answer. An address with no code answers with no data and does not revert: see [Node.Unexpected].
type Reply struct {
	Data     []byte
	Reverted bool
}

var errNoMulticall = errors.New("the chain has no Multicall3")

// Read makes any number of calls at the newest block, in few requests. They may be served at different blocks.
func (n *Node) Read(ctx context.Context, reads ...Read) ([]Reply, error) {
	replies := make([]Reply, len(reads))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Parallel)
	for start := 0; start < len(reads); {
		end := start + n.fit(reads[start:])
		some, into := reads[start:end], replies[start:end]
		group.Go(func() error { return n.readInto(ctx, some, into) })
		start = end
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return replies, nil
}

// fit returns how many of the first reads go into one request: at least one.
func (n *Node) fit(reads []Read) int {
	if n.noMulticall.Load() {
		return min(len(reads), n.batchCalls.get())
	}
	room := n.inputBytes.get()
	for i := range reads {
		if room -= inputSize(reads[i : i+1]); room < 0 {
			return max(i, 1)
		}
	}
	return len(reads)
}

// inputSize is what reads add to the input of aggregate3: five words each, and their data in whole words.
func inputSize(reads []Read) (size int) {
	for _, read := range reads {
		size += 5*32 + (len(read.Data)+31)&^31
	}
	return size
}

func (n *Node) readInto(ctx context.Context, reads []Read, replies []Reply) error {
	for len(reads) > 0 {
		some := reads[:n.fit(reads)]
		got, err := n.aggregate(ctx, some)
		switch {
		case errors.Is(err, errNoMulticall):
			got, err = n.direct(ctx, "latest", some)
		case CauseOf(err) == TooLarge:
			n.inputBytes.lower(inputSize(some) / 2)
			continue
		}
		if err != nil {
			return err
		}
		reads, replies = reads[len(got):], replies[copy(replies, got):]
	}
	return nil
}

// ReadAt makes a few calls at one block, the newest, and returns that block.
func (n *Node) ReadAt(ctx context.Context, reads ...Read) (Block, []Reply, error) {
	replies, err := n.aggregate(ctx, append([]Read{{Multicall3, abi.Call(getBlockNumber)}, {Multicall3, abi.Call(getCurrentBlockTimestamp)}}, reads...))
	if errors.Is(err, errNoMulticall) || CauseOf(err) == TooLarge {
		// Only naming the block ties the answers to it. Arc, which refuses that, has Multicall3.
		block, err := n.Head(ctx)
		if err == nil {
			replies, err = n.direct(ctx, Quantity(block.Number), reads)
		}
		return block, replies, err
	}
	if err != nil {
		return Block{}, nil, err
	}
	number, seconds := abi.Decode(replies[0].Data), abi.Decode(replies[1].Data)
	block := Block{Number: number.Uint(0)}
	var ok bool
	if block.Time, ok = Time(seconds.Uint(0)); !ok || !number.OK() || !seconds.OK() || replies[0].Reverted || replies[1].Reverted {
		return Block{}, nil, n.BadAnswer("no block number or time")
	}
	return block, replies[2:], nil
}

// aggregate makes two or more calls in one eth_call.
func (n *Node) aggregate(ctx context.Context, reads []Read) ([]Reply, error) {
	if len(reads) == 1 || n.noMulticall.Load() {
		return nil, errNoMulticall
	}
	calls := make([]abi.Value, len(reads))
	for i, read := range reads {
		const allowFailure = 1
		calls[i] = abi.Tuple(abi.Address(read.To), abi.Uint(allowFailure), abi.Bytes(read.Data))
	}
	whole, err := n.direct(ctx, "latest", []Read{{Multicall3, abi.Call(aggregate3, abi.Array(calls))}})
	switch {
	case err != nil:
		return nil, err
	case whole[0].Reverted: // every call may fail, so the gas ran out
		return nil, n.refused(&Refusal{Cause: TooLarge, Message: "Multicall3 reverted"})
	case len(whole[0].Data) == 0:
		n.noMulticall.Store(true)
		return nil, errNoMulticall
	}
	items, length := abi.Decode(whole[0].Data).Array(0)
	replies := make([]Reply, len(reads))
	for i := range replies {
		item := items.Tuple(i)
		replies[i] = Reply{Reverted: !item.Bool(0), Data: item.Bytes(1)}
	}
	if !items.OK() || length != len(reads) {
		return nil, n.BadAnswer("something other than Multicall3's %d results", len(reads))
	}
	return replies, nil
}

// direct makes one eth_call for each read.
func (n *Node) direct(ctx context.Context, block any, reads []Read) ([]Reply, error) {
	requests := make([]request, len(reads))
	for i, read := range reads {
		requests[i] = request{Method: "eth_call", Params: []any{read, block}}
	}
	outcomes, err := n.batch(ctx, requests)
	if err != nil {
		return nil, err
	}
	replies := make([]Reply, len(reads))
	for i, o := range outcomes {
		if revert, ok := errors.AsType[*Refusal](o.err); ok {
			replies[i] = Reply{Data: revert.Data, Reverted: true}
		} else if n.decode(o, (*Bytes)(&replies[i].Data), "eth_call") != nil || replies[i].Data == nil {
			return nil, n.BadAnswer("a result that eth_call cannot have")
		}
	}
	return replies, nil
}

// Unexpected explains a reply that reverted or did not decode: the address has no code, or that of another contract.
// Kind is what the address should be, such as "a shop".
func (n *Node) Unexpected(ctx context.Context, address chain.Address, kind string) error {
	if err := n.RequireCode(ctx, address, kind); err != nil {
		return err
	}
	return proof.Unverified.Errorf("wrong-contract", "by %s, the contract at %s does not answer like %s", n, address, kind)
}

// RequireCode fails with no-contract unless the address has code.
func (n *Node) RequireCode(ctx context.Context, address chain.Address, kind string) error {
	var code Bytes
	err := n.Call(ctx, &code, "eth_getCode", address, "latest")
	if err == nil && len(code) == 0 {
		return proof.Unverified.Errorf("no-contract", "%s should be %s, but %s finds no contract there", address, kind, n)
	}
	return err
}
