package arc_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

func TestRequestsFromCold(t *testing.T) {
	for anchors, most := range map[int]int{1: 3, 100: 3, 120: 3, 121: 4, 2000: 19, 20000: 169} {
		t.Run(fmt.Sprint(anchors), func(t *testing.T) {
			proxy := faultnode.New(t, testnet().URL, faultnode.MaxBody(64<<10))
			reader := dial(proxy.URL)
			if len(proxy.Requests()) > 0 {
				t.Error("dialling made a request")
			}
			readAll(t, reader, anchors)
			if got := len(proxy.Requests()); got > most {
				t.Errorf("%d requests, want at most %d", got, most)
			}
			for _, call := range proxy.Calls("eth_call") { // mainnet's public node refuses any other block
				if string(call.Params[1]) != `"latest"` {
					t.Fatalf("called at block %s", call.Params[1])
				}
			}
		})
	}
}

func TestABurstThatIsRefusedGoesOnSerially(t *testing.T) {
	proxy := faultnode.New(t, testnet().URL, faultnode.Serial(), faultnode.Delay(5*time.Millisecond))
	readAll(t, dial(proxy.URL), 2000)
	if got := len(proxy.Requests()); got > 25 {
		t.Errorf("%d requests, want at most 25", got)
	}
}

func TestWithoutMulticall(t *testing.T) {
	proxy := faultnode.New(t, bare().URL)
	readAll(t, dial(proxy.URL), 300)
	if got := len(proxy.Requests()); got > 7 {
		t.Errorf("%d requests, want the calls in batches", got)
	}
	readAll(t, bare().Reader(), 1)
}

func TestTipNamesItsBlock(t *testing.T) {
	for _, config := range []arctest.Config{{}, {NoMulticall: true}} {
		c := arctest.New(t, config)
		shop := must(c.NewShop())
		before, _ := c.Head()
		if err := c.Anchor(shop, merkle.Head{Size: 1}); err != nil {
			t.Fatal(err)
		}
		block, at := c.Head()
		if tip := must(c.Reader().Tip(t.Context(), shop)); tip != (proof.Tip{Count: 1, Block: block, Time: at}) {
			t.Errorf("tip %+v, want 1 anchor at block %d", tip, block)
		}
		// Whichever backend serves which request, a count must not be paired with a later block than its own.
		for skipped := range 4 {
			proxy := faultnode.New(t, c.URL, faultnode.Every(skipped+1, faultnode.Behind(before)))
			if tip := must(dial(proxy.URL).Tip(t.Context(), shop)); tip.Count != tip.Block-before {
				t.Errorf("tip %+v, but the anchor is in block %d", tip, block)
			}
		}
	}
}

func TestNoAnchorsIsUnverified(t *testing.T) {
	_, tip, err := proof.NewVerifier(testnet().Reader(), chain.Address{1}).Anchors(t.Context())
	wantUnverified(t, err, "no-anchors")
	if tip.Block == 0 {
		t.Error("no block is reported")
	}
}

func TestNetworks(t *testing.T) {
	mainnet, other := arctest.New(t, arctest.Config{ChainID: 5042}), arctest.New(t, arctest.Config{ChainID: 10})
	custom, shop := chain.Address{7}, shopOf(1)
	withCustom := arc.Testnet()
	withCustom.Contract, withCustom.Verifier = custom, chain.Address{}
	for name, test := range map[string]struct {
		config  arc.Config
		urls    []string
		network arc.Network
		code    string
	}{
		"testnet":             {urls: []string{testnet().URL}, network: arc.Testnet()},
		"mainnet":             {urls: []string{mainnet.URL}, network: arc.Mainnet()},
		"another chain":       {config: other.Config(), urls: []string{other.URL}, network: arc.Network{ChainID: 10, Contract: other.Contract, Verifier: other.Verifier}},
		"and no contract":     {urls: []string{other.URL}, network: arc.Network{ChainID: 10}, code: "unknown-chain"},
		"no code":             {config: arc.Config{Contract: custom}, urls: []string{testnet().URL}, network: withCustom, code: "no-contract"},
		"the wrong network":   {config: arc.Mainnet().Config(), urls: []string{testnet().URL}, code: "wrong-chain"},
		"nodes on two chains": {urls: []string{testnet().URL, mainnet.URL}, code: "wrong-chain"},
	} {
		t.Run(name, func(t *testing.T) {
			reader := must(arc.Dial(test.config, test.urls...))
			if network, _ := reader.Network(t.Context()); network != test.network {
				t.Errorf("network %+v, want %+v", network, test.network)
			}
			if _, err := reader.Tip(t.Context(), shop); test.code != "" || err != nil {
				wantUnverified(t, err, test.code)
			}
		})
	}
	for _, c := range []*arctest.Chain{testnet(), bare()} {
		for contract, code := range map[chain.Address]string{custom: "no-contract", shop: "wrong-contract"} {
			_, err := must(arc.Dial(arc.Config{Contract: contract}, c.URL)).Tip(t.Context(), shop)
			wantUnverified(t, err, code)
		}
	}
}

func TestSeveralNodes(t *testing.T) {
	c := arctest.New(t, arctest.Config{Shops: proof.FixedSource{shopOf(3): anchorsOf(2)}})
	before, _ := c.Head()
	if err := c.Anchor(shopOf(3), merkle.Head{Size: 99}); err != nil {
		t.Fatal(err)
	}
	read := func(urls ...string) ([]proof.Anchor, proof.Tip, error) {
		return proof.NewVerifier(hurried(3*time.Second, urls...), shopOf(3)).Anchors(t.Context())
	}
	t.Run("one catches up", func(t *testing.T) {
		late := faultnode.New(t, c.URL, faultnode.On("eth_call", faultnode.First(2, faultnode.Behind(before))))
		if anchors, _, err := read(late.URL, c.URL); len(anchors) != 3 {
			t.Errorf("read %d anchors: %v", len(anchors), err)
		}
	})
	t.Run("one stays behind", func(t *testing.T) {
		late := faultnode.New(t, c.URL, faultnode.Behind(before))
		for _, urls := range [][]string{{late.URL, c.URL}, {c.URL, c.URL, late.URL}} {
			_, _, err := read(urls...)
			wantUnverified(t, err, "nodes-disagree")
		}
	})
	t.Run("the older block is reported", func(t *testing.T) {
		if err := c.Mine(2); err != nil {
			t.Fatal(err)
		}
		if _, tip, err := read(c.URL, faultnode.New(t, c.URL, faultnode.Behind(before+1)).URL); tip.Block != before+1 {
			t.Errorf("tip %+v, want block %d: %v", tip, before+1, err)
		}
	})
	t.Run("one is down", func(t *testing.T) {
		_, _, err := read(c.URL, faultnode.New(t, c.URL, faultnode.Drop()).URL)
		wantUnverified(t, err, "node-unreachable")
	})
	second := anchorsOf(2)[1]
	for name, change := range map[string][2]string{
		"root": {second.Root.String(), merkle.Hash{}.String()},
		"size": {fmt.Sprintf("%s%064x", second.Root, second.Size), fmt.Sprintf("%s%064x", second.Root, second.Size+1)},
		"time": {fmt.Sprintf("%064x", second.Time.Unix()), fmt.Sprintf("%064x", second.Time.Unix()-1)},
	} {
		t.Run("one gives another "+name, func(t *testing.T) {
			_, _, err := read(c.URL, faultnode.New(t, c.URL, rewrite(change[0], change[1])).URL)
			if wantUnverified(t, err, "nodes-disagree"); !strings.Contains(err.Error(), "anchor 2") {
				t.Errorf("%v: want the anchor named", err)
			}
		})
	}
}

// rewrite changes hex digits in what contracts answer.
func rewrite(old, replacement string) faultnode.Rule {
	return faultnode.Edit("eth_call", func(_ faultnode.Call, a *faultnode.Answer) {
		a.Result = json.RawMessage(strings.ReplaceAll(string(a.Result), old, replacement))
	})
}

func TestWhatTheReaderLinks(t *testing.T) {
	for _, platform := range [][]string{{"GOOS=js", "GOARCH=wasm"}, {"GOOS=linux", "GOARCH=arm64"}} {
		list := exec.Command("go", "list", "-deps", "github.com/anchorlog/anchorlog/arc")
		list.Env = append(os.Environ(), platform...)
		packages := string(must(list.Output()))
		if strings.Contains(packages, "go-ethereum") {
			t.Errorf("%s: arc links go-ethereum", platform)
		}
		if inBrowser := platform[0] == "GOOS=js"; slices.Contains(strings.Fields(packages), "net/http") == inBrowser {
			t.Errorf("%s: want net/http everywhere but in a browser", platform)
		}
	}
}
