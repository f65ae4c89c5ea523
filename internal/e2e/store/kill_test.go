package store_test

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	osexec "os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
)

const (
	writerEnv = "ANCHORLOG_TEST_WRITER" // the database that this process should write to until it dies
	batchSize = 3
)

// runWriter prints the last record of each batch once the batch is acknowledged.
func runWriter() {
	d := storetest.Database{Dialect: store.SQLite, Source: os.Getenv(writerEnv)}
	if strings.HasPrefix(d.Source, "postgres") {
		d.Dialect = store.Postgres
	}
	db := must(sql.Open(d.Driver(), d.Source))
	fmt.Println("ready")
	s := must(store.Open(context.Background(), db, d.Dialect, ""))
	failure := make(chan error)
	for range 3 {
		go func() {
			for {
				records, err := s.Append(context.Background(), numberedBatch()...)
				if err != nil {
					failure <- err
					return
				}
				fmt.Println(records[batchSize-1].Number, records[batchSize-1].Hash)
			}
		}()
	}
	fmt.Fprintln(os.Stderr, <-failure)
	os.Exit(1)
}

func numberedBatch() []chain.Draft {
	batch := drafts(rand.Uint64(), batchSize)
	for i := range batch {
		batch[i].Run = new(int64(i))
	}
	return batch
}

// checkSurvivors requires whole batches only, and every acknowledged one.
func checkSurvivors(t *testing.T, d storetest.Database, acknowledged []string) {
	t.Helper()
	s := d.Open(t, "")
	must(s.Append(t.Context(), numberedBatch()...))
	all, stored := intact(t, s), map[string]bool{}
	for i, r := range all {
		if *r.Run != int64(i%batchSize) {
			t.Fatalf("entry %d follows half a batch", r.Number)
		}
		stored[fmt.Sprint(r.Number, r.Hash)] = true
	}
	for _, line := range acknowledged {
		if !stored[line] {
			t.Fatalf("entry %s was acknowledged and is gone", line)
		}
	}
	if len(acknowledged) == 0 {
		t.Fatal("nothing was acknowledged")
	}
	checkLookups(t, must(s.Snapshot(t.Context())), all)
	t.Logf("%d batches acknowledged, %d stored", len(acknowledged), len(all)/batchSize-1)
}

func lines(text []byte) []string {
	all := strings.Split(string(text), "\n")
	return all[:len(all)-1]
}

func TestKillsLoseNothing(t *testing.T) {
	kill := func(t *testing.T, d storetest.Database, times int) {
		var mu sync.Mutex
		var acknowledged []string
		var killers sync.WaitGroup
		for range 2 {
			killers.Go(func() {
				for range times / 2 {
					seen := killWriter(t, d)
					mu.Lock()
					acknowledged = append(acknowledged, seen...)
					mu.Unlock()
				}
			})
		}
		killers.Wait()
		checkSurvivors(t, d, acknowledged)
	}
	t.Run("sqlite", func(t *testing.T) { kill(t, storetest.SQLite(t), 200) })
	t.Run("sqlite-rollback-journal", func(t *testing.T) {
		d := storetest.SQLite(t)
		newAgent(t, d)
		kill(t, d, 50)
	})
	t.Run("postgres", func(t *testing.T) { kill(t, storetest.Postgres(t), 200) })
}

// killWriter kills a writer soon after its start or, half of the time, after its first acknowledgement.
func killWriter(t *testing.T, d storetest.Database) []string {
	cmd := osexec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), writerEnv+"="+d.Source)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out := bufio.NewReader(must(cmd.StdoutPipe()))
	must(0, cmd.Start())
	_, _ = out.ReadString('\n') // a writer that dies by itself is reported below
	if rand.IntN(2) == 0 {
		_, _ = out.Peek(1)
	}
	time.Sleep(rand.N(10 * time.Millisecond))
	_ = cmd.Process.Kill()
	text := must(io.ReadAll(out))
	if err := cmd.Wait(); stderr.Len() > 0 {
		t.Errorf("the writer failed: %v\n%s", err, &stderr)
	}
	return lines(text)
}
