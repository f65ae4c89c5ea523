package main

import (
	"context"
	"database/sql"
	"regexp"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision/record"
)

func init() {
	scriptCommands["decide"] = decideCommand
	scriptCommands["capture"] = captureCommand
}

// decide DATABASE SUBJECT ACTION REASON records a session of an agent that has no rules and no payments.
// The reason may hold Go's escapes.
func decideCommand(ts *testscript.TestScript, _ bool, args []string) {
	ctx := context.Background()
	db, err := sql.Open("sqlite", ts.MkAbs(args[0]))
	ts.Check(err)
	defer db.Close()
	s, err := store.Open(ctx, db, store.SQLite, "")
	ts.Check(err)
	reason, err := strconv.Unquote(`"` + args[3] + `"`)
	ts.Check(err)
	lookUp := record.Tool("look_up", func(context.Context, string) (string, error) { return reason, nil })
	_, err = record.New(s, record.Options{}).Run(ctx, "a ticket came in", func(ctx context.Context, session *record.Session) error {
		if _, err := lookUp(ctx, args[1]); err != nil {
			return err
		}
		_, err := session.Choose(record.Choice{Subject: args[1], Action: args[2], Reason: reason})
		return err
	})
	ts.Check(err)
}

// capture VARIABLE FILE PATTERN sets the variable to the first group of the pattern's first match.
func captureCommand(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[2]).FindStringSubmatch(ts.ReadFile(args[1]))
	if match == nil {
		ts.Fatalf("no match for %s in %s", args[2], args[1])
	}
	ts.Setenv(args[0], match[1])
}
