package ledger

import (
	"bytes"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/arc/ledger/internal/contracts"
)

func answer(t testing.TB, method string, values ...any) []byte {
	data, err := calls().GetABI().Methods[method].Outputs.Pack(values...)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEveryErrorOfTheContractHasAReason(t *testing.T) {
	all := calls().GetABI().Errors
	for name, e := range all {
		if err := decodeRefusal(e.ID[:4]); reasons[Refusal(name)] == "" || !strings.Contains(fmt.Sprint(err), reasons[Refusal(name)]) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if len(reasons) != len(all) {
		t.Errorf("%d reasons for %d errors", len(reasons), len(all))
	}
}

func TestALedgerThatCountsFromZero(t *testing.T) {
	workflow := contracts.WorkflowsWorkflow{CheckpointCount: 1, ActiveProposalId: new(big.Int)}
	nobody := rpc.Reply{Data: answer(t, "getExecutors", []common.Address{})}
	for want, zeroth := range [][]rpc.Reply{
		{{Data: answer(t, "getCheckpoint", contracts.CheckpointsCheckpoint{CheckpointHash: [32]byte{1}})}},
		{{Data: answer(t, "getCheckpoint", contracts.CheckpointsCheckpoint{})}, {Reverted: true}},
	} {
		for _, reply := range zeroth {
			v, ok, err := Open(nil, Config{Workflow: 1}).decodeView([]rpc.Reply{
				{Data: answer(t, "workflowCount", common.Big1)}, {Data: answer(t, "getWorkflow", workflow)}, nobody, nobody, {Reverted: true}, reply})
			if !ok || err != nil || v.Status.First != uint64(want) {
				t.Errorf("got %+v, %v, %v; want it to start at %d", v.Status, ok, err, want)
			}
		}
	}
}

func TestTheSignerPrintsNoKey(t *testing.T) {
	key := crypto.ToECDSAUnsafe(bytes.Repeat([]byte{0x42}, 32))
	secret := key.D //nolint:staticcheck // only read
	text := fmt.Sprintf("%v %+[1]v %#[1]v %[1]s %[1]x", ArweaveSigner(key))
	if strings.Contains(text, secret.String()) || strings.Contains(text, "42424242") || strings.Contains(text, fmt.Sprint(secret.Bits()[0])) {
		t.Error(text)
	}
}

// Where our decoders and go-ethereum's both accept a node's answer, they read the same. Ours never panic.
func FuzzAnswers(f *testing.F) {
	c := contracts.CheckpointsCheckpoint{CheckpointHash: [32]byte{1}, ParentHash: [32]byte{2}, ParentSequence: 3,
		StateHash: [32]byte{4}, TraceHash: [32]byte{5}, DataURIHash: [32]byte{6}, Submitter: common.Address{7}, Timestamp: 8}
	people := []common.Address{{1}, {2}}
	f.Add(answer(f, "getCheckpoints", []contracts.CheckpointsCheckpoint{{}, c}, []string{"a", "local:b"}))
	f.Add(answer(f, "getWorkflow", contracts.WorkflowsWorkflow{Owner: people[0], Status: 1, CheckpointCount: 3, HeadSequence: 2, ActiveProposalId: common.Big1, MetadataURI: "m"}))
	f.Add(answer(f, "getProposal", contracts.CheckpointLedgerProposal{WorkflowId: common.Big1, TargetSequence: 2, Executors: people}, uint8(3), uint64(4), uint64(5)))
	event, _ := calls().GetABI().Events["CheckpointSubmitted"].Inputs.NonIndexed().Pack(c.CheckpointHash, c.ParentHash, c.StateHash, c.TraceHash, "local:b")
	f.Add(event)
	one, list := rpc.Reply{Data: answer(f, "workflowCount", common.Big1)}, rpc.Reply{Data: answer(f, "getExecutors", people)}

	f.Fuzz(func(t *testing.T, data []byte) {
		same := func(ours, theirs []any) {
			if fmt.Sprintf("%x", ours) != fmt.Sprintf("%x", theirs) {
				t.Fatalf("we read %x, and go-ethereum %x", ours, theirs)
			}
		}
		if page, ok := decodePage(data, 1, 2); ok {
			if theirs, err := calls().UnpackGetCheckpoints(data); err == nil {
				a, b := page[1], theirs.List[1]
				same([]any{a.Hash[:], a.Parent[:], a.ParentSequence, a.StateHash[:], a.TraceHash[:], a.LocatorHash[:], a.Submitter[:], a.Time.Unix(), a.Locator},
					[]any{b.CheckpointHash, b.ParentHash, b.ParentSequence, b.StateHash, b.TraceHash, b.DataURIHash, b.Submitter[:], b.Timestamp, theirs.Uris[1]})
			}
		}
		reply, w := rpc.Reply{Data: data}, Open(nil, Config{Workflow: 1})
		_, _, _ = w.decodeView([]rpc.Reply{one, reply, reply, reply, reply, reply})
		if v, ok, _ := w.decodeView([]rpc.Reply{one, reply, list, list, reply, reply}); ok {
			if b, err := calls().UnpackGetWorkflow(data); err == nil {
				same([]any{v.Info.Owner[:], v.Status.Paused, v.Status.Count, v.Status.Head, v.Status.HeadHash[:], v.Info.MetadataURI},
					[]any{b.Owner[:], b.Status != 0, b.CheckpointCount, b.HeadSequence, b.HeadHash, b.MetadataURI})
			}
		}
		if p, ok, _ := decodeProposal([]rpc.Reply{reply}); ok {
			if b, err := calls().UnpackGetProposal(data); err == nil {
				same([]any{p.Sequence, p.Stage, p.ExpiresAt.Unix(), addresses(p.Executors)},
					[]any{b.Proposal.TargetSequence, stageOf(uint64(b.Stage)), b.ExpiresAt, b.Proposal.Executors})
			}
		}
		name := eventTopic("CheckpointSubmitted")
		if e, ok := decodeEvent(rpc.Log{Topics: []rpc.Hash{name, {}, {}, {}}, Data: data}); ok {
			if b, err := calls().UnpackCheckpointSubmittedEvent(&types.Log{Topics: []common.Hash{common.Hash(name), {}, {}, {}}, Data: data}); err == nil {
				same([]any{e.Hash[:], e.Parent[:], e.StateHash[:], e.TraceHash[:], e.Locator}, []any{b.CheckpointHash, b.ParentHash, b.StateHash, b.TraceHash, b.DataURI})
			}
		}
		_ = decodeRefusal(data)
	})
}
