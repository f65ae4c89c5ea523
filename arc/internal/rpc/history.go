package rpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/anchorlog/anchorlog/chain"
)

// Block is a block's place and time. Nothing more is decoded, since chains add fields and transaction types.
type Block struct {
	Number uint64
	Time   time.Time
}

// Time converts a timestamp. One past the year 9999 has no printed form, and is refused.
func Time(seconds uint64) (time.Time, bool) {
	if seconds > 253402300799 {
		return time.Time{}, false
	}
	return time.Unix(int64(seconds), 0).UTC(), true
}

// Head returns the newest block.
func (n *Node) Head(ctx context.Context) (Block, error) { return n.block(ctx, "latest") }

// Block returns a block that is known to exist.
func (n *Node) Block(ctx context.Context, number uint64) (Block, error) {
	block, err := n.block(ctx, Quantity(number))
	if err == nil && block.Number != number {
		return Block{}, n.BadAnswer("block %d instead of %d", block.Number, number)
	}
	return block, err
}

func (n *Node) block(ctx context.Context, which any) (block Block, err error) {
	err = n.CatchUp(ctx, func() error {
		var header *struct {
			Number    *Quantity `json:"number"`
			Timestamp *Quantity `json:"timestamp"`
		}
		if err := n.Call(ctx, &header, "eth_getBlockByNumber", which, false); err != nil {
			return err
		}
		if header == nil {
			return n.Lagging("it has no block %v", which)
		}
		if header.Number != nil && header.Timestamp != nil {
			if at, ok := Time(uint64(*header.Timestamp)); ok {
				block = Block{uint64(*header.Number), at}
				return nil
			}
		}
		return n.BadAnswer("a block with no number or time")
	})
	return block, err
}

// Log is one event.
type Log struct {
	Address chain.Address `json:"address"`
	Topics  []Hash        `json:"topics"`
	Data    Bytes         `json:"data"`
	Block   Quantity      `json:"blockNumber"`
	Tx      Hash          `json:"transactionHash"`
	Index   Quantity      `json:"logIndex"` // in the block
	Removed bool          `json:"removed"`  // by a reorganisation; never set in what Logs gives
}

// maxLogs is more logs than an answer of MaxAnswer bytes can honestly hold.
const maxLogs = MaxAnswer / 200

// Logs is a list of logs, whose decoding takes bounded memory.
type Logs []Log

// UnmarshalJSON implements json.Unmarshaler.
func (l *Logs) UnmarshalJSON(text []byte) (err error) {
	*l, err = readList[Log](text, maxLogs)
	return err
}

// Receipt is the outcome of a mined transaction.
type Receipt struct {
	Tx      Hash           `json:"transactionHash"`
	Block   Quantity       `json:"blockNumber"`
	Status  *Quantity      `json:"status"` // never nil in what Receipt gives
	From    chain.Address  `json:"from"`
	To      *chain.Address `json:"to"`
	Created *chain.Address `json:"contractAddress"`
	Logs    Logs           `json:"logs"`
}

// Succeeded reports whether the transaction took effect.
func (r *Receipt) Succeeded() bool { return *r.Status == 1 }

// Receipt returns a transaction's receipt. It is nil if the transaction is unknown, not mined yet, or pruned.
func (n *Node) Receipt(ctx context.Context, tx Hash) (*Receipt, error) {
	var r *Receipt
	switch err := n.Call(ctx, &r, "eth_getTransactionReceipt", tx); {
	case CauseOf(err) == Pruned:
		return nil, nil
	case err != nil:
		return nil, err
	case r != nil && (r.Tx != tx || r.Status == nil || *r.Status > 1):
		return nil, n.BadAnswer("something other than the receipt of %s", tx)
	}
	return r, nil
}

// Filter selects the logs of one contract in a range of blocks.
type Filter struct {
	Address  chain.Address
	Topics   [][]Hash // the values allowed at each position; an empty list allows any
	From, To Quantity // inclusive, and at most the newest block
}

func (f Filter) matches(l Log) bool {
	for i, allowed := range f.Topics {
		if len(allowed) > 0 && (i >= len(l.Topics) || !slices.Contains(allowed, l.Topics[i])) {
			return false
		}
	}
	return l.Address == f.Address && f.From <= l.Block && l.Block <= f.To && !l.Removed
}

// logWindow is the most blocks that Arc's nodes search at once.
const logWindow = 10_000

// Logs reads a range of any length, on which the nodes must agree. It calls visit in order for each window of blocks,
// with the window's last block and its logs in order. Where history is pruned it fails with the cause Pruned.
func (c *Client) Logs(ctx context.Context, filter Filter, visit func(through uint64, logs []Log) error) error {
	type window struct {
		through Quantity
		logs    [][]Log
		err     error
		done    chan struct{}
	}
	ctx, cancel := context.WithCancel(ctx)
	var ahead []*window
	defer func() {
		cancel()
		for _, w := range ahead {
			<-w.done
		}
	}()
	// The first window goes alone, so that a node's limits are learnt once.
	for most, more := 1, filter.From <= filter.To; more || len(ahead) > 0; most = Parallel {
		for more && len(ahead) < most {
			part := filter
			part.To = part.From + min(filter.To-part.From, logWindow-1)
			more, filter.From = part.To < filter.To, part.To+1
			w := &window{through: part.To, done: make(chan struct{})}
			ahead = append(ahead, w)
			go func() {
				defer close(w.done)
				w.logs, w.err = Agree(ctx, c, fmt.Sprintf("the logs of blocks %d to %d", part.From, part.To),
					func(ctx context.Context, n *Node) ([]Log, error) { return n.logs(ctx, part) },
					func(a, b []Log) bool { return reflect.DeepEqual(a, b) })
			}()
		}
		w := ahead[0]
		<-w.done
		if ahead = ahead[1:]; w.err == nil {
			w.err = visit(uint64(w.through), w.logs[0])
		}
		if w.err != nil {
			return w.err
		}
	}
	return nil
}

var (
	statedLimit    = regexp.MustCompile(`(?i)block range(?: of|:)? (\d+)`)
	suggestedRange = regexp.MustCompile(`range \d+-(\d+)`)
)

// stated returns the number that a refusal's message gives, or 0.
func stated(err error, pattern *regexp.Regexp) Quantity {
	r, _ := errors.AsType[*Refusal](err)
	if match := pattern.FindStringSubmatch(r.Message); match != nil {
		n, _ := strconv.ParseUint(match[1], 10, 64)
		return Quantity(n)
	}
	return 0
}

// logs reads one window, in as many parts as this node needs.
func (n *Node) logs(ctx context.Context, filter Filter) (all []Log, err error) {
	for span := Quantity(logWindow); ; {
		part := filter
		part.To = part.From + min(filter.To-part.From, span-1, Quantity(n.logBlocks.get())-1)
		asked := part.To - part.From + 1
		var logs Logs
		switch err := n.Call(ctx, &logs, "eth_getLogs", part.wire()); {
		case CauseOf(err) == TooLarge && asked > 1:
			if limit := stated(err, statedLimit); limit > 0 && limit < asked {
				n.logBlocks.lower(int(limit))
			} else {
				n.logBlocks.lower(int(asked / 2))
			}
			continue
		case CauseOf(err) == TooManyLogs && asked > 1:
			span = asked / 2
			if to := stated(err, suggestedRange); part.From <= to && to < part.To {
				span = to - part.From + 1
			}
			continue
		case err != nil:
			return nil, err
		case slices.ContainsFunc(logs, func(l Log) bool { return !part.matches(l) }):
			return nil, n.BadAnswer("something other than the logs that were asked for")
		}
		slices.SortFunc(logs, byPlace)
		if count := len(logs); len(slices.CompactFunc(logs, func(a, b Log) bool { return byPlace(a, b) == 0 })) < count {
			return nil, n.BadAnswer("the same log twice")
		}
		if all = append(all, logs...); part.To == filter.To {
			return all, nil
		}
		if len(all) > 10*maxLogs {
			return nil, n.BadAnswer("over %d logs in %d blocks", 10*maxLogs, logWindow)
		}
		filter.From, span = part.To+1, min(span+span/4+1, logWindow)
	}
}

func byPlace(a, b Log) int {
	return cmp.Or(cmp.Compare(a.Block, b.Block), cmp.Compare(a.Index, b.Index))
}

// wire writes "any value" as null, which every node reads that way.
func (f Filter) wire() map[string]any {
	topics := make([]any, len(f.Topics))
	for i, allowed := range f.Topics {
		if len(allowed) > 0 {
			topics[i] = allowed
		}
	}
	return map[string]any{"address": f.Address, "topics": topics, "fromBlock": f.From, "toBlock": f.To}
}
