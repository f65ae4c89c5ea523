package store_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	osexec "os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/storetest"
	"github.com/anchorlog/anchorlog/internal/testenv"
)

// The kernel refuses the writer's writes past a size, at whatever point of a commit that falls.
func TestFileThatCannotGrow(t *testing.T) {
	shell := testenv.Program(t, "sh")
	for _, mode := range []string{"wal", "rollback"} {
		t.Run(mode, func(t *testing.T) {
			d := storetest.SQLite(t)
			if mode == "rollback" {
				newAgent(t, d)
			}
			var acknowledged []string
			for blocks := 400; blocks < 700; blocks += 53 {
				cmd := osexec.Command(shell, "-c", fmt.Sprintf(`ulimit -f %d && exec "$0"`, blocks), must(os.Executable()))
				cmd.Env = append(os.Environ(), writerEnv+"="+d.Source)
				var stderr bytes.Buffer
				cmd.Stderr = &stderr
				out, err := cmd.Output()
				if !strings.HasPrefix(stderr.String(), "append to the journal: ") || !strings.Contains(stderr.String(), "disk") {
					t.Fatalf("%v: %s", err, &stderr)
				}
				acknowledged = append(acknowledged, lines(out)[1:]...)
			}
			checkSurvivors(t, d, acknowledged)
		})
	}
}

// The database reports a full disk in the middle of a batch, and later has room again.
func TestFullDisk(t *testing.T) {
	everywhere(t, func(t *testing.T, p place) {
		db := p.Connect(t)
		db.SetMaxOpenConns(1)
		s := must(store.Open(t.Context(), db, p.Dialect, p.name))
		want := must(s.Append(t.Context(), drafts(1, 40)...))
		fill, free := "PRAGMA max_page_count = 60", "PRAGMA max_page_count = 1000000"
		if p.Dialect == store.Postgres {
			fill, free = `CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
				CREATE TRIGGER fill AFTER INSERT ON anchorlog_entries FOR EACH ROW WHEN (NEW.id = 900) EXECUTE FUNCTION fill()`,
				"DROP TRIGGER fill ON anchorlog_entries"
		}
		exec(t, db, fill)
		big := adding(drafts(2, 2000)...)
		if _, err := s.Write(t.Context(), "key", big); err == nil || !strings.Contains(err.Error(), "full") {
			t.Fatal(err)
		}
		tx := must(db.Begin())
		if _, err := s.In(tx).Write(t.Context(), "key", big); err == nil || tx.Commit() == nil {
			t.Fatalf("half a batch could be committed: %v", err)
		}
		equal(t, "records", intact(t, s), want)
		exec(t, db, free)
		must(s.Write(t.Context(), "key", big))
		equal(t, "size", len(intact(t, s)), 2040)
	})
}

// A proxy in front of the test's PostgreSQL cuts the connection at each of a write's answers in turn,
// the commit's among them.
func TestDroppedConnection(t *testing.T) {
	direct := storetest.Postgres(t)
	observer := direct.Open(t, "")
	address := must(url.Parse(direct.Source))
	var answersLeft atomic.Int64
	address.Host = cuttingProxy(t, address.Host, &answersLeft)
	s := storetest.Database{Dialect: store.Postgres, Source: address.String()}.Open(t, "")

	var want []chain.Record
	lostCommits := 0
	for round := range int64(36) {
		want = append(want, must(s.Append(t.Context(), note(round)))...)
		key, build := fmt.Sprint(round), adding(drafts(1, batchSize)...)
		answersLeft.Store(round/3 + 1)
		records, err := s.Write(t.Context(), key, build)
		answersLeft.Store(0)
		if err != nil {
			if must(observer.Head(t.Context())).Size > uint64(len(want)) {
				lostCommits++
			}
			records = must(s.Write(t.Context(), key, build))
		}
		want = append(want, records...)
	}
	equal(t, "records", intact(t, observer), want)
	if lostCommits == 0 {
		t.Fatal("no cut fell between a commit and its answer")
	}
}

func cuttingProxy(t *testing.T, server string, answersLeft *atomic.Int64) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	var running sync.WaitGroup
	t.Cleanup(func() { listener.Close(); running.Wait() })
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream := must(net.Dial("tcp", server))
			running.Go(func() {
				defer upstream.Close()
				_, _ = io.Copy(upstream, client)
			})
			running.Go(func() {
				defer client.Close()
				for answer := make([]byte, 1<<16); ; {
					n, err := upstream.Read(answer)
					if err != nil || answersLeft.Add(-1) == 0 {
						return
					}
					_, _ = client.Write(answer[:n])
				}
			})
		}
	})
	return listener.Addr().String()
}
