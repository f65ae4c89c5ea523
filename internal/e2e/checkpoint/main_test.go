// Package checkpoint_test tests checkpoints with the real contract, journal and storage.
package checkpoint_test

import (
	"errors"
	"io"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
)

var (
	sharedChain *arctest.Chain
	key         = must(age.GenerateX25519Identity())
	policy      = ledger.Policy{GuardianThreshold: 1, ApprovalWindow: time.Hour, ExecutionWindow: time.Hour}
)

func TestMain(m *testing.M) {
	sharedChain = must(arctest.Start(arctest.Config{}))
	code := m.Run()
	if err := sharedChain.Close(); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func expect(t testing.TB, err error, want string) {
	t.Helper()
	got := "verified"
	if fault := proof.Classify(err); fault != nil {
		got = fault.Verdict.String() + " " + fault.Code
	}
	if got != want {
		t.Fatalf("got %s (%v), want %s", got, err, want)
	}
}

// world is a new ledger with one workflow.
type world struct {
	t                         *testing.T
	evm                       *arctest.Chain
	owner, executor, guardian *ledger.Account
	executorKey               arctest.Account
	storage                   checkpoint.Storage
	head                      checkpoint.Checkpoint
}

func newWorld(t *testing.T, evm *arctest.Chain) *world {
	w := &world{t: t, evm: evm, storage: checkpoint.Folder(t.TempDir()), executorKey: must(evm.NewAccount())}
	owner, executor, guardian := w.newWallet(), anchorer.NewWallet(evm.Reader(), anchorer.Key(w.executorKey.Key)), w.newWallet()
	contract := must(ledger.Deploy(t.Context(), evm.Reader(), owner))
	roles := ledger.Roles{Executors: []chain.Address{executor.Address()}, Guardians: []chain.Address{guardian.Address()}, Policy: policy}
	w.owner = must(ledger.Register(t.Context(), evm.Reader(), owner, contract, roles, "ipfs://about"))
	w.executor, w.guardian = w.owner.As(executor), w.owner.As(guardian)
	return w
}

func (w *world) newWallet() arc.Sender {
	return anchorer.NewWallet(w.evm.Reader(), anchorer.Key(must(w.evm.NewAccount()).Key))
}

// through opens the workflow through other nodes, and soon gives up on one that lags.
func (w *world) through(urls ...string) *ledger.Workflow {
	return ledger.Open(must(arc.Dial(arc.Config{Timeout: 15 * time.Second}, urls...)), w.owner.Config())
}

func draft(state string, actions ...string) checkpoint.Draft {
	d := checkpoint.Draft{Description: checkpoint.Description{Run: "run", Kind: "step"}, State: strings.NewReader(state)}
	for _, id := range actions {
		d.Actions = append(d.Actions, checkpoint.Action{ID: id, Name: "pay"})
	}
	return d
}

func (w *world) try(d checkpoint.Draft) error {
	c, err := checkpoint.NewWriter(w.executor, w.storage, key.Recipient()).Commit(w.t.Context(), w.head, d)
	if err == nil {
		w.head = c
	}
	return err
}

func (w *world) commit(state string, actions ...string) checkpoint.Checkpoint {
	w.t.Helper()
	is(w.t, w.try(draft(state, actions...)), nil)
	return w.head
}

func (w *world) recover(r ledger.Recovery) {
	w.t.Helper()
	is(w.t, w.guardian.Execute(w.t.Context(), must(w.guardian.Propose(w.t.Context(), r))), nil)
}

func (w *world) verify(l checkpoint.Ledger) error {
	_, err := checkpoint.NewVerifier(l, w.storage, key).Verify(w.t.Context(), checkpoint.Options{})
	return err
}

func (w *world) restore(l checkpoint.Ledger) (string, error) {
	s, err := checkpoint.NewVerifier(l, w.storage, key).Restore(w.t.Context(), 0)
	if err != nil {
		return "", err
	}
	defer s.Close()
	state, err := io.ReadAll(s)
	return string(state), err
}

// expectBoth requires the same of Verify and Restore, and that only success releases the state.
func (w *world) expectBoth(want, state string) {
	w.t.Helper()
	expect(w.t, w.verify(w.owner), want)
	got, err := w.restore(w.owner)
	if expect(w.t, err, want); got != state {
		w.t.Fatalf("restored %.40q, want %.40q", got, state)
	}
}
