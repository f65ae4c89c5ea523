package member_test

import (
	"fmt"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/internal/member"
)

// Otherwise checking them all would take time that grows with the square of the journal.
func TestDecisionsThatShareManyEntriesStaySmall(t *testing.T) {
	x := member.Index{VerdictsOnly: true}
	var number uint64
	add := func(kind, invoice, body string) {
		number++
		x.Add(member.Read(chain.Record{Number: number, Entry: chain.Entry{Kind: kind, Invoice: &invoice, Body: body}}))
	}
	for i := range 500 {
		add("SESSION", "", `{"id":"always the same"}`)
		add("AGENT", fmt.Sprint(i), `{"session":"always the same"}`)

		add("ANSWER", "one subject", `{}`)
		add("AGENT", "one subject", fmt.Sprintf(`{"session":"%d"}`, i))
		if i%2 == 0 {
			add("MANIFEST", "one subject", fmt.Sprintf(`{"session":"%d","entries":[]}`, i))
		}
	}
	if len(x.IDs()) != 1000 {
		t.Fatalf("%d decisions", len(x.IDs()))
	}
	for _, id := range x.IDs() {
		if n := len(x.Members(id)); n > 3 {
			t.Fatalf("%v has %d members", id, n)
		}
	}
}
