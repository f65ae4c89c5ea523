package main

import (
	"context"
	"time"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
)

func init() {
	scriptCommands["newwallet"] = newWalletCommand
	scriptCommands["otherchain"] = otherChainCommand
	scriptCommands["awaitanchors"] = awaitAnchorsCommand
}

// newwallet KEYSTORE PASSWORD funds a new account, puts it in $KEY and $ADDRESS, and writes its key file.
func newWalletCommand(ts *testscript.TestScript, _ bool, args []string) {
	account, err := scriptChain(ts).NewAccount()
	ts.Check(err)
	ts.Setenv("KEY", account.KeyHex())
	ts.Setenv("ADDRESS", account.Address.String())
	file, err := keystore.EncryptKey(&keystore.Key{Address: common.Address(account.Address), PrivateKey: account.Key}, args[1], 2, 1)
	ts.Check(err)
	writeScriptFile(ts, args[0], file)
}

// otherchain starts a chain that is not Arc at $OTHER, on which $OTHER_KEY has funds.
func otherChainCommand(ts *testscript.TestScript, _ bool, _ []string) {
	other, err := arctest.Start(arctest.Config{ChainID: 31337, NoMulticall: true})
	ts.Check(err)
	ts.Defer(func() { other.Close() })
	ts.Setenv("OTHER", other.URL)
	ts.Setenv("OTHER_KEY", other.Agent.KeyHex())
}

// awaitanchors N waits until $SHOP has that many anchors.
func awaitAnchorsCommand(ts *testscript.TestScript, _ bool, args []string) {
	shop, err := chain.ParseAddress(ts.Getenv("SHOP"))
	ts.Check(err)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for reader := scriptChain(ts).Reader(); ; time.Sleep(20 * time.Millisecond) {
		tip, err := reader.Tip(ctx, shop)
		if ts.Check(err); tip.Count >= uint64(scriptNumber(ts, args[0])) {
			return
		}
	}
}
