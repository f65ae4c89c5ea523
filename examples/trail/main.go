// Trail runs a small yield router on a chain in this process. It records and anchors each tick, replays them all, and
// catches an evaluator that was changed. It needs only Go.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/arc/arctest"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/proof"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	evm, err := arctest.Start(arctest.Config{})
	if err != nil {
		return err
	}
	defer evm.Close()
	dir, err := os.MkdirTemp("", "trail")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := sql.Open("sqlite", filepath.Join(dir, "journal.db"))
	if err != nil {
		return err
	}
	defer db.Close()
	stored, err := store.Open(ctx, db, store.SQLite, "")
	if err != nil {
		return err
	}

	fmt.Println("1. A yield router records each tick, and anchors its journal.")
	if err := work(ctx, &agent{evm: evm, journal: stored, router: router{minGainBPS: 50}}); err != nil {
		return err
	}
	shop, err := evm.NewShop()
	if err != nil {
		return err
	}
	reader := evm.Reader()
	if _, err := anchorer.New(reader, anchorer.NewWallet(reader, anchorer.Key(evm.Agent.Key)), shop, stored).Anchor(ctx); err != nil {
		return err
	}

	snapshot, err := stored.Snapshot(ctx)
	if err != nil {
		return err
	}
	journal, err := proof.NewVerifier(reader, shop).Open(ctx, snapshot)
	if err != nil {
		return err
	}
	return review(ctx, reader, journal)
}

func work(ctx context.Context, a *agent) error {
	a.state.Positions = []position{{Venue: "harbour", USDC: "25000.00"}}
	rates := func(harbour, meadow, summit int) yields {
		return yields{[]rate{{"harbour", harbour}, {"meadow", meadow}, {"summit", summit}}}
	}
	return errors.Join(
		a.setPolicy(ctx, policy{Venues: []string{"harbour", "meadow"}}),
		a.tick(ctx, rates(412, 440, 300)),
		a.tick(ctx, rates(412, 487, 300)),
		a.tick(ctx, rates(412, 487, 610)),
		a.setPolicy(ctx, policy{Venues: []string{"harbour", "meadow", "summit"}}),
		a.tick(ctx, rates(412, 487, 605)),
	)
}

func review(ctx context.Context, reader *arc.Reader, journal *proof.Journal) error {
	for entry, err := range trail.Entries(ctx, journal, trail.Query{}) {
		if err != nil {
			return err
		}
		record := entry.Record()
		fmt.Println("  ", strings.TrimSpace(fmt.Sprint(record.ID, " ", record.Category, " ", record.Rule)))
	}

	fmt.Println("2. A reviewer follows the policies, replays the ticks, and looks up the transactions.")
	evaluators := trail.Evaluators{"1.0.0": router{minGainBPS: 50}.evaluate}
	chains := trail.Chains{ByName: map[string]trail.Receipts{"arc": reader}}
	_, policyErr := trail.CheckPolicies(ctx, journal, "")
	replayed, replayErr := trail.Replay(ctx, journal, trail.Query{}, evaluators)
	confirmed, confirmErr := trail.Confirm(ctx, journal, trail.Query{}, chains)
	if err := proof.Worst(policyErr, replayErr, confirmErr); err != nil {
		return err
	}
	fmt.Printf("   verified: %d ticks and %d transactions\n", replayed.Verified, confirmed.Verified)

	fmt.Println("3. The operator hands over a more eager router as version 1.0.0.")
	evaluators["1.0.0"] = router{minGainBPS: 25}.evaluate
	_, err := trail.Replay(ctx, journal, trail.Query{}, evaluators)
	if !errors.Is(err, proof.Mismatch) {
		return errors.Join(errors.New("the change was not caught"), err)
	}
	fmt.Printf("   %s: %v\n", proof.VerdictOf(err), err)
	return nil
}
