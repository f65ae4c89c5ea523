package main

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/spf13/cobra"
	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/proof"
)

// dbFlags name a journal in a database.
type dbFlags struct{ source, name string }

func (f *dbFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.source, "db", "", "the database: an SQLite `PATH`, or a postgres:// URL")
	cmd.Flags().StringVar(&f.name, "journal-name", "", "the journal's `NAME`, in a database that holds several")
}

func (f *dbFlags) given() bool { return f.source != "" }

// open opens a journal that exists, for reading. It creates nothing.
func (f *dbFlags) open(ctx context.Context) (s *store.Store, closeDB func(), err error) {
	return f.connect(ctx, store.OpenReadOnly, false)
}

// create opens a journal for writing, and makes the file and the journal if need be.
func (f *dbFlags) create(ctx context.Context) (s *store.Store, closeDB func(), err error) {
	return f.connect(ctx, store.Open, true)
}

type storeOpener func(context.Context, *sql.DB, store.Dialect, string) (*store.Store, error)

func (f *dbFlags) connect(ctx context.Context, open storeOpener, write bool) (*store.Store, func(), error) {
	var db *sql.DB
	var err error
	dialect := store.SQLite
	switch {
	case !f.given():
		err = usageError("name the database with --db")
	case strings.HasPrefix(f.source, "postgres://"), strings.HasPrefix(f.source, "postgresql://"):
		dialect = store.Postgres
		db, err = openPostgres(f.source)
	case f.source == "-" || connectionString.MatchString(f.source):
		// Taken as a path, it would start a new journal in a file named after a password.
		err = usageError("--db takes the path of an SQLite file, or a URL that starts with postgres://")
	default:
		db, err = openSQLite(f.source, write)
	}
	if err != nil {
		return nil, nil, err
	}
	s, err := open(ctx, db, dialect, f.name)
	if err != nil {
		db.Close()
		return nil, nil, storeError(err)
	}
	return s, func() { db.Close() }, nil
}

var connectionString = regexp.MustCompile(`(?i)://|^(postgres|postgresql|file|sqlite3?):|(^|[ ;])(host|dbname|user|password) *=`)

func openPostgres(source string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(source)
	// An unescaped / ? # or @ in a password would put the rest of it where errors quote it.
	if err != nil || regexp.MustCompile(`://[^/?#@]*[/?#@].*@`).MatchString(source) {
		return nil, usageError("--db is not a valid PostgreSQL URL; escape special characters in it as %%XX, " +
			"or give the password in PGPASSWORD")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 30 * time.Second
	}
	return stdlib.OpenDB(*config), nil
}

func openSQLite(path string, write bool) (*sql.DB, error) {
	// Not mode=ro, which cannot roll back what a killed writer left, nor remove its own -wal and -shm files.
	query, mustExist := "mode=rw&_query_only=1", path
	if write {
		query, mustExist = "mode=rwc", filepath.Dir(path)
	}
	if _, err := os.Stat(mustExist); err != nil {
		return nil, proof.Malformed.Errorf("cannot-open", "%s", hideSecrets(err.Error()))
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// As a URI, so that a ? or a # in the path stays part of it.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: query + "&_error_rc=1"}
	return sql.Open("sqlite", uri.String())
}

// storeError gives a verdict to an error that came from a store.
func storeError(err error) error {
	var code int
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		code = fault.Code() & 0xff
	}
	switch {
	case err == nil, errors.Is(err, context.Canceled), errors.As(err, new(*proof.Error)),
		errors.As(err, new(*chain.FormatError)), errors.As(err, new(*chain.LinkError)):
		return err
	case errors.Is(err, store.ErrNotFound):
		return proof.Malformed.Errorf("no-journal", "%w", err)
	case errors.Is(err, store.ErrUnsupported), code == sqlitecodes.SQLITE_NOTADB:
		return proof.Malformed.Errorf("unsupported-database", "%w", err)
	case code == sqlitecodes.SQLITE_CANTOPEN:
		return proof.Malformed.Errorf("cannot-open", "%w", err)
	case errors.Is(err, store.ErrDamaged):
		return proof.Mismatch.Errorf("damaged-store", "%w", err)
	}
	return proof.Unverified.Errorf("database-error", "%w", err)
}
