package store

import (
	"fmt"
	"strings"
)

const entryColumns = "id, kind, run, invoice, at, body, entry_hash"

// commonSchema is version 1 of the stored format, which docs/store.md describes.
// Tiles, gaps and sessions are derived from the entries.
func commonSchema(d Dialect) string {
	text := fmt.Sprintf(`
CREATE TABLE anchorlog_schema (version BIGINT NOT NULL);
INSERT INTO anchorlog_schema VALUES (%[1]d);
CREATE TABLE anchorlog_journals (id BIGINT PRIMARY KEY, name %[2]s NOT NULL UNIQUE, adopted BOOLEAN NOT NULL);
CREATE TABLE anchorlog_entries (
  journal BIGINT NOT NULL, id BIGINT NOT NULL, kind %[2]s NOT NULL, run BIGINT, invoice %[2]s,
  at TEXT NOT NULL, body TEXT NOT NULL, entry_hash TEXT NOT NULL, PRIMARY KEY (journal, id));
CREATE INDEX anchorlog_entries_kind ON anchorlog_entries (journal, kind, id);
CREATE INDEX anchorlog_entries_run ON anchorlog_entries (journal, run, id) WHERE run IS NOT NULL;
CREATE INDEX anchorlog_entries_invoice ON anchorlog_entries (journal, invoice, id) WHERE invoice IS NOT NULL;
CREATE TABLE anchorlog_keys (
  journal BIGINT NOT NULL, name %[2]s NOT NULL, first_number BIGINT NOT NULL, size BIGINT NOT NULL,
  PRIMARY KEY (journal, name))%[4]s;
CREATE TABLE anchorlog_tiles (
  journal BIGINT NOT NULL, tier BIGINT NOT NULL, place BIGINT NOT NULL, root %[3]s NOT NULL, hashes %[3]s NOT NULL,
  PRIMARY KEY (journal, tier, place));
CREATE TABLE anchorlog_gaps (
  journal BIGINT NOT NULL, number BIGINT NOT NULL, id BIGINT NOT NULL, PRIMARY KEY (journal, number))%[4]s;
CREATE TABLE anchorlog_sessions (
  journal BIGINT NOT NULL, digest BIGINT NOT NULL, id BIGINT NOT NULL, PRIMARY KEY (journal, digest, id))%[4]s;
`, schemaVersion, d.pick("TEXT", `TEXT COLLATE "C"`), d.pick("BLOB", "BYTEA"), d.pick(" WITHOUT ROWID", ""))

	text += d.pick(refuseReplace("anchorlog_entries", "journal = NEW.journal AND id = NEW.id"), `
CREATE OR REPLACE FUNCTION anchorlog_refuse() RETURNS trigger LANGUAGE plpgsql
  AS $$ BEGIN RAISE EXCEPTION 'the journal is append-only'; END $$;
`)
	for table := range strings.FieldsSeq("entries keys tiles gaps sessions") {
		text += refuseChanges(d, "anchorlog_"+table)
	}
	return text
}

// embcoSchema makes embco's table, or adds our indexes and triggers to one that its agent made. It leaves
// user_version alone: that belongs to whoever owns the database, and embco's agent accepts 0.
func embcoSchema() string {
	return `
CREATE TABLE IF NOT EXISTS entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, run INTEGER, invoice TEXT,
  at TEXT NOT NULL, body TEXT NOT NULL, entry_hash TEXT NOT NULL);
CREATE INDEX anchorlog_default_kind ON entries (kind);
CREATE INDEX anchorlog_default_run ON entries (run) WHERE run IS NOT NULL;
CREATE INDEX anchorlog_default_invoice ON entries (invoice) WHERE invoice IS NOT NULL;
` + refuseChanges(SQLite, "entries") + refuseReplace("entries", "id = NEW.id")
}

func refuseChanges(d Dialect, table string) string {
	return fmt.Sprintf(d.pick(`
CREATE TRIGGER anchorlog_no_update_%[1]s BEFORE UPDATE ON %[1]s BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER anchorlog_no_delete_%[1]s BEFORE DELETE ON %[1]s BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
`, `
CREATE TRIGGER anchorlog_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %[1]s
  FOR EACH STATEMENT EXECUTE FUNCTION anchorlog_refuse();
`), table)
}

// refuseReplace closes a hole in SQLite: INSERT OR REPLACE deletes a row without firing delete triggers.
func refuseReplace(table, sameRow string) string {
	return fmt.Sprintf(`
CREATE TRIGGER anchorlog_no_replace_%[1]s BEFORE INSERT ON %[1]s WHEN EXISTS (SELECT 1 FROM %[1]s WHERE %[2]s)
  BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
`, table, sameRow)
}
