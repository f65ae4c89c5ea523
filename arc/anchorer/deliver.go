package anchorer

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"

	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/proof"
)

// transaction is what all the replacements of one transaction share.
type transaction struct {
	nonce, gas uint64
	data       []byte
}

// maxOffers bounds the versions of a transaction, refused ones too. Each doubles the tip, so MaxFee is usually met first.
const maxOffers = 40

// deliver sends a transaction, at a higher price each round, until one of its versions is mined or its nonce is taken.
// With takeOver it outbids a transaction that has the nonce in the pool.
func (s *sending) deliver(ctx context.Context, t transaction, takeOver bool) (rpc.Hash, error) {
	var sent []rpc.Hash // the versions that may have reached the pool
	var raw rpc.Bytes
	var hash rpc.Hash
	var floor price
	var pooled bool // the node took one of them, or may have
	for waited, offers := 0, 0; waited < rounds && offers < maxOffers; offers++ {
		offer, err := s.price(ctx, t.gas, floor)
		atLimit := err != nil && len(sent) > 0 && proof.Classify(err).Code == "fee-too-high"
		if err == nil {
			raw, hash, err = s.sign(ctx, t, offer)
			floor = offer.outbid()
		}
		if err != nil && !atLimit { // at the limit the last version goes again, since it may have been dropped
			return rpc.Hash{}, err
		}

		var ignored any
		err = s.node.Call(ctx, &ignored, "eth_sendRawTransaction", raw)
		pooled = pooled || rpc.Repeated(err)
		switch {
		case err == nil, rpc.Says(err, "already known", "already imported", "known transaction", "already exists"):
			pooled, s.last = true, &waiting{Nonce: rpc.Quantity(t.nonce), To: s.to, Input: t.data}
		case rpc.Says(err, "nonce too low"): // perhaps by this very transaction, sent twice over a broken connection
		case rpc.Says(err, "replacement") && !takeOver && len(sent) == 0:
			return rpc.Hash{}, errNonceTaken
		case rpc.Says(err, "replacement") && !takeOver: // another has outbid ours, which may yet be the one mined
		case !rpc.Says(err, "underpriced", "below minimum", "less than block base fee"):
			return rpc.Hash{}, s.explain(err)
		case !atLimit:
			continue
		}
		if takeOver = false; !slices.Contains(sent, hash) {
			sent = append(sent, hash)
		}

		waited++
		receipt, err := s.await(ctx, t.nonce, sent)
		switch {
		case errors.Is(err, errNonceTaken) && pooled && !s.checked:
			return rpc.Hash{}, proof.Unverified.Errorf("tx-lost", "transaction %s has no receipt, though its nonce is used: another replaced it, or the node lacks the receipt", hash)
		case err != nil:
			return rpc.Hash{}, err
		case receipt != nil && receipt.Succeeded():
			return receipt.Tx, nil
		case receipt != nil:
			return rpc.Hash{}, proof.Unverified.Errorf("tx-failed", "transaction %s was mined, and failed", receipt.Tx)
		}
	}
	return rpc.Hash{}, proof.Unverified.Errorf("tx-stuck", "transaction %s is not mined, though its fee was raised; it still may be", hash)
}

// await returns the receipt of one of the versions sent, or nil when it is time for another.
func (s *sending) await(ctx context.Context, nonce uint64, sent []rpc.Hash) (*rpc.Receipt, error) {
	deadline, used := time.Now().Add(s.patience), false
	for {
		for _, hash := range slices.Backward(sent) {
			if receipt, err := s.node.Receipt(ctx, hash); receipt != nil || err != nil {
				return receipt, err
			}
		}
		if late := time.Now().After(deadline); late && used {
			return nil, errNonceTaken
		} else if late {
			return nil, nil
		}
		if !used {
			next, err := s.nonce(ctx, "latest")
			if err != nil {
				return nil, err
			}
			if used = next > nonce; used { // by another, or by ours, whose receipt one backend does not have yet
				deadline = time.Now().Add(s.patience / 2)
			}
		}
		if err := s.pause(ctx); err != nil {
			return nil, err
		}
	}
}

func (s *sending) sign(ctx context.Context, t transaction, offer price) (rpc.Bytes, rpc.Hash, error) {
	tip, feeCap := new(big.Int).SetUint64(offer.tip), new(big.Int).SetUint64(offer.cap)
	tx := types.NewTx(&types.DynamicFeeTx{ChainID: s.chainID, Nonce: t.nonce, To: (*common.Address)(s.to), Data: t.data, Gas: t.gas, GasTipCap: tip, GasFeeCap: feeCap})
	if offer.legacy {
		tx = types.NewTx(&types.LegacyTx{Nonce: t.nonce, To: (*common.Address)(s.to), Data: t.data, Gas: t.gas, GasPrice: feeCap})
	}
	scheme := types.LatestSignerForChainID(s.chainID)
	digest := scheme.Hash(tx)
	signature, err := s.signer.Sign(ctx, digest)
	if err == nil {
		signature, err = recoverable(signature, digest, s.Address())
	}
	if err == nil {
		tx, err = tx.WithSignature(scheme, signature)
	}
	if ctx.Err() != nil {
		return nil, rpc.Hash{}, proof.Classify(ctx.Err())
	} else if err != nil {
		return nil, rpc.Hash{}, proof.Unverified.Errorf("signing-failed", "signing the transaction: %w", err)
	}
	raw, err := tx.MarshalBinary()
	return raw, rpc.Hash(tx.Hash()), err
}
