package arc

import (
	"context"

	"github.com/anchorlog/anchorlog/chain"
)

// Sender gets calls onto a chain. Package arc/anchorer has one for a local key or a KMS;
// implement it for a custodial wallet or a smart account.
type Sender interface {
	// Address is the caller that contracts see.
	Address() chain.Address
	// Send calls a contract, or creates one if to is nil, and returns the hash of the transaction once that is mined
	// and has succeeded. After an error the call may still be mined, so callers read the chain before they repeat it.
	Send(ctx context.Context, to *chain.Address, data []byte) (tx [32]byte, err error)
}
