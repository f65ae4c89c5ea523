package anchorer

import (
	"context"
	"crypto/ecdsa"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

// Signer holds a secp256k1 key. Implement it for a KMS or a hardware module.
type Signer interface {
	// Address is that of the key.
	Address() chain.Address
	// Sign signs the digest as it is, without hashing it again. The signature is in ASN.1 DER, or is R and S in
	// 32 bytes each, with or without a recovery byte. A high S is fine.
	Sign(ctx context.Context, digest [32]byte) ([]byte, error)
}

// Key returns the signer of a key in memory. Printing it shows only the address.
func Key(key *ecdsa.PrivateKey) Signer {
	return localKey{
		address: chain.Address(crypto.PubkeyToAddress(key.PublicKey)),
		sign:    func(digest []byte) ([]byte, error) { return crypto.Sign(digest, key) },
	}
}

// ParseKey is [Key] for 64 hex digits, with or without 0x.
func ParseKey(text string) (Signer, error) {
	key, err := crypto.HexToECDSA(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "0x"))
	if err != nil { // which quotes a character of the key
		return nil, proof.Malformed.Errorf("bad-key", "a private key is 64 hex digits, with or without 0x")
	}
	return Key(key), nil
}

// localKey keeps the key in a closure, where no logger's reflection finds it.
type localKey struct {
	address chain.Address
	sign    func(digest []byte) ([]byte, error)
}

func (k localKey) Address() chain.Address { return k.address }
func (k localKey) String() string         { return fmt.Sprintf("the key of %s", k.address) }

func (k localKey) Sign(_ context.Context, digest [32]byte) ([]byte, error) { return k.sign(digest[:]) }

// recoverable returns a signature in the one form that a transaction takes: R, a low S, and the byte that recovers the address.
func recoverable(signature []byte, digest [32]byte, address chain.Address) ([]byte, error) {
	var parts struct{ R, S *big.Int }
	if rest, err := asn1.Unmarshal(signature, &parts); err != nil || len(rest) > 0 {
		if len(signature) != 64 && len(signature) != 65 {
			return nil, errors.New("the signature is neither DER nor 64 or 65 bytes")
		}
		parts.R, parts.S = new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:64])
	}
	if crypto.ValidateSignatureValues(0, parts.R, parts.S, false) {
		if low := new(big.Int).Sub(crypto.S256().Params().N, parts.S); low.Cmp(parts.S) < 0 {
			parts.S = low
		}
		out := make([]byte, 65)
		parts.R.FillBytes(out[:32])
		parts.S.FillBytes(out[32:64])
		for ; out[64] < 2; out[64]++ {
			if key, err := crypto.SigToPub(digest[:], out); err == nil && chain.Address(crypto.PubkeyToAddress(*key)) == address {
				return out, nil
			}
		}
	}
	return nil, fmt.Errorf("the signature is not by the key of %s", address)
}
