package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	schemaVersion = 1
	embcoVersion  = 1 // the newest user_version of embco's database that is known
)

// journal says where one journal's rows are.
type journal struct {
	dialect Dialect
	id      int64 // in anchorlog_journals; 0 if only embco's table exists
	embco   bool  // the rows are in embco's table, where its agent may append without indexing
}

func (j journal) registered() bool { return j.id != 0 }

// rows is the FROM and the start of the WHERE of a query for the journal's entries.
func (j journal) rows() string {
	if j.embco {
		return "entries WHERE 1"
	}
	return fmt.Sprintf("anchorlog_entries WHERE journal = %d", j.id)
}

func findJournal(ctx context.Context, conn *sql.Conn, d Dialect, name string) (journal, error) {
	query := d.on(conn)
	j := journal{dialect: d, embco: d == SQLite && name == ""}
	ours, err := hasSchema(ctx, query, d)
	if err != nil {
		return j, err
	}
	adopted := true
	if ours {
		var version int64
		if err := query(ctx, "SELECT version FROM anchorlog_schema", nil, into(&version)); err != nil {
			return j, err
		}
		if err := checkVersion(version); err != nil {
			return j, err
		}
		const find = "SELECT id, adopted FROM anchorlog_journals WHERE name = ?"
		if err := query(ctx, find, []any{name}, into(&j.id, &adopted)); err != nil {
			return j, err
		}
	}
	switch {
	case j.embco && adopted:
		return j, checkEmbcoTable(ctx, query)
	case !j.registered():
		return j, notFound(name)
	}
	return j, nil
}

func notFound(name string) error {
	if name == "" {
		return fmt.Errorf("%w: the database has no default journal", ErrNotFound)
	}
	return fmt.Errorf("%w: the database has none named %q", ErrNotFound, name)
}

func hasSchema(ctx context.Context, query querier, d Dialect) (bool, error) {
	var count int
	err := query(ctx, d.pick(
		"SELECT count(*) FROM sqlite_master WHERE name = 'anchorlog_schema'",
		"SELECT count(*) FROM pg_tables WHERE tablename = 'anchorlog_schema' AND schemaname = ANY (current_schemas(false))",
	), nil, into(&count))
	return count > 0, err
}

func checkVersion(version int64) error {
	if version != schemaVersion {
		return fmt.Errorf("%w: its schema is version %d, and this release knows version %d",
			ErrUnsupported, version, schemaVersion)
	}
	return nil
}

// checkEmbcoTable vets a table named entries that this package did not make.
func checkEmbcoTable(ctx context.Context, query querier) error {
	var columns []string
	err := query(ctx, "SELECT name FROM pragma_table_info('entries')", nil, func(rows *sql.Rows) error {
		columns = append(columns, "")
		return rows.Scan(&columns[len(columns)-1])
	})
	if err != nil {
		return err
	}
	if len(columns) == 0 {
		return notFound("")
	}
	if !slices.Equal(columns, strings.Split(entryColumns, ", ")) {
		return fmt.Errorf("%w: its table \"entries\" is not a journal; give the journal a name", ErrUnsupported)
	}
	var version int64
	if err := query(ctx, "PRAGMA user_version", nil, into(&version)); err != nil {
		return err
	}
	if version > embcoVersion {
		return fmt.Errorf("%w: it is version %d of embco's format, and this release knows version %d",
			ErrUnsupported, version, embcoVersion)
	}
	return nil
}

// createJournal makes whatever the journal lacks, in one transaction that excludes other creators.
func createJournal(ctx context.Context, conn *sql.Conn, d Dialect, name string) (j journal, err error) {
	if err := prepareDatabase(ctx, conn, d); err != nil {
		return j, err
	}
	defer func() {
		if err != nil {
			_, _ = conn.ExecContext(context.WithoutCancel(ctx), "ROLLBACK") // fails if the database has done so
		}
	}()
	exec := func(text string, args ...any) {
		if err == nil {
			_, err = conn.ExecContext(ctx, d.bind(text), args...)
		}
	}
	// The number of the advisory lock is "anchorlo" in ASCII.
	exec(d.pick("BEGIN IMMEDIATE", "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(7020658169314634863)"))
	if err != nil {
		return j, err
	}
	ours, err := hasSchema(ctx, d.on(conn), d)
	if !ours {
		exec(commonSchema(d))
	}
	if err != nil {
		return j, err
	}

	j, err = findJournal(ctx, conn, d, name)
	adopted := err == nil
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	if !j.registered() {
		if j.embco {
			exec(embcoSchema())
		}
		exec("INSERT INTO anchorlog_journals (id, name, adopted) SELECT coalesce(max(id), 0) + 1, ?, ? FROM anchorlog_journals",
			name, adopted)
	}
	exec("COMMIT")
	if err != nil {
		return j, err
	}
	return findJournal(ctx, conn, d, name)
}

// prepareDatabase refuses an encoding that would change the hashed text. It puts an SQLite database that is
// still empty in WAL mode, where readers do not block the writer; one that is in use keeps its mode.
func prepareDatabase(ctx context.Context, conn *sql.Conn, d Dialect) error {
	var encoding string
	if err := conn.QueryRowContext(ctx, d.pick("PRAGMA encoding", "SHOW server_encoding")).Scan(&encoding); err != nil {
		return err
	}
	if !slices.Contains([]string{"UTF-8", "UTF8", "SQL_ASCII"}, encoding) {
		return fmt.Errorf("%w: its encoding is %s, and a journal needs UTF-8", ErrUnsupported, encoding)
	}
	if d != SQLite {
		return nil
	}
	var objects int
	if err := conn.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_master").Scan(&objects); err != nil {
		return err
	}
	if objects == 0 {
		// The switch upgrades a read lock, so it does not wait when two processes try at once.
		_, err := backoff.Retry(ctx, func() (sql.Result, error) {
			return conn.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		}, backoff.WithBackOff(&backoff.ExponentialBackOff{
			InitialInterval: 5 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: time.Second,
		}), backoff.WithMaxTries(9))
		if err != nil {
			return err
		}
	}
	return d.makeDurable(ctx, conn)
}
