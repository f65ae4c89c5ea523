package anchorer

import (
	"bytes"
	"context"
	"errors"
	"math/big"
	"time"

	"github.com/ethereum/go-ethereum/params"
	"golang.org/x/sync/semaphore"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// Wallet is an [arc.Sender] for an ordinary account. It simulates each call first, and replaces a transaction that
// gets stuck. It keeps no nonce of its own, so other programs can send from the same account.
// It is safe for concurrent use, once its fields are set.
type Wallet struct {
	// MaxFee is the most that one transaction may cost, in wei. The default is 10^18: one USDC on Arc.
	MaxFee *big.Int
	// ReplaceAfter is how long a transaction may wait before it is replaced by one that pays more.
	// The default is 10 seconds on Arc, and a minute elsewhere.
	ReplaceAfter time.Duration
	// Exclusive says that nothing else sends from the account, so any stuck transaction may be replaced. Otherwise only one
	// that is known to make the same call is. Arc's nodes do not show what waits, so there that excludes one left by a killed process.
	Exclusive bool

	reader *arc.Reader
	signer Signer
	turn   *semaphore.Weighted
	last   *waiting // the newest transaction sent, which may be stuck still; guarded by turn
}

var _ arc.Sender = (*Wallet)(nil)

// NewWallet returns a wallet that sends through the reader's first node.
func NewWallet(reader *arc.Reader, signer Signer) *Wallet {
	return &Wallet{reader: reader, signer: signer, turn: semaphore.NewWeighted(1)}
}

// Address returns the account's address.
func (w *Wallet) Address() chain.Address { return w.signer.Address() }

// Send implements [arc.Sender]. A call that would revert is not sent, and one that may have been mined is not sent again.
func (w *Wallet) Send(ctx context.Context, to *chain.Address, data []byte) ([32]byte, error) {
	return w.send(ctx, call{to: to, purpose: data, prepare: func(context.Context) ([]byte, error) { return data, nil }})
}

// call is what a wallet is asked to get mined.
type call struct {
	to *chain.Address
	// purpose begins the input of any transaction that this call makes needless, and so may replace.
	purpose []byte
	// prepare returns the input. It runs after a nonce is chosen, and again whenever another transaction takes that nonce,
	// so the call takes effect only if the account did nothing else since prepare looked at the chain.
	prepare func(context.Context) ([]byte, error)
	// checked says that prepare fails once the call has taken effect, which makes it safe to repeat.
	checked bool
}

// rounds bounds how often a transaction is replaced, and how many times ReplaceAfter another's is waited for.
const rounds = 6

// sending is the state of one call to send.
type sending struct {
	*Wallet
	call
	node     *rpc.Node
	chainID  *big.Int
	onArc    bool
	patience time.Duration
}

func (w *Wallet) send(ctx context.Context, c call) (rpc.Hash, error) {
	if err := w.turn.Acquire(ctx, 1); err != nil {
		return rpc.Hash{}, proof.Classify(err)
	}
	defer w.turn.Release(1)
	network, err := w.reader.Network(ctx)
	if err != nil {
		return rpc.Hash{}, err
	}
	s := &sending{Wallet: w, call: c, chainID: new(big.Int).SetUint64(network.ChainID), onArc: network.Name != "", patience: time.Minute}
	if s.node, err = (*rpc.Client)(w.reader).First(ctx); err != nil {
		return rpc.Hash{}, err
	}
	if w.ReplaceAfter > 0 {
		s.patience = w.ReplaceAfter
	} else if s.onArc {
		s.patience = 10 * time.Second
	}

	for start, tries := time.Now(), 1; ; tries++ {
		waited := time.Since(start) // before the attempt, so that a slow one is followed by one that may replace
		tx, err := s.attempt(ctx, waited > s.patience)
		if !errors.Is(err, errNonceTaken) {
			return tx, err
		}
		if tries > rounds && waited > rounds*s.patience {
			return rpc.Hash{}, proof.Unverified.Errorf("wallet-busy", "other transactions of %s keep waiting in the pool, and may be another sender's, so they were not replaced", w.Address())
		}
		if err := s.pause(ctx); err != nil {
			return rpc.Hash{}, err
		}
	}
}

var errNonceTaken = errors.New("another transaction has the nonce")

func (s *sending) pause(ctx context.Context) error { return rpc.Sleep(ctx, s.patience/40) }

func (s *sending) attempt(ctx context.Context, overdue bool) (rpc.Hash, error) {
	nonce, err := s.nonce(ctx, "latest")
	if err != nil {
		return rpc.Hash{}, err
	}
	next, err := s.nonce(ctx, "pending")
	if err != nil && proof.Classify(err).Code != "node-refused" { // a node may keep its pool to itself
		return rpc.Hash{}, err
	}
	takeOver := overdue && (s.Exclusive || s.waitingAt(ctx, nonce).serves(s.to, s.purpose))
	if next > nonce && !takeOver {
		return rpc.Hash{}, errNonceTaken
	}
	data, err := s.prepare(ctx)
	if err != nil {
		return rpc.Hash{}, err
	}
	gas, err := s.simulate(ctx, data)
	if err != nil {
		return rpc.Hash{}, err
	}
	return s.deliver(ctx, transaction{nonce: nonce, gas: gas, data: data}, takeOver)
}

func (s *sending) nonce(ctx context.Context, block string) (uint64, error) {
	var nonce rpc.Quantity
	err := s.node.Call(ctx, &nonce, "eth_getTransactionCount", s.Address(), block)
	return uint64(nonce), err
}

// simulate runs the call, and returns the gas to give it.
func (s *sending) simulate(ctx context.Context, data []byte) (uint64, error) {
	message := map[string]any{"from": s.Address(), "data": rpc.Bytes(data)}
	if s.to != nil {
		message["to"] = s.to
	}
	if s.to != nil && len(data) > 0 { // a call to an address with no code would succeed, and do nothing
		if err := s.node.RequireCode(ctx, *s.to, "a contract"); err != nil {
			return 0, err
		}
	}
	var gas rpc.Quantity
	if err := s.node.Call(ctx, &gas, "eth_estimateGas", message, "latest"); err != nil {
		return 0, s.explain(err)
	}
	if gas == 0 || gas > highest {
		return 0, s.node.BadAnswer("an impossible amount of gas")
	}
	return max(uint64(gas), min(uint64(gas+gas/4), params.MaxTxGas)), nil
}

func (s *sending) explain(err error) error {
	if rpc.Says(err, "insufficient funds", "insufficient balance") {
		return proof.Unverified.Errorf("no-funds", "%s has too little to pay for gas (on Arc, in USDC): %w", s.Address(), err)
	}
	return err
}

// waiting is a transaction in the pool.
type waiting struct {
	Nonce rpc.Quantity   `json:"nonce"`
	To    *chain.Address `json:"to"`
	Input rpc.Bytes      `json:"input"`
}

func (t *waiting) serves(to *chain.Address, purpose []byte) bool {
	if t == nil || (t.To == nil) != (to == nil) || to != nil && *t.To != *to {
		return false
	}
	return len(purpose) > 0 && bytes.HasPrefix(t.Input, purpose)
}

// waitingAt returns the account's waiting transaction with that nonce, or nil if it cannot tell.
func (s *sending) waitingAt(ctx context.Context, nonce uint64) *waiting {
	var pool struct {
		Pending map[uint64]*waiting `json:"pending"`
	}
	if s.node.Call(ctx, &pool, "txpool_contentFrom", s.Address()) == nil {
		return pool.Pending[nonce]
	}
	if s.last != nil && uint64(s.last.Nonce) == nonce {
		return s.last
	}
	return nil
}
