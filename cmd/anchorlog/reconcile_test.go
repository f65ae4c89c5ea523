package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/anchorlog/anchorlog/chain"
)

func init() {
	scriptCommands["pay"] = payCommand
	scriptCommands["expand"] = expandCommand
	scriptCommands["validjson"] = validJSONCommand
}

// pay agent|owner NAME UNITS pays $PAYEE from $SHOP. It sets $NAME_REF, $NAME_TX, $NAME_BLOCK and $AGENT.
func payCommand(ts *testscript.TestScript, _ bool, args []string) {
	evm, payee, ref := scriptChain(ts), chain.Address{0xab, 19: 1}, sha256.Sum256([]byte(args[1]))
	by := evm.Agent
	if args[0] == "owner" {
		by = evm.Owner
	}
	shop, err := chain.ParseAddress(ts.Getenv("SHOP"))
	ts.Check(err)
	receipt, err := evm.Pay(by, shop, ref, payee, uint64(scriptNumber(ts, args[2])))
	ts.Check(err)
	ts.Setenv("PAYEE", payee.String())
	ts.Setenv("AGENT", evm.Agent.Address.String())
	ts.Setenv(args[1]+"_REF", fmt.Sprintf("0x%x", ref))
	ts.Setenv(args[1]+"_TX", receipt.TxHash.Hex())
	ts.Setenv(args[1]+"_BLOCK", receipt.BlockNumber.String())
}

// expand FILE fills in the variables in a file.
func expandCommand(ts *testscript.TestScript, _ bool, args []string) {
	writeScriptFile(ts, args[0], []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)))
}

// validjson requires that the last program printed one JSON object.
func validJSONCommand(ts *testscript.TestScript, _ bool, _ []string) {
	if text := ts.ReadFile("stdout"); !strings.HasPrefix(text, "{") || !jsontext.Value(text).IsValid() {
		ts.Fatalf("standard output is not one JSON object")
	}
}
