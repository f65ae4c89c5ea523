package trail_test

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/decision/trail"
	"github.com/anchorlog/anchorlog/internal/trailsample"
	"github.com/anchorlog/anchorlog/proof"
)

func TestQueries(t *testing.T) {
	m := holding(t, append(ticks(3), chatPlan(3, "approved"), chatPlan(4, "rejected"), update(5, "0x1", "0x2"))...)
	m.Add(chain.Draft{Kind: "RUN", Body: map[string]int{"new": 1}})
	_, err := trail.Import(t.Context(), m, bytes.NewReader(events(t)))
	wantResult(t, err, "verified")
	m.anchored(t)
	wantResult(t, trail.Append(t.Context(), m, trailsample.Thought(7)), "verified") // never anchored, so never listed
	journal, err := m.Verifier().Open(t.Context(), m)
	wantResult(t, err, "verified")

	only := func(categories ...trail.Category) trail.Query { return trail.Query{Categories: categories} }
	for _, c := range []struct {
		query trail.Query
		want  string
	}{
		{trail.Query{Account: strings.ToUpper(trailsample.Account)}, "0 1 2 chat_3 chat_4 update_5"},
		{trail.Query{ID: "13"}, "13"},
		{only(trail.Executed), "1 13"},
		{only(trail.NoOp), "0 7"},
		{only(trail.Rejected), "2 19"},
		{only(trail.ChatPlan, trail.PolicyUpdate), "chat_3 chat_4 update_5"},
		{trail.Query{Since: minute(1), Before: minute(3)}, "1 2"},
		{trail.Query{Rejected: true}, "2 chat_4 19"},
		{trail.Query{Position: "ARC:morpho"}, "1"},
		{trail.Query{Position: "pos-1"}, "1 2"},
		{trail.Query{Position: "arc:aav"}, ""},
		{trail.Query{Position: "arbitrum_sepolia:aave_v3"}, "12 13 14"},
		{trail.Query{Position: "arc:idle", Categories: []trail.Category{trail.Executed}}, "13"},
	} {
		var ids []string
		for _, r := range records(t, trail.Entries(t.Context(), journal, c.query)) {
			ids = append(ids, strings.TrimPrefix(r.ID, "th_0000000"))
		}
		if got := strings.Join(ids, " "); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.query, got, c.want)
		}
	}
	all := records(t, trail.Entries(t.Context(), journal, trail.Query{}))
	if all[1].IntentID != "gi_1" || all[1].Chain != "arc" || all[2].Rule != "venue_allowlist" || all[3].Rule != "" || all[4].Rule != "max_move" {
		t.Errorf("listed %+v", all[1:5])
	}
}

// hiding leaves one entry out, as a database with an edited row or index would.
type hiding struct {
	*memory
	number uint64
}

func (h hiding) Entries(ctx context.Context, q chain.Query) iter.Seq2[chain.Record, error] {
	return func(yield func(chain.Record, error) bool) {
		for record, err := range h.memory.Entries(ctx, q) {
			if record.Number != h.number && !yield(record, err) {
				return
			}
		}
	}
}

func TestARecordCannotBeHidden(t *testing.T) {
	m := holding(t, ticks(3)...)
	m.anchored(t)
	for number := range uint64(3) {
		journal, err := m.Verifier().Open(t.Context(), hiding{m, number + 1})
		if err == nil {
			_, err = trail.Replay(t.Context(), journal, trail.Query{}, sampleEvaluators)
		}
		wantResult(t, err, "unverified bad-journal")
	}
}

func TestAnAnchoredEntryThatIsNoRecord(t *testing.T) {
	for _, body := range []string{`[]`, `{` + head + `,"emit":{"type":1,"type":2}}`, `{` + head + `} 1`, `{` + head + `,"x":` + nested(256) + `}`} {
		m := holding(t, ticks(2)...)
		m.Records[1].Body = body
		m.Rehash()
		_, err := trail.Replay(t.Context(), m.anchored(t), trail.Query{}, sampleEvaluators)
		wantResult(t, err, "malformed bad-trail-record")
	}
}

func under(n int, policy string) trail.Thought {
	tick := trailsample.Thought(n)
	tick.LoadState, _ = json.Marshal(map[string]string{"policy_snapshot_hash": policy})
	return tick
}

func TestCheckPolicies(t *testing.T) {
	stranger := under(2, "0xc")
	stranger.Account = "0x02"
	defiant := under(1, "0xa")
	defiant.CheckPolicy = []byte(`{"outcome":"PolicyRejection"}`)
	sending := func(tick trail.Thought, propose, check string) trail.Thought {
		tick.Propose, tick.CheckPolicy, tick.Emit = []byte(propose), []byte(check), trailsample.Thought(1).Emit
		return tick
	}
	updating := func(tick trail.Thought) trail.Thought {
		tick.Trigger = []byte(`{"type":"policy_update","old_hash":"0xa","new_hash":"0xb"}`)
		return tick
	}
	type thoughts = []trail.Thought
	for name, c := range map[string]struct {
		anchors []thoughts
		want    string
	}{
		"followed":                      {[]thoughts{{under(0, "0xa"), update(1, "0xA", "0xb")}, {under(2, "0xB"), stranger, chatPlan(3, "approved")}}, "verified"},
		"no hashes at all":              {[]thoughts{{under(0, ""), under(1, "")}}, "verified"},
		"backdated tick":                {[]thoughts{{update(5, "0xa", "0xb"), under(6, "0xb")}, {under(1, "0xa")}}, "unverified policy-out-of-order"},
		"an update overtakes a tick":    {[]thoughts{{update(5, "0xa", "0xb"), under(4, "0xa")}}, "verified"},
		"older ticks under one policy":  {[]thoughts{{update(0, "", "0xa"), under(6, "0xa")}, {under(1, "0xa")}}, "verified"},
		"under the old policy":          {[]thoughts{{update(0, "", "0xa"), update(1, "0xa", "0xb"), under(2, "0xa")}}, "mismatch wrong-policy"},
		"changed with no update":        {[]thoughts{{under(0, "0xa"), under(1, "0xb")}}, "mismatch wrong-policy"},
		"an update is missing":          {[]thoughts{{update(0, "0xa", "0xb"), update(1, "0xc", "0xd")}}, "mismatch policy-chain-broken"},
		"a tick has no hash":            {[]thoughts{{update(0, "0xa", "0xb"), under(1, "")}}, "unverified no-policy-hash"},
		"an update has no hash":         {[]thoughts{{under(0, "0xa"), update(1, "0xa", ""), under(2, "0xb")}}, "unverified no-policy-hash"},
		"backdated update":              {[]thoughts{{under(0, "0xa"), under(2, "0xb")}, {update(1, "0xa", "0xb")}}, "unverified policy-out-of-order"},
		"sent, with no policy step":     {[]thoughts{{sending(under(0, "0xa"), `{}`, ``)}}, "verified"},
		"sent though nothing proposed":  {[]thoughts{{sending(under(0, "0xa"), `null`, ``)}}, "mismatch unproposed-but-sent"},
		"sent though told to stay":      {[]thoughts{{sending(under(0, "0xa"), `{"outcome":"no_change"}`, `{"outcome":"skipped"}`)}}, "unverified unapproved-but-sent"},
		"sent though denied":            {[]thoughts{{sending(chatPlan(0, ""), `{}`, `{"outcome":{"Denied":1}}`)}}, "unverified unapproved-but-sent"},
		"unapproved, under another":     {[]thoughts{{under(0, "0xa"), sending(under(1, "0xb"), `{}`, `{"outcome":"x"}`)}}, "mismatch wrong-policy"},
		"an update that moves":          {[]thoughts{{under(0, "0xa"), updating(under(1, "0xb"))}}, "verified"},
		"it moves under a third policy": {[]thoughts{{under(0, "0xa"), updating(under(1, "0xc"))}}, "mismatch wrong-policy"},
		"sent though refused":           {[]thoughts{{defiant}}, "mismatch rejected-but-sent"},
	} {
		t.Run(name, func(t *testing.T) {
			m := new(memory)
			for _, batch := range c.anchors {
				wantResult(t, trail.Append(t.Context(), m, batch...), "verified")
				m.anchored(t)
			}
			report, err := trail.CheckPolicies(t.Context(), m.anchored(t), "")
			wantResult(t, err, c.want)
			if err != nil && proof.Classify(report.Faults[0].Err).Entry == 0 {
				t.Errorf("faults: %+v", report.Faults)
			}
		})
	}
}

func TestTwoVersionsOfOneRecord(t *testing.T) {
	m := holding(t, ticks(1)...)
	m.Add(chain.Draft{Kind: trail.Kind, Body: under(0, "0xabc")})
	_, err := trail.CheckPolicies(t.Context(), m.anchored(t), "")
	wantResult(t, err, "mismatch record-repeated")
}
