package store

import (
	"context"
	"database/sql"
	"runtime"
	"sync"

	"github.com/anchorlog/anchorlog/chain"
)

// Past either of these, later writes wait for the next commit.
const (
	maxGroupBytes  = 16 << 20
	maxGroupRounds = 8 // or writers that fail and come straight back could put the commit off for ever
)

// A group is the writes that share a commit. A goroutine of its own runs the transaction and lends it to each
// member in turn, so that build runs on its caller's goroutine, and any member can leave without the others.
type group struct {
	ctx    context.Context // ends when every member has left
	cancel context.CancelFunc
	done   chan struct{}
	err    error // set before done is closed

	// Guarded by groups.mu.
	members int
	waiting []*member
	closed  bool
}

// A member is one write. If it has no turn channel, its build is ours, and the group's goroutine calls it.
type member struct {
	ctx   context.Context
	key   string
	build func(chain.Batch) error
	turn  chan *transaction
	back  chan struct{}

	records []chain.Record
	err     error
}

func (m *member) write(t *transaction) {
	if m.back != nil {
		defer close(m.back) // also if build panics
	}
	m.records, m.err = t.write(m.ctx, m.key, m.build)
}

func (m *member) serve(t *transaction) {
	if m.turn == nil {
		m.write(t)
		return
	}
	select {
	case m.turn <- t:
		<-m.back
	case <-m.ctx.Done():
	}
}

// groups is a store's line of commits, which run one at a time.
type groups struct {
	mu     sync.Mutex
	newest *group

	// Used by the running commit alone.
	known    *extent
	prepared *statements
}

func (s *Store) writeInGroup(m *member) ([]chain.Record, error) {
	if err := s.checkWrite(m.ctx, m.key); err != nil {
		return nil, err
	}
	g := s.join(m)
	leave := sync.OnceFunc(func() { s.leave(g) })
	defer leave()
	defer context.AfterFunc(m.ctx, leave)()

	for served := m.turn == nil; ; served = true {
		select {
		case t := <-m.turn:
			if m.write(t); m.err != nil {
				return nil, m.err
			}
		case <-m.ctx.Done():
			return nil, m.ctx.Err()
		case <-g.done:
			switch {
			case m.err != nil:
				return nil, m.err
			case served && g.err == nil:
				return m.records, nil
			}
			return nil, appendError(m.ctx, g.err)
		}
	}
}

func (s *Store) join(m *member) *group {
	s.groups.mu.Lock()
	defer s.groups.mu.Unlock()
	g := s.groups.newest
	if g == nil || g.closed {
		previous := g
		g = &group{done: make(chan struct{})}
		g.ctx, g.cancel = context.WithCancel(context.Background())
		s.groups.newest = g
		go s.run(g, previous)
	}
	g.members++
	g.waiting = append(g.waiting, m)
	return g
}

func (s *Store) leave(g *group) {
	s.groups.mu.Lock()
	defer s.groups.mu.Unlock()
	if g.members--; g.members == 0 {
		g.closed = true
		g.cancel()
	}
}

// next returns the members that wait for a turn. If there are none, or the group is full, no more may join.
func (s *Store) next(g *group, full bool) []*member {
	s.groups.mu.Lock()
	defer s.groups.mu.Unlock()
	waiting := g.waiting
	g.waiting = nil
	g.closed = g.closed || full || len(waiting) == 0
	return waiting
}

func (s *Store) run(g, previous *group) {
	if previous != nil {
		<-previous.done
	}
	g.err = s.commit(g)
	s.next(g, true)
	close(g.done)
}

func (s *Store) commit(g *group) error {
	ctx, dialect, known := g.ctx, s.journal.dialect, s.groups.known
	s.groups.known = nil
	if s.groups.prepared == nil {
		s.groups.prepared = newStatements()
	}
	s.groups.prepared.prepare(ctx, s.db)

	conn, err := dialect.connect(ctx, s.db)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := dialect.makeDurable(ctx, conn); err != nil {
		return err
	}
	var options sql.TxOptions
	if dialect == Postgres {
		options.Isolation = sql.LevelReadCommitted // to see the end as it is once the lock is ours
	}
	tx, err := conn.BeginTx(ctx, &options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after the commit, or when the database has rolled back

	t := &transaction{ctx: ctx, tx: tx, journal: s.journal, prepared: s.groups.prepared}
	if err := t.lock(known); err != nil {
		return err
	}
	for round := 1; ; round++ {
		runtime.Gosched() // writers whom the last commit released are about to join
		waiting := s.next(g, t.bytes > maxGroupBytes || round >= maxGroupRounds)
		if len(waiting) == 0 {
			break
		}
		for _, m := range waiting {
			m.serve(t)
		}
	}
	after, err := t.flush()
	if err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	s.groups.known = after
	return nil
}
