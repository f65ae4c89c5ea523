package main

import (
	"github.com/spf13/cobra"

	"github.com/anchorlog/anchorlog/chain"
)

// openFileOrStore opens the journal of a command that takes a FILE or --db. Only a file names its shop.
func openFileOrStore(cmd *cobra.Command, db *dbFlags, args []string) (j chain.Journal, named chain.Address, closeIt func(), err error) {
	if db.given() == (len(args) == 1) {
		return nil, named, nil, usageError("name one journal: a FILE, or a database with --db")
	}
	if !db.given() {
		file, in, err := openJournal(cmd, args[0])
		if err != nil {
			return nil, named, nil, err
		}
		return file, file.Shop(), func() { in.Close() }, nil
	}
	s, closeDB, err := db.open(cmd.Context())
	if err != nil {
		return nil, named, nil, err
	}
	if j, err = s.Snapshot(cmd.Context()); err != nil {
		closeDB()
	}
	return j, named, closeDB, storeError(err)
}
