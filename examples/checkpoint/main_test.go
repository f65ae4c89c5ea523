package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMain(m *testing.M) {
	if isAgent() {
		main()
		return
	}
	os.Exit(m.Run())
}

const want = `The agent starts.
  checkpoint 1, pay-INV-1: receipt 1
  checkpoint 2, pay-INV-2: receipt 2
  the bank pays INV-3, and the call hangs
The agent is killed.
Two guardians pause the workflow, and approve a recovery to checkpoint 2 with a new executor.
At once: the ledger refused (WrongStage): the proposal is not at the stage for that: it is timelocked
An hour later the recovery is executed, and the new agent starts.
  resumes from checkpoint 2
  pay-INV-3 is in doubt; the bank has it: true
  checkpoint 4, pay-INV-2: receipt 2
  checkpoint 5, pay-INV-3: found at the bank
  checkpoint 6, pay-INV-4: receipt 4
The bank has made these payments: [INV-1 INV-2 INV-3 INV-4]
Verified checkpoint 1: parent 0, declares [{pay-INV-1 pay}], abandoned false
Verified checkpoint 2: parent 1, declares [{pay-INV-2 pay}], abandoned false
Verified checkpoint 3: parent 2, declares [{pay-INV-3 pay}], abandoned true
Verified checkpoint 4: parent 2, declares [{pay-INV-2 pay}], abandoned false
Verified checkpoint 5: parent 4, declares [{pay-INV-3 pay}], abandoned false
Verified checkpoint 6: parent 5, declares [{pay-INV-4 pay}], abandoned false
Verified checkpoint 7: parent 6, declares [], abandoned false
`

func TestTheAgentResumesAndPaysNothingTwice(t *testing.T) {
	var out strings.Builder
	if err := story(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}
