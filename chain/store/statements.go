package store

import (
	"context"
	"database/sql"
	"runtime"
)

const maxPrepared = 128

// statements keeps compiled the statements that commits repeat. SQLite's drivers compile a statement on
// each use, which costs more than running it; PostgreSQL's keep their own cache. One commit at a time uses it.
type statements struct {
	ready  map[string]*sql.Stmt
	wanted map[string]int // how often a statement ran unprepared
}

func newStatements() *statements {
	s := &statements{ready: map[string]*sql.Stmt{}, wanted: map[string]int{}}
	runtime.AddCleanup(s, func(ready map[string]*sql.Stmt) {
		for _, statement := range ready {
			statement.Close()
		}
	}, s.ready)
	return s
}

// prepare compiles what earlier commits wanted. It needs a connection of its own, so it runs between them.
func (s *statements) prepare(ctx context.Context, db *sql.DB) {
	for text, uses := range s.wanted {
		if uses < 2 || len(s.ready) == maxPrepared {
			continue
		}
		delete(s.wanted, text)
		// After a failure the statement runs unprepared, and reports the cause if it lasts.
		if statement, err := db.PrepareContext(ctx, text); err == nil {
			s.ready[text] = statement
		}
	}
}

// statement returns the text compiled for this transaction, or nil if it should just be run.
func (t *transaction) statement(text string) *sql.Stmt {
	if t.journal.dialect != SQLite {
		return nil
	}
	statement, seen := t.bound[text]
	switch {
	case statement != nil:
	case t.prepared != nil && t.prepared.ready[text] != nil:
		statement = t.tx.StmtContext(t.ctx, t.prepared.ready[text])
	case seen:
		statement, _ = t.tx.PrepareContext(t.ctx, text) // running it reports the error
	case t.prepared != nil && len(t.prepared.ready) < maxPrepared:
		t.prepared.wanted[text]++
	}
	if t.bound == nil {
		t.bound = map[string]*sql.Stmt{}
	}
	t.bound[text] = statement
	return statement
}
