package decision_test

import (
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/decision"
)

func TestAmountUnits(t *testing.T) {
	for amount, want := range map[decision.Amount]string{
		"125.5": "125500000", "0.000001": "1", "0.0000010": "1", "-3": "-3000000", "2.5E+3": "2500000000", "1e-6": "1",
		"010": "10000000", ".5": "500000", "7.": "7000000", "9007199254740993.000001": "9007199254740993000001",
		"0.0000001": "", "": "", "1,5": "", "1/2": "", "0x10": "", "1_000": "", "NaN": "", " 1": "", "1\n": "", "1e999999999": "",
		decision.Amount(strings.Repeat("9", 200)): strings.Repeat("9", 200) + "000000",
		decision.Amount(strings.Repeat("9", 201)): "",
	} {
		got := ""
		if units, ok := amount.Units(6); ok {
			got = units.String()
		}
		if got != want {
			t.Errorf("%q has %q units, want %q", amount, got, want)
		}
	}
}

func TestAmountEqual(t *testing.T) {
	if !decision.Amount("125.50").Equal("1.255e2") || decision.Amount("0.1").Equal("0.10000000000000001") || decision.Amount("").Equal("") {
		t.Error("amounts must be compared as exact numbers")
	}
}
