// Package storetest gives tests a real store on SQLite or PostgreSQL.
package storetest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver
	_ "modernc.org/sqlite"             // the "sqlite" driver

	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/internal/testenv"
)

// PostgresEnv names the variable that holds the URL of a PostgreSQL database for tests.
const PostgresEnv = "ANCHORLOG_TEST_POSTGRES"

// A Database is a place for journals that lasts as long as a test.
type Database struct {
	Dialect store.Dialect
	Source  string // a file's path or a URL
}

// SQLite returns a database whose file does not exist yet.
func SQLite(t testing.TB) Database {
	return Database{store.SQLite, filepath.Join(t.TempDir(), "journal.db")}
}

// Postgres returns an empty schema on the server that PostgresEnv names, or skips the test.
func Postgres(t testing.TB) Database {
	t.Helper()
	source := os.Getenv(PostgresEnv)
	testenv.Need(t, source != "", "needs the URL of a PostgreSQL database in "+PostgresEnv)
	address, err := url.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	admin := Database{store.Postgres, source}.Connect(t)
	schema := "test_" + strings.ToLower(rand.Text())
	if _, err := admin.Exec("CREATE SCHEMA " + schema); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := admin.Exec("DROP SCHEMA " + schema + " CASCADE"); err != nil {
			t.Error(err)
		}
	})
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return Database{store.Postgres, address.String()}
}

// Driver returns the name of the database's driver.
func (d Database) Driver() string {
	if d.Dialect == store.Postgres {
		return "pgx"
	}
	return "sqlite"
}

// Connect returns a new pool of connections, as another process would have.
func (d Database) Connect(t testing.TB) *sql.DB {
	t.Helper()
	db, err := sql.Open(d.Driver(), d.Source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// Open opens the named journal on a new pool.
func (d Database) Open(t testing.TB, name string) *store.Store {
	t.Helper()
	s, err := store.Open(context.Background(), d.Connect(t), d.Dialect, name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// New returns an empty journal on SQLite.
func New(t testing.TB) *store.Store {
	t.Helper()
	return SQLite(t).Open(t, "")
}
