package anchorer_test

import (
	"context"
	"encoding/asn1"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	fault "github.com/anchorlog/anchorlog/internal/faultnode"
)

const broadcast = "eth_sendRawTransaction"

func (r rig) offers() (txs []*types.Transaction) {
	for _, call := range r.proxy.Calls(broadcast) {
		var raw hexutil.Bytes
		tx := new(types.Transaction)
		r.check(errors.Join(json.Unmarshal(call.Params[0], &raw), tx.UnmarshalBinary(raw)))
		txs = append(txs, tx)
	}
	return txs
}

// hiddenPool is how Arc's public nodes answer.
func hiddenPool() fault.Rule {
	return fault.On("txpool_contentFrom", fault.Refuse(200, -32601, "Method not found"))
}

func TestArcsFees(t *testing.T) {
	r := newRig(t, arctest.Config{})
	r.proxy.Set(fault.Edit("eth_maxPriorityFeePerGas", func(_ fault.Call, a *fault.Answer) { a.Set("0x1") }))
	must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
	if tx := r.offers()[0]; tx.GasTipCap().Uint64() != 2*gwei || tx.GasFeeCap().Uint64() != 60*gwei || tx.Gas() > 200_000 {
		t.Errorf("offered a tip of %s and a cap of %s, for %d gas", tx.GasTipCap(), tx.GasFeeCap(), tx.Gas())
	}

	r.proxy.Set(fault.Edit("eth_maxPriorityFeePerGas", func(_ fault.Call, a *fault.Answer) { a.Set("0xffffffffffffffff") }))
	_, err := r.with(r.wallet(), note(r.store, "b")).Anchor(t.Context())
	if r.wantCode(err, "fee-too-high"); len(r.offers()) > 0 {
		t.Error("a node's wild price was offered")
	}
}

func TestAChainWithNoBaseFee(t *testing.T) {
	r := newRig(t, arctest.Config{ChainID: 10})
	r.proxy.Set(fault.Edit("eth_getBlockByNumber", func(_ fault.Call, a *fault.Answer) {
		a.Result = regexp.MustCompile(`"baseFeePerGas"`).ReplaceAll(a.Result, []byte(`"other"`))
	}))
	must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
	if tx := r.offers()[0]; tx.Type() != types.LegacyTxType || !tx.Protected() {
		t.Errorf("sent a transaction of type %d", tx.Type())
	}
}

func TestSendingSurvives(t *testing.T) {
	swallow := func(r fault.Request, _ fault.Next) fault.Response {
		return fault.Response{Answers: []fault.Answer{{ID: r.Calls[0].ID, Result: json.RawMessage(`"0x00"`)}}}
	}
	noReceipt := fault.Edit("eth_getTransactionReceipt", func(_ fault.Call, a *fault.Answer) { a.Set(nil) })
	for name, rule := range map[string]fault.Rule{
		"a throttle":            fault.Every(3, fault.Throttle()),
		"a lost answer":         fault.On(broadcast, fault.First(1, fault.Drop())),
		"a dropped transaction": fault.On(broadcast, fault.First(1, swallow)),
		"too low a price":       fault.On(broadcast, fault.First(2, fault.Refuse(200, -32000, "transaction underpriced"))),
		"a relay that is down":  fault.On(broadcast, fault.First(2, fault.Refuse(200, -32010, "all transaction relay upstreams are unreachable"))),
		"a late receipt":        fault.On("eth_getTransactionReceipt", fault.First(2, noReceipt)),
		"no receipts at all":    noReceipt,
		"no suggested tip":      fault.On("eth_maxPriorityFeePerGas", fault.Refuse(200, -32601, "Method not found")),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, arctest.Config{})
			r.proxy.Set(rule)
			must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
			if r.wantSizes("[1]"); r.mined() != 1 {
				t.Errorf("%d transactions were mined", r.mined())
			}
		})
	}
}

func TestACallThatMayHaveBeenMinedIsNotRepeated(t *testing.T) {
	r := newRig(t, arctest.Config{})
	r.proxy.Set(fault.Pruned(1 << 40))
	_, err := anchorer.DeployShop(t.Context(), r.reader(), r.wallet(), r.chain.Owner.Address, r.chain.Agent.Address)
	if r.wantCode(err, "tx-lost"); r.mined() != 1 {
		t.Errorf("%d shops were deployed", r.mined())
	}
}

func TestACallWhoseAnswerAndReceiptAreLostIsNotRepeated(t *testing.T) {
	r := newRig(t, arctest.Config{})
	r.proxy.Set(
		fault.On(broadcast, fault.Every(2, fault.Refuse(200, -32000, "nonce too low"))),
		fault.On(broadcast, fault.First(1, fault.Drop())),
		fault.Pruned(1<<40))
	_, err := anchorer.DeployShop(t.Context(), r.reader(), r.wallet(), r.chain.Owner.Address, r.chain.Agent.Address)
	if r.wantCode(err, "tx-lost"); r.mined() != 1 {
		t.Errorf("%d shops were deployed: %v", r.mined(), err)
	}
}

func TestAStuckTransactionIsReplaced(t *testing.T) {
	r := newRig(t, arctest.Config{})
	r.check(r.chain.SetMinTip(7 * gwei))
	result := must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
	if offers := r.offers(); len(offers) != 3 || offers[2].Hash() != result.Tx || r.mined() != 1 {
		t.Errorf("%d offers and %d transactions, want the third offer mined", len(offers), r.mined())
	}
}

func TestMaxFeeBoundsReplacements(t *testing.T) {
	r := newRig(t, arctest.Config{})
	r.proxy.Set(hiddenPool())
	r.check(r.chain.SetMinTip(1000 * gwei))
	wallet := r.wallet()
	wallet.MaxFee, wallet.ReplaceAfter = big.NewInt(12_000_000*gwei), 50*time.Millisecond
	a := r.with(wallet, note(r.store, "a"))
	_, err := a.Anchor(t.Context())
	r.wantCode(err, "tx-stuck")
	for _, tx := range r.offers() {
		if tx.Cost().Cmp(wallet.MaxFee) > 0 {
			t.Errorf("offered up to %s", tx.Cost())
		}
	}
	// The same wallet knows the stuck transaction for its own, though the node does not show it.
	r.check(r.chain.SetMinTip(20 * gwei))
	wallet.MaxFee, wallet.ReplaceAfter = nil, 300*time.Millisecond
	note(r.store, "b")
	must(a.Anchor(t.Context()))
	r.wantSizes("[2]")
}

// leaveStuck starts an anchorer whose transaction is not mined, and kills it.
func (r rig) leaveStuck() {
	r.check(r.chain.SetMinTip(7 * gwei))
	ctx, kill := context.WithCancel(r.Context())
	defer kill()
	r.proxy.Set(once("eth_getTransactionReceipt", kill))
	_, err := r.with(r.wallet(), note(r.store, "a")).Anchor(ctx)
	r.wantCode(err, "cancelled")
	note(r.store, "b")
}

func TestAKilledRunsTransaction(t *testing.T) {
	t.Run("is replaced", func(t *testing.T) {
		r := newRig(t, arctest.Config{})
		r.leaveStuck()
		must(r.anchorer().Anchor(t.Context()))
		r.wantSizes("[2]")
	})
	t.Run("is replaced though one answer outlasts the whole wait", func(t *testing.T) {
		r := newRig(t, arctest.Config{})
		r.leaveStuck()
		wallet := r.wallet()
		r.proxy.Set(fault.On("eth_getTransactionCount", fault.Every(14, fault.First(1, fault.Delay(6*wallet.ReplaceAfter)))))
		must(r.with(wallet, r.store).Anchor(t.Context()))
		r.wantSizes("[2]")
	})
	t.Run("is waited for if it is hidden", func(t *testing.T) {
		r := newRig(t, arctest.Config{})
		r.leaveStuck()
		r.proxy.Set(once("txpool_contentFrom", func() { r.check(errors.Join(r.chain.SetMinTip(1), r.chain.Mine(1))) }), hiddenPool())
		wallet := r.wallet()
		wallet.ReplaceAfter *= 3
		must(r.with(wallet, r.store).Anchor(t.Context()))
		r.wantSizes("[1 2]")
	})
	t.Run("is replaced unseen by an exclusive wallet", func(t *testing.T) {
		r := newRig(t, arctest.Config{})
		r.leaveStuck()
		r.proxy.Set(hiddenPool())
		wallet := r.wallet()
		wallet.Exclusive = true
		must(r.with(wallet, r.store).Anchor(t.Context()))
		r.wantSizes("[2]")
	})
}

func TestAnotherSendersTransaction(t *testing.T) {
	t.Run("is never replaced", func(t *testing.T) {
		r := newRig(t, arctest.Config{})
		r.check(r.chain.SetMinTip(7 * gwei))
		if _, err := r.chain.Pay(r.chain.Agent, r.shop, [32]byte{1}, chain.Address{1}, 5); err == nil {
			t.Fatal("the payment is not stuck")
		}
		_, err := r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context())
		if r.wantCode(err, "wallet-busy"); len(r.offers()) > 0 {
			t.Error("an anchor was sent")
		}
		r.check(errors.Join(r.chain.SetMinTip(1), r.chain.Mine(1)))
		must(r.anchorer().Anchor(t.Context()))
		if paid := must(r.chain.Client().BalanceAt(t.Context(), common.Address{1}, nil)); paid.Sign() == 0 {
			t.Error("the payment was lost")
		}
	})
	t.Run("takes the nonce first", func(t *testing.T) {
		r := newRig(t, arctest.Config{})
		r.proxy.Set(once(broadcast, func() { must(r.chain.Pay(r.chain.Agent, r.shop, [32]byte{1}, chain.Address{1}, 5)) }))
		must(r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context()))
		if r.wantSizes("[1]"); r.mined() != 2 {
			t.Errorf("%d transactions, want 2", r.mined())
		}
	})
}

func TestAFailureAfterTheSimulation(t *testing.T) {
	r := newRig(t, arctest.Config{})
	r.proxy.Set(once(broadcast, func() { r.check(r.chain.SetAgent(r.shop, chain.Address{1})) }))
	_, err := r.with(r.wallet(), note(r.store, "a")).Anchor(t.Context())
	r.wantCode(err, "tx-failed")
}

// kms signs as cloud key services do: in DER, with no recovery byte, and with S as it falls.
type kms struct {
	arctest.Account
	claimed chain.Address
	highS   bool
}

func (k kms) Address() chain.Address { return k.claimed }

func (k kms) Sign(_ context.Context, digest [32]byte) ([]byte, error) {
	signature := must(crypto.Sign(digest[:], k.Key))
	r, s := new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:64])
	if k.highS {
		s.Sub(crypto.S256().Params().N, s)
	}
	return asn1.Marshal(struct{ R, S *big.Int }{r, s})
}

func TestAKMS(t *testing.T) {
	r := newRig(t, arctest.Config{})
	agent := r.chain.Agent
	for i := range 6 {
		must(r.with(anchorer.NewWallet(r.reader(), kms{agent, agent.Address, i%2 == 0}), note(r.store, i)).Anchor(t.Context()))
	}
	r.wantSizes("[1 2 3 4 5 6]")
	_, err := r.with(anchorer.NewWallet(r.reader(), kms{r.chain.Owner, agent.Address, false}), note(r.store, "a")).Anchor(t.Context())
	r.wantCode(err, "signing-failed")
}

func TestKeysAreNotPrinted(t *testing.T) {
	key := must(crypto.GenerateKey())
	digits := fmt.Sprintf("%x", crypto.FromECDSA(key))
	signer := must(anchorer.ParseKey(" 0X" + strings.ToUpper(digits) + "\r\n"))
	if signer.Address() != chain.Address(crypto.PubkeyToAddress(key.PublicKey)) {
		t.Error("another key was parsed")
	}
	_, err := anchorer.ParseKey(digits + "z")
	wallet := anchorer.NewWallet(nil, signer)
	if text := fmt.Sprintf("%v %+v %#v %+v %v", signer, signer, signer, wallet, err); err == nil || strings.Contains(text, digits[:16]) || strings.Contains(text, new(big.Int).SetBytes(crypto.FromECDSA(key)).String()) {
		t.Errorf("printed %s", text)
	}
}
