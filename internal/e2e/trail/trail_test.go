// Package trail_test keeps trails in real databases, and confirms their transactions on a real EVM.
package trail_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/internal/faultnode"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/internal/trailsample"
	"github.com/anchorlog/anchorlog/proof"
)

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func result(err error) string {
	if fault := proof.Classify(err); fault != nil {
		return fault.Verdict.String() + " " + fault.Code
	}
	return "verified"
}

func anchored(t *testing.T, c *arctest.Chain, s *store.Store) (*proof.Journal, *proof.Verifier) {
	t.Helper()
	shop, err := c.NewShop()
	check(t, err)
	reader := c.Reader()
	_, err = anchorer.New(reader, anchorer.NewWallet(reader, anchorer.Key(c.Agent.Key)), shop, s).Anchor(t.Context())
	check(t, err)
	snapshot, err := s.Snapshot(t.Context())
	check(t, err)
	verifier := proof.NewVerifier(reader, shop)
	journal, err := verifier.Open(t.Context(), snapshot)
	check(t, err)
	return journal, verifier
}

func TestImportAnchorReplayAndProve(t *testing.T) {
	const size = 2100 // more than one write of an import
	var export bytes.Buffer
	for i := range size {
		line, err := trailsample.Thought(size - 1 - i).MarshalJSON()
		check(t, err)
		export.Write(append(line, '\n'))
	}
	for name, database := range map[string]func(testing.TB) storetest.Database{"SQLite": storetest.SQLite, "PostgreSQL": storetest.Postgres} {
		t.Run(name, func(t *testing.T) {
			s := database(t).Open(t, "")
			var counts [2]trail.Counts
			var errs [2]error
			var imports sync.WaitGroup
			for i := range counts {
				imports.Go(func() { counts[i], errs[i] = trail.Import(t.Context(), s, bytes.NewReader(export.Bytes())) })
			}
			imports.Wait()
			if check(t, proof.Worst(errs[:]...)); counts[0].Added+counts[1].Added != size {
				t.Fatalf("two imports at once added %+v", counts)
			}

			changed := trailsample.Thought(7)
			changed.Propose = []byte("null")
			if got := result(trail.Append(t.Context(), s, trailsample.Thought(size), changed)); got != "mismatch record-changed" {
				t.Errorf("a changed record: %s", got)
			}

			journal, verifier := anchored(t, arctest.New(t, arctest.Config{}), s)
			report, err := trail.Replay(t.Context(), journal, trail.Query{}, trail.Evaluators{trailsample.Version: trailsample.Evaluate})
			if check(t, err); report.Verified != size {
				t.Errorf("replayed %+v", report)
			}
			p, err := journal.Prove(t.Context(), 8)
			check(t, err)
			entry, err := verifier.Check(t.Context(), p)
			if check(t, err); !strings.Contains(entry.Record().Body, changed.ID) {
				t.Errorf("entry 8 is %s", entry.Record().Body)
			}
		})
	}
}

// emitter is the code of a contract that logs its input: four topics, then the data.
const emitter = "75" + "365f5f37" + "606051" + "604051" + "602051" + "5f51" + "60803603" + "6080" + "a4" + "5f526016600af3"

var userOperationEvent = crypto.Keccak256([]byte("UserOperationEvent(bytes32,address,address,uint256,bool,uint256,uint256)"))

func word(data ...byte) []byte { return common.LeftPadBytes(data, 32) }

func TestConfirm(t *testing.T) {
	home, away := arctest.New(t, arctest.Config{}), arctest.New(t, arctest.Config{ChainID: 421614})
	hash := func(receipt *types.Receipt, _ error) string { return receipt.TxHash.Hex() }
	account, smart, user := home.Agent.Address, chain.Address{0x5a, 19: 1}, chain.Address{0x05, 19: 2}
	logger, err := home.Deploy(home.Owner, common.FromHex(emitter))
	check(t, err)
	log := func(words ...[]byte) string { return hash(home.Send(home.Owner, logger, slices.Concat(words...))) }
	operation := func(success byte) string {
		return log(userOperationEvent, word(1), word(smart[:]...), word(), word(), word(success), word(), word())
	}
	sent, sentAway := hash(home.Send(home.Agent, user, nil)), hash(away.Send(away.Agent, user, nil))
	succeeded := operation(1)
	pruned := faultnode.New(t, home.URL, faultnode.Pruned(1<<30))
	forging := faultnode.New(t, home.URL, faultnode.Edit("eth_getTransactionReceipt", func(_ faultnode.Call, a *faultnode.Answer) {
		a.Result = bytes.Replace(a.Result, []byte(`"status":"0x1"`), []byte(`"status":"0x0"`), 1)
	}))
	dial := func(urls ...string) *arc.Reader {
		reader, err := arc.Dial(arc.Config{Timeout: 15 * time.Second}, urls...)
		check(t, err)
		return reader
	}
	chains := trail.Chains{ByName: map[string]trail.Receipts{
		"arc": dial(home.URL, home.URL), "away": dial(away.URL), "half-pruned": dial(home.URL, pruned.URL), "divided": dial(forging.URL, home.URL),
	}, SmartAccounts: map[chain.Address][]chain.Address{{0x06}: {smart}}}

	cases := []struct {
		name      string
		account   any
		chain, tx string
		want      string
	}{
		{"its sender", account, "arc", sent, "verified"},
		{"its recipient", user, "arc", sent, "verified"},
		{"on another chain", account, "away", sentAway, "verified"},
		{"on a chain that it does not name", account, "", sentAway, "verified"},
		{"in a log's data", smart, "arc", log(word(), word(), word(), word(), word(smart[:]...)), "verified"},
		{"through a bundler", smart, "arc", succeeded, "verified"},
		{"by the user's smart account", chain.Address{0x06}, "arc", succeeded, "verified"},
		{"reverted", account, "arc", hash(home.Send(home.Agent, home.Contract, []byte{1, 2, 3, 4})), "mismatch transaction-failed"},
		{"reverted inside a bundle", smart, "arc", operation(0), "mismatch transaction-failed"},
		{"someone else's", user, "arc", succeeded, "unverified account-not-involved"},
		{"inside a longer word", smart, "arc", log(word(), word(append([]byte{1}, smart[:]...)...), word(), word()), "unverified account-not-involved"},
		{"no address", "0x7f3a...", "arc", sent, "unverified account-not-involved"},
		{"on the wrong chain", account, "arc", sentAway, "unverified no-receipt"},
		{"pruned on one node", account, "half-pruned", sent, "unverified no-receipt"},
		{"nodes disagree", account, "divided", sent, "unverified nodes-disagree"},
		{"a URL as its chain", account, away.URL, sentAway, "unverified no-chain-node"},
		{"no hash", account, "arc", "", "unverified no-transaction-hash"},
	}
	s := storetest.New(t)
	for _, c := range cases {
		check(t, trail.Append(t.Context(), s, trail.Thought{
			ID: c.name, Account: fmt.Sprint(c.account), TickedAt: time.Now(),
			Emit: fmt.Appendf(nil, `{"type":"signed_call","chain":%q,"tx_hash":%q}`, c.chain, c.tx),
		}))
	}
	event := `{"id":%d,"ts":"2026-05-26T04:00:00Z","user":"%s","event_type":"executor_substep","chain":"arc","payload":{"label":%q},"tx_hash":%q}`
	_, err = trail.Import(t.Context(), s, strings.NewReader(
		fmt.Sprintf(event, 1, account, "gateway_deposit", sent)+fmt.Sprintf(event, 2, account, "burn_intent_attested", sentAway)))
	check(t, err)
	journal, _ := anchored(t, home, s)
	for _, c := range cases {
		if _, err := trail.Confirm(t.Context(), journal, trail.Query{ID: c.name}, chains); result(err) != c.want {
			t.Errorf("%s: got %s (%v), want %s", c.name, result(err), err, c.want)
		}
	}
	report, err := trail.Confirm(t.Context(), journal, trail.Query{}, chains)
	if result(err) != "mismatch transaction-failed" || report.Verified != 8 || report.Mismatched != 2 || report.Unverified != 8 || report.Skipped != 1 {
		t.Errorf("the whole trail: %v, %+v", err, report)
	}

	// A node that is down is not waited for again on each record.
	pruned.Set(faultnode.On("eth_getTransactionReceipt", faultnode.Refuse(401, 0, "no key")))
	_, err = trail.Confirm(t.Context(), journal, trail.Query{}, trail.Chains{ByName: map[string]trail.Receipts{"arc": dial(pruned.URL)}})
	if calls := len(pruned.Calls("eth_getTransactionReceipt")); result(err) != "unverified node-refused" || calls > 2 {
		t.Errorf("%v, after %d calls", err, calls)
	}

	ctx, cancel := context.WithCancel(t.Context())
	pruned.Set(func(r faultnode.Request, next faultnode.Next) faultnode.Response {
		cancel()
		return faultnode.Hang()(r, next)
	})
	if _, err = trail.Confirm(ctx, journal, trail.Query{}, trail.Chains{ByName: map[string]trail.Receipts{"arc": dial(pruned.URL)}}); result(err) != "unverified cancelled" {
		t.Errorf("cancelled: %v", err)
	}
}
