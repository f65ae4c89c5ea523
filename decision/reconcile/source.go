package reconcile

import (
	"context"
	"encoding/hex"
	"errors"
	"math/big"
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/chain"
)

// A Source reads a shop contract and its history. Package arc has one.
type Source interface {
	// ShopState reads the shop at the newest block.
	ShopState(ctx context.Context, shop chain.Address) (ShopState, error)

	// BlockTime returns a block's timestamp, or ErrPruned.
	BlockTime(ctx context.Context, block uint64) (time.Time, error)

	// ScanPaid reads the shop's Paid logs in the blocks from..to, both included, and tells progress how many of them
	// are behind it. With an error, such as ErrPruned, Scan is what it did read.
	ScanPaid(ctx context.Context, shop chain.Address, from, to uint64, progress func(blocks uint64)) (Scan, error)

	// PaidIn reads the shop's Paid logs from a transaction's receipt. It returns ErrPruned if there is no receipt.
	PaidIn(ctx context.Context, shop chain.Address, tx Hash) (block uint64, logs []Log, err error)

	// Paid returns the shop's paid(ref) for each reference, as of a block no older than notBefore.
	Paid(ctx context.Context, shop chain.Address, refs []Hash, notBefore time.Time) ([]bool, error)
}

// ErrPruned is a Source's answer for history that its node does not hold.
var ErrPruned = errors.New("the node does not hold that history")

// ShopState is what a shop contract says of itself.
type ShopState struct {
	Owner     chain.Address
	StartedAt time.Time
	Block     uint64    // the newest block
	Time      time.Time // its timestamp
}

// A Scan is the result of reading logs.
type Scan struct {
	Blocks uint64 // how many blocks at the end of the range were read, with no gap
	Logs   []Log  // oldest first: all the logs of those blocks, and any that were read before a gap
}

// A Log is one Paid event of a shop.
type Log struct {
	Ref   Hash          `json:"invoice_ref"`
	Payee chain.Address `json:"payee"`
	Units *big.Int      `json:"-"` // millionths of a USDC
	By    chain.Address `json:"by"`
	Tx    Hash          `json:"tx_hash"`
	Block uint64        `json:"block"`
	Time  time.Time     `json:"time"`
}

const decimals = 6

// Amount returns the exact amount in USDC, such as "125.5".
func (l Log) Amount() string {
	if l.Units == nil {
		return ""
	}
	text := new(big.Rat).SetFrac(l.Units, big.NewInt(1e6)).FloatString(decimals)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// A Hash is a transaction's hash or an invoice's reference.
type Hash [32]byte

// String returns 0x and 64 hex digits in lower case, as explorers write it.
func (h Hash) String() string { return "0x" + hex.EncodeToString(h[:]) }

// MarshalText returns the text of [Hash.String].
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

func parseHash(text string) (Hash, bool) {
	raw, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(text), "0x"))
	if err != nil || len(raw) != len(Hash{}) {
		return Hash{}, false
	}
	return Hash(raw), true
}
