package arctest_test

import (
	"context"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func Example() {
	c, err := arctest.Start(arctest.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	shop, err := c.NewShop()
	if err != nil {
		log.Fatal(err)
	}
	if err := c.Anchor(shop, merkle.Head{Size: 3, Root: merkle.Hash{1}}); err != nil {
		log.Fatal(err)
	}
	tip, err := c.Reader().Tip(context.Background(), shop)
	fmt.Println(tip.Count, err)
	// Output: 1 <nil>
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestShopsFromGenesisKeepGrowing(t *testing.T) {
	shop, start := chain.Address{0x5c}, time.Date(2026, 10, 20, 6, 0, 0, 0, time.UTC)
	first := proof.Anchor{Head: merkle.Head{Size: 4, Root: merkle.Hash{4}}, Number: 1, Time: start.Add(-time.Hour)}
	c := arctest.New(t, arctest.Config{Time: start, Shops: map[chain.Address][]proof.Anchor{shop: {first}}})
	check(t, c.Advance(24*time.Hour))
	var heads []merkle.Head
	for i := range 500 {
		heads = append(heads, merkle.Head{Size: uint64(5 + i), Root: merkle.Hash{byte(i)}})
	}
	check(t, c.Anchor(shop, heads[:499]...))
	check(t, c.Anchor(shop, heads[499])) // by the agent, who is back in place

	anchors, tip, err := proof.NewVerifier(c.Reader(), shop).Anchors(t.Context())
	check(t, err)
	if len(anchors) != 501 || anchors[0] != first || anchors[500].Head != heads[499] {
		t.Fatalf("read %d anchors, the first %+v", len(anchors), anchors[0])
	}
	if late := anchors[1].Time.Sub(start); late < 24*time.Hour || late > 25*time.Hour {
		t.Errorf("anchored %s after the start, want a day", late)
	}
	if block, at := c.Head(); tip.Block != block || !tip.Time.Equal(at) {
		t.Errorf("tip %+v, but the head is block %d at %s", tip, block, at)
	}
}

func TestAPaymentMovesMoneyOnce(t *testing.T) {
	c := arctest.New(t, arctest.Config{ChainID: 77})
	shop, payee, stranger := must(c.NewShop()), chain.Address{0xee}, must(c.NewAccount())
	if receipt, err := c.Pay(stranger, shop, [32]byte{1}, payee, 1); err == nil || receipt.Status != 0 {
		t.Error("a stranger paid")
	}
	receipt := must(c.Pay(c.Agent, shop, [32]byte{1}, payee, 1_500_000))
	if len(receipt.Logs) != 1 || receipt.Logs[0].Topics[3] != common.BytesToHash(c.Agent.Address[:]) {
		t.Errorf("logs: %+v", receipt.Logs)
	}
	if _, err := c.Pay(c.Owner, shop, [32]byte{1}, payee, 1); err == nil {
		t.Error("an invoice was paid twice")
	}
	must(c.Pay(c.Owner, shop, [32]byte{2}, payee, 500_000))
	if balance := must(c.Client().BalanceAt(t.Context(), common.Address(payee), nil)); balance.String() != "2000000000000000000" {
		t.Errorf("the payee holds %s, want 2 USDC", balance)
	}
}

func TestNoAdministrationIsServed(t *testing.T) {
	modules := must(arctest.New(t, arctest.Config{}).Client().Client().SupportedModules())
	if len(modules) != 3 || modules["txpool"] == "" || modules["eth"] == "" || modules["rpc"] == "" {
		t.Errorf("served: %v", modules)
	}
}
