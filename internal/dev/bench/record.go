package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/chain/store"
	"github.com/anchorlog/anchorlog/decision/record"
)

func init() { register(51, "Recorder, on SQLite", benchRecorder) }

func benchRecorder(b *bench) {
	db := must(sql.Open("sqlite", filepath.Join(b.scratch, "recorder.db")))
	b.later(func() { db.Close() })
	s := must(store.Open(b.ctx, db, store.SQLite, ""))
	recorder, subject := record.New(s, record.Options{}), 0

	const size = 1 << 20
	page := toolAnswer(size, "<li class=\"row-%d\"><a href=\"https://example.com/terms\">%s</a></li>\n")
	for _, c := range []struct {
		name   string
		calls  int
		answer string
	}{
		{"10 calls that answer 1 KB of JSON", 10, "[" + toolAnswer(1000, `{"id":%d,"note":"%s"},`) + "null]"},
		{"a call that answers 1 MB of JSON", 1, "[" + toolAnswer(size, `{"id":%d,"note":"%s"},`) + "null]"},
		{"a call that answers 1 MB of HTML", 1, page},
		{"the same with a password in it", 1, page + "password: hunter2"},
	} {
		session := func(_ context.Context, s *record.Session) error {
			for range c.calls {
				must(s.Call("fetch", nil))(c.answer, nil)
			}
			subject++
			_, err := s.Choose(record.Choice{Subject: fmt.Sprint(subject), Action: "HOLD"})
			return err
		}
		whole := json.RawMessage(must(json.Marshal(strings.Repeat(c.answer, c.calls))))
		b.compare(row{
			ours:   call("A session: "+c.name, func() { must(recorder.Run(b.ctx, "bench", session)) }),
			beside: call("Appending the text, unread", func() { must(s.Append(b.ctx, chain.Draft{Kind: "NOTE", Body: whole})) }),
		})
	}
}

// toolAnswer repeats an item, whose prose has words that secrets are named by.
func toolAnswer(size int, item string) string {
	words := strings.Fields("the invoice for timber was paid in full by a supplier whose key account passed our risk-based " +
		"check and each token of this order is due on delivery so accept cookies or reset your password before you sign")
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < size {
		prose := make([]string, 12)
		for i := range prose {
			prose[i] = words[random.IntN(len(words))]
		}
		fmt.Fprintf(&text, item, random.IntN(1_000_000), strings.Join(prose, " "))
	}
	return text.String()
}
