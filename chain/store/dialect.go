package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
)

// A Dialect says which kind of database a [sql.DB] reaches.
type Dialect int

// The supported databases.
const (
	SQLite   Dialect = iota + 1 // 3.35 or later
	Postgres                    // 11 or later
)

// pick returns the first text on SQLite and the second on PostgreSQL.
func (d Dialect) pick(sqlite, postgres string) string {
	if d == SQLite {
		return sqlite
	}
	return postgres
}

// bind numbers the question marks of a statement where the database needs that.
func (d Dialect) bind(text string) string {
	if d == SQLite {
		return text
	}
	var bound strings.Builder
	n := 0
	for part := range strings.SplitSeq(text, "?") {
		if n > 0 {
			bound.WriteString("$" + strconv.Itoa(n))
		}
		bound.WriteString(part)
		n++
	}
	return bound.String()
}

// connect takes a connection that waits for locks. SQLite's default is to fail at once.
func (d Dialect) connect(ctx context.Context, db *sql.DB) (*sql.Conn, error) {
	conn, err := db.Conn(ctx)
	if err != nil || d != SQLite {
		return conn, err
	}
	var wait int64
	if err = conn.QueryRowContext(ctx, "PRAGMA busy_timeout").Scan(&wait); err == nil && wait == 0 {
		_, err = conn.ExecContext(ctx, "PRAGMA busy_timeout = 60000")
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// makeDurable has the connection's commits survive a power cut. SQLite allows that only between
// transactions; on PostgreSQL it is part of taking the lock.
func (d Dialect) makeDurable(ctx context.Context, conn *sql.Conn) error {
	if d != SQLite {
		return nil
	}
	// EXTRA is FULL, and with a rollback journal also syncs its deletion, which is the commit.
	pragmas := "PRAGMA synchronous = EXTRA"
	if runtime.GOOS == "darwin" {
		pragmas += "; PRAGMA fullfsync = ON" // there fsync leaves data in the drive's cache
	}
	_, err := conn.ExecContext(ctx, pragmas)
	return err
}

// checkAtomic refuses SQLite's journal modes in which a crash or a rollback can corrupt the database,
// and the temporary database that an empty path gives.
func (d Dialect) checkAtomic(ctx context.Context, conn *sql.Conn) error {
	if d != SQLite {
		return nil
	}
	var mode, file string
	const text = "SELECT journal_mode, file FROM pragma_journal_mode, pragma_database_list WHERE name = 'main'"
	if err := conn.QueryRowContext(ctx, text).Scan(&mode, &file); err != nil {
		return err
	}
	if file == "" && mode != "memory" {
		return fmt.Errorf("%w: its path is empty, so SQLite would delete it on closing", ErrUnsupported)
	}
	if mode == "off" || mode == "memory" && file != "" {
		return fmt.Errorf("%w: with journal_mode = %s a commit is not atomic", ErrUnsupported, mode)
	}
	return nil
}

// A querier runs a statement and calls scan on each row, until scan fails or returns errEnough.
type querier func(ctx context.Context, text string, args []any, scan func(*sql.Rows) error) error

var errEnough = errors.New("enough rows")

// session is a *sql.DB or a *sql.Conn.
type session interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (d Dialect) on(s session) querier {
	return func(ctx context.Context, text string, args []any, scan func(*sql.Rows) error) error {
		rows, err := s.QueryContext(ctx, d.bind(text), args...)
		if err != nil {
			return err
		}
		return scanRows(rows, scan)
	}
}

func scanRows(rows *sql.Rows, scan func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// into scans a row into the targets, which stay as they were if there is none.
func into(targets ...any) func(*sql.Rows) error {
	return func(rows *sql.Rows) error { return rows.Scan(targets...) }
}

// isText reports whether PostgreSQL can hold s in a text column.
func isText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsRune(s, 0)
}

// checkLabel holds both databases to PostgreSQL's limits, so that a journal can move between them.
func checkLabel(what, label string) error {
	if len(label) > maxLabelSize {
		return &chain.FormatError{Cause: jsonfile.TooLarge,
			Err: fmt.Errorf("the %s is %d bytes long, and the limit is %d", what, len(label), maxLabelSize)}
	}
	if !isText(label) {
		return &chain.FormatError{Cause: jsonfile.WrongType,
			Err: fmt.Errorf("the %s holds a NUL character or invalid UTF-8", what)}
	}
	return nil
}
