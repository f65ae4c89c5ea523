package ledger

import (
	"context"
	"crypto/ecdsa"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/anchorlog/anchorlog/proof/checkpoint/arweave"
)

// ArweaveSigner returns a signer of uploads to Arweave, for an Ethereum key in memory.
func ArweaveSigner(key *ecdsa.PrivateKey) arweave.Signer { return messageSigner{&key} }

// messageSigner keeps its key behind a second pointer, which no verb of fmt follows.
type messageSigner struct{ key **ecdsa.PrivateKey }

func (s messageSigner) PublicKey() []byte { return crypto.FromECDSAPub(&(*s.key).PublicKey) }

func (s messageSigner) SignMessage(_ context.Context, message []byte) ([]byte, error) {
	signature, err := crypto.Sign(accounts.TextHash(message), *s.key)
	if err != nil {
		return nil, err
	}
	signature[crypto.RecoveryIDOffset] += 27
	return signature, nil
}
