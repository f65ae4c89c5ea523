package decision

import (
	"math/big"
	"regexp"
)

// An Amount is an exact decimal, as the journal spells it: "125.5". It is empty where the journal has
// none. Compare amounts with Equal, since "125.50" is the same amount.
type Amount string

// The bounds on the length and the exponent keep the cost of arithmetic small, whatever a journal holds.
const maxAmountLength = 200

var decimal = regexp.MustCompile(`^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?$`)

// String returns the amount as it was written.
func (a Amount) String() string { return string(a) }

// Rat returns the exact value, or false if the amount is empty or no decimal number.
func (a Amount) Rat() (*big.Rat, bool) {
	if len(a) > maxAmountLength || !decimal.MatchString(string(a)) {
		return nil, false
	}
	return new(big.Rat).SetString(string(a))
}

// Units returns the amount in a currency's smallest unit: USDC has 6 decimals. It never rounds, and
// returns false if the amount is not a whole number of them.
func (a Amount) Units(decimals int) (*big.Int, bool) {
	value, ok := a.Rat()
	if !ok || decimals < 0 {
		return nil, false
	}
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimals)), nil)
	if !value.Mul(value, new(big.Rat).SetInt(scale)).IsInt() {
		return nil, false
	}
	return value.Num(), true
}

// Equal reports whether both are numbers, and the same one.
func (a Amount) Equal(b Amount) bool {
	x, okX := a.Rat()
	y, okY := b.Rat()
	return okX && okY && x.Cmp(y) == 0
}
