package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/proof"
)

const (
	maxLineSize   = 64 << 20 // above an entry's limit, since a line may be escaped and spaced out
	maxLinesAhead = 4096
	maxBytesAhead = 8 << 20
)

// An entryLine is one line of append's input.
type entryLine struct {
	number int
	draft  chain.Draft
	key    string
	err    error // why it cannot be appended
	weight int64 // its share of maxBytesAhead
}

// A lineQueue holds the lines that are read and not yet written. A bad line is its last.
type lineQueue struct {
	lines chan entryLine
	room  *semaphore.Weighted
}

func readLines(ctx context.Context, in io.Reader) *lineQueue {
	q := &lineQueue{make(chan entryLine, maxLinesAhead), semaphore.NewWeighted(maxBytesAhead)}
	go func() {
		defer close(q.lines)
		reader := bufio.NewReaderSize(jsonfile.Text(in), 64<<10)
		for number := 1; ; number++ {
			text, err := readLine(reader)
			end := errors.Is(err, io.EOF)
			line := entryLine{number: number, weight: min(int64(len(text)), maxBytesAhead)}
			// Files that were joined with cat have a byte-order mark each.
			text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
			switch {
			case err != nil && !end:
				line.err = err
			case len(text) > 0:
				line.draft, line.key, line.err = parseLine(text)
			case end:
				return
			default:
				continue
			}
			if q.room.Acquire(ctx, line.weight) != nil {
				return
			}
			select {
			case q.lines <- line:
			case <-ctx.Done():
				return
			}
			if end || line.err != nil {
				return
			}
		}
	}()
	return q
}

// take waits for a line, and returns all that are ready. It returns none at the end of the input.
func (q *lineQueue) take(ctx context.Context) ([]entryLine, error) {
	var lines []entryLine
	select {
	case line, ok := <-q.lines:
		if !ok {
			return nil, ctx.Err()
		}
		lines = append(lines, line)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for range len(q.lines) {
		lines = append(lines, <-q.lines)
	}
	for _, line := range lines {
		q.room.Release(line.weight)
	}
	return lines, nil
}

func readLine(reader *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(bytes.TrimSuffix(line, []byte("\n"))) > maxLineSize:
			return nil, malformedLine(jsonfile.Errorf(jsonfile.TooLarge, "it is over the limit of %d MiB", maxLineSize>>20))
		case err == nil, errors.Is(err, io.EOF):
			return line, err
		case errors.As(err, new(*jsonfile.Error)):
			return nil, malformedLine(err)
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, proof.Malformed.Errorf("cannot-open", "%w", err)
		}
	}
}

func malformedLine(err error) error {
	fault := jsonfile.Fault(err)
	return &chain.FormatError{Cause: fault.Code, Err: fault}
}

// parseLine refuses a key that it does not know: a misspelt "invoice" would be lost for good.
func parseLine(text []byte) (draft chain.Draft, key string, err error) {
	var line struct {
		Kind    string                    `json:"kind"`
		Body    jsontext.Value            `json:"body"`
		Invoice *string                   `json:"invoice"`
		Run     *int64                    `json:"run"`
		At      *string                   `json:"at"`
		Key     string                    `json:"key"`
		Unknown map[string]jsontext.Value `json:",embed"`
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return draft, "", malformedLine(err)
	}
	if len(line.Unknown) > 0 {
		return draft, "", proof.Malformed.Errorf("unknown-key", "it has the key %.40q; a line has only kind, body, invoice, run, at and key",
			slices.Min(slices.Collect(maps.Keys(line.Unknown))))
	}
	if line.Kind == "" || line.Body == nil {
		return draft, "", malformedLine(jsonfile.Errorf(jsonfile.MissingField, `an entry needs a "kind" and a "body"`))
	}
	draft = chain.Draft{Kind: line.Kind, Body: line.Body, Invoice: line.Invoice, Run: line.Run}
	if line.At != nil {
		// The zero time is also what an unset field prints as, and would be taken for now.
		if draft.At = parseLineTime(*line.At); draft.At.IsZero() {
			return draft, "", malformedLine(jsonfile.Errorf(jsonfile.WrongType,
				`"at" is %.40q, not a time with an offset, such as 2026-11-02T08:00:00Z`, *line.At))
		}
	}
	return draft, line.Key, nil
}

// parseLineTime also takes the space of Python's str and the offset of strftime's %z. Else it returns zero.
func parseLineTime(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at
		}
	}
	return time.Time{}
}
