package anchorer

import (
	"cmp"
	"context"
	"math/big"

	"github.com/ethereum/go-ethereum/params"

	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/proof"
)

// Arc delays or drops transactions that offer less.
const (
	arcTip = 2 * params.GWei
	arcCap = 60 * params.GWei
)

// highest bounds any price that a node names, so that arithmetic on prices cannot overflow.
const highest = 1 << 58

// price is what a transaction offers for a unit of gas, in wei.
type price struct {
	tip, cap uint64
	legacy   bool // the chain has no base fee, and the whole cap is paid
}

// outbid returns a price that nodes accept in place of p: they ask for a tenth more on both counts.
func (p price) outbid() price {
	p.tip, p.cap = min(p.tip, highest), min(p.cap, highest)
	return price{tip: 2*p.tip + 1, cap: max(p.cap+p.cap/4, 2*p.tip) + 1}
}

// price returns the going price, and at least floor. The cap leaves room for the base fee to double, as far as MaxFee allows.
func (s *sending) price(ctx context.Context, gas uint64, floor price) (price, error) {
	var head struct {
		BaseFee *rpc.Quantity `json:"baseFeePerGas"`
	}
	if err := s.node.Call(ctx, &head, "eth_getBlockByNumber", "latest", false); err != nil {
		return price{}, err
	}
	method, base := "eth_gasPrice", uint64(0)
	if head.BaseFee != nil {
		method, base = "eth_maxPriorityFeePerGas", min(uint64(*head.BaseFee), highest)
	}
	var suggested rpc.Quantity
	// Not every node suggests a tip. A tip that is too low is raised when the transaction is replaced.
	if err := s.node.Call(ctx, &suggested, method); err != nil && (head.BaseFee == nil || proof.Classify(err).Code != "node-refused") {
		return price{}, err
	}
	p := price{tip: max(min(uint64(suggested), highest), floor.tip), legacy: head.BaseFee == nil}
	if s.onArc {
		p.tip, p.cap = max(p.tip, arcTip), arcCap
	}
	least := max(base+p.tip, floor.cap)
	p.cap = max(p.cap, 2*base+p.tip, least)

	budget := cmp.Or(s.MaxFee, big.NewInt(params.Ether))
	if allowed := new(big.Int).Div(budget, new(big.Int).SetUint64(gas)); allowed.Cmp(new(big.Int).SetUint64(p.cap)) < 0 {
		if p.cap = allowed.Uint64(); allowed.Sign() < 0 || p.cap < least {
			cost := new(big.Int).Mul(new(big.Int).SetUint64(least), new(big.Int).SetUint64(gas))
			return price{}, proof.Unverified.Errorf("fee-too-high", "the transaction could cost %s of the chain's coin, over the limit of %s", coins(cost), coins(budget))
		}
	}
	return p, nil
}

func coins(wei *big.Int) string {
	return new(big.Float).Quo(new(big.Float).SetInt(wei), big.NewFloat(params.Ether)).Text('g', 4)
}
