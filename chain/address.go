package chain

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/sha3"
)

// An Address names an account or a contract on an EVM chain. A journal belongs to the address of
// its shop. It converts directly to and from go-ethereum's common.Address.
type Address [20]byte

// ParseAddress reads an address that a person typed or pasted. If it mixes upper and lower case,
// its EIP-55 checksum must hold, so that a slip does not name another address.
func ParseAddress(text string) (Address, error) {
	var a Address
	if err := a.UnmarshalText([]byte(text)); err != nil {
		return Address{}, err
	}
	digits := text[2:]
	lower, upper := strings.ToLower(digits), strings.ToUpper(digits)
	if digits == lower || digits == upper {
		return a, nil
	}
	keccak := sha3.NewLegacyKeccak256()
	keccak.Write([]byte(lower))
	checksum := hex.EncodeToString(keccak.Sum(nil))
	for i := range digits {
		if lower[i] != upper[i] && (digits[i] == upper[i]) != (checksum[i] >= '8') {
			return Address{}, fmt.Errorf("the address %s is mistyped: its checksum does not hold", text)
		}
	}
	return a, nil
}

// String returns 0x and 40 lower-case hex digits.
func (a Address) String() string { return "0x" + hex.EncodeToString(a[:]) }

// MarshalText returns the text of [Address.String].
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads 0x and 40 hex digits, in any case.
func (a *Address) UnmarshalText(text []byte) error {
	var parsed Address
	if len(text) != 2+2*len(parsed) || text[0] != '0' || text[1]|0x20 != 'x' {
		return errAddress
	}
	if _, err := hex.Decode(parsed[:], text[2:]); err != nil {
		return errAddress
	}
	*a = parsed
	return nil
}

// errAddress does not quote the text, which may be a private key pasted in the wrong place.
var errAddress = errors.New("an address is 0x and 40 hex digits")
