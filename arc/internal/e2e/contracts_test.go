// Package e2e_test tests arc's internal packages against go-ethereum. It stands apart so that importing arc downloads none of that.
package e2e_test

import (
	"bytes"
	"encoding/json"
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/arc/internal/abi"
	"github.com/anchorlog/anchorlog/arc/internal/contracts"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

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

func call(t *testing.T, c *arctest.Chain, to chain.Address, data []byte) []byte {
	return must(c.Client().CallContract(t.Context(), ethereum.CallMsg{To: (*common.Address)(&to), Data: data}, nil))
}

// The signatures are spelled out, since they are embco's and must not follow a change to ours.
func encode(signature string, arguments ...abi.Value) []byte {
	return append(crypto.Keccak256([]byte(signature))[:4], abi.Encode(arguments...)...)
}

func TestJournalAnchor(t *testing.T) {
	c := arctest.New(t, arctest.Config{})
	shop, next := must(c.NewShop()), must(c.NewAccount())
	anchor := func(size uint64) []byte {
		return encode("anchor(address,bytes32,uint64)", abi.Address(shop), abi.Word([32]byte{byte(size)}), abi.Uint(size))
	}
	refused := func(from arctest.Account, to chain.Address, data, want []byte) {
		t.Helper()
		_, err := c.Client().CallContract(t.Context(), ethereum.CallMsg{From: common.Address(from.Address), To: (*common.Address)(&to), Data: data}, nil)
		if got, _ := ethclient.RevertErrorData(err); !bytes.Equal(got, want) {
			t.Errorf("reverted with %x, want %x", got, want)
		}
	}
	latest := encode("latest(address)", abi.Address(shop))
	if got := call(t, c, c.Contract, latest); !bytes.Equal(got, make([]byte, 96)) {
		t.Errorf("latest of no anchors: %x", got)
	}
	refused(c.Agent, c.Contract, anchor(0), encode("SizeMustGrow(uint64,uint64)", abi.Uint(0), abi.Uint(0)))
	refused(c.Owner, c.Contract, anchor(5), encode("NotShopAgent(address,address)", abi.Address(shop), abi.Address(c.Owner.Address)))

	log := must(c.Send(c.Agent, c.Contract, anchor(5))).Logs[0]
	topics := []common.Hash{crypto.Keccak256Hash([]byte("Anchored(address,uint256,bytes32,uint64,address)")), common.BytesToHash(shop[:]), {}}
	if !cmp.Equal(log.Topics, topics) || !bytes.Equal(log.Data, abi.Encode(abi.Word([32]byte{5}), abi.Uint(5), abi.Address(c.Agent.Address))) {
		t.Errorf("event %+v", log)
	}
	_, at := c.Head()
	if got := call(t, c, c.Contract, latest); !bytes.Equal(got, abi.Encode(abi.Word([32]byte{5}), abi.Uint(5), abi.Uint(uint64(at.Unix())))) {
		t.Errorf("latest: %x", got)
	}
	refused(c.Agent, c.Contract, anchor(5), encode("SizeMustGrow(uint64,uint64)", abi.Uint(5), abi.Uint(5)))

	refused(c.Agent, shop, encode("setAgent(address)", abi.Address(next.Address)), encode("NotOwner(address)", abi.Address(c.Agent.Address)))
	check(t, c.SetAgent(shop, next.Address))
	refused(c.Agent, c.Contract, anchor(6), encode("NotShopAgent(address,address)", abi.Address(shop), abi.Address(c.Agent.Address)))
	must(c.Send(next, c.Contract, anchor(6)))
}

func TestDecisionVerifierAnswersEmbcosVector(t *testing.T) {
	var vector struct {
		Shop    chain.Address
		Anchors []struct {
			Root common.Hash
			Size uint64
		}
		Proof    hexutil.Bytes
		Expected contracts.DecisionVerifierFinding
	}
	check(t, json.Unmarshal(testenv.ReadShared(t, "vectors/embco/verifier-call.json"), &vector))
	c := arctest.New(t, arctest.Config{Shops: proof.FixedSource{vector.Shop: nil}})
	for _, anchor := range vector.Anchors {
		check(t, c.Anchor(vector.Shop, merkle.Head{Size: anchor.Size, Root: merkle.Hash(anchor.Root)}))
	}
	verify := func() contracts.DecisionVerifierFinding {
		return must(contracts.NewDecisionVerifier().UnpackVerify(call(t, c, c.Verifier, encode("verify(bytes)", abi.Bytes(vector.Proof)))))
	}
	sameNumber := cmp.Comparer(func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
	_, at := c.Head()
	got, want := verify(), vector.Expected
	want.Verified, want.Answer, want.AnchoredAt = true, got.Answer, uint64(at.Unix())
	want.Shop, want.Owner = common.Address(vector.Shop), common.Address(c.Owner.Address)
	if diff := cmp.Diff(want, got, sameNumber); diff != "" {
		t.Error(diff)
	}

	vector.Proof = bytes.Replace(vector.Proof, []byte("125.5"), []byte("925.5"), 1)
	got = verify()
	if diff := cmp.Diff(contracts.DecisionVerifierFinding{Answer: got.Answer, Shop: want.Shop, Records: new(big.Int)}, got, sameNumber); diff != "" {
		t.Errorf("with one letter changed: %s", diff)
	}
}

func TestOurABIEqualsGoEthereums(t *testing.T) {
	multicall := contracts.NewMulticall()
	rapid.Check(t, func(t *rapid.T) {
		var requests []contracts.MulticallRequest
		var replies []contracts.MulticallReply
		var values []abi.Value
		for i, data := range rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 70)).Draw(t, "calls") {
			target := common.BytesToAddress(data)
			requests = append(requests, contracts.MulticallRequest{Target: target, AllowFailure: i%2 == 1, CallData: data})
			replies = append(replies, contracts.MulticallReply{Success: i%2 == 1, ReturnData: data})
			values = append(values, abi.Tuple(abi.Address(chain.Address(target)), abi.Uint(uint64(i%2)), abi.Bytes(data)))
		}
		if ours, theirs := encode("aggregate3((address,bool,bytes)[])", abi.Array(values)), multicall.PackAggregate3(requests); !bytes.Equal(ours, theirs) {
			t.Fatalf("encoded %x, want %x", ours, theirs)
		}
		items, length := abi.Decode(must(multicall.GetABI().Methods["aggregate3"].Outputs.Pack(replies))).Array(0)
		for i, want := range replies {
			if item := items.Tuple(i); item.Bool(0) != want.Success || !bytes.Equal(item.Bytes(1), want.ReturnData) {
				t.Fatalf("item %d differs", i)
			}
		}
		if !items.OK() || length != len(replies) {
			t.Fatalf("decoded %d of %d", length, len(replies))
		}
	})
}

// Whatever our decoder accepts, go-ethereum's reads the same.
func FuzzABI(f *testing.F) {
	multicall := contracts.NewMulticall()
	f.Add(must(multicall.GetABI().Methods["aggregate3"].Outputs.Pack([]contracts.MulticallReply{{Success: true, ReturnData: []byte("one")}, {}})))
	f.Add(abi.Encode(abi.Uint(32), abi.Uint(1<<60)))
	f.Fuzz(func(t *testing.T, data []byte) {
		items, length := abi.Decode(data).Array(0)
		ours := make([]contracts.MulticallReply, length)
		for i := range ours {
			ours[i] = contracts.MulticallReply{Success: items.Tuple(i).Bool(0), ReturnData: items.Tuple(i).Bytes(1)}
		}
		if !items.OK() || len(data)%32 != 0 { // go-ethereum insists on padding
			return
		}
		if theirs, err := multicall.UnpackAggregate3(data); err != nil || !cmp.Equal(ours, theirs) {
			t.Errorf("decoded %v, want %v: %v", ours, theirs, err)
		}
	})
}
