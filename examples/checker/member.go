package main

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
)

const maxDepth = 256

var memberKinds = []string{"POLICY", "RUN", "DECISION", "ANSWER", "PAYMENT", "SESSION", "AGENT", "MANIFEST"}

// A member is an entry with its body read.
type member struct {
	chain.Record
	body       map[string]jsontext.Value
	listed     []merkle.Hash // by a MANIFEST
	unreadable *fault
}

func readMember(record chain.Record) *member {
	m := &member{Record: record}
	if slices.Contains(memberKinds, m.Kind) {
		m.unreadable = m.readBody()
	}
	return m
}

func (m *member) readBody() *fault {
	if depth(m.Body) > maxDepth {
		return malformed("body-too-deep")
	}
	err := json.Unmarshal([]byte(m.Body), &m.body)
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return malformed("body-repeats-key")
	}
	if err != nil || m.body == nil {
		return malformed("bad-body")
	}
	if m.Kind != "MANIFEST" {
		return nil
	}
	var list []jsontext.Value
	f := readValue(m.body["entries"], &list)
	m.listed = make([]merkle.Hash, len(list))
	for i := range list {
		f = worst(f, readValue(list[i], &m.listed[i]))
	}
	if f != nil {
		return malformed("bad-manifest")
	}
	return nil
}

// These find the structure even of text that is not JSON.
var (
	stringOrBracket = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"?|[][{}]`)
	nesting         = map[string]int{"[": 1, "{": 1, "]": -1, "}": -1}
)

func depth(text string) (deepest int) {
	open := 0
	for _, token := range stringOrBracket.FindAllString(text, -1) {
		open += nesting[token]
		deepest = max(deepest, open)
	}
	return deepest
}

func (m *member) name(key string) string { return nameOf(m.body[key]) }
func (m *member) text(key string) string { return textOf(m.body[key]) }

// nameOf returns a string's content, and "" for any other value.
func nameOf(value jsontext.Value) (name string) {
	_ = json.Unmarshal(value, &name)
	return name
}

// textOf returns a string's content, "" for null or nothing, and any other value as it is written.
func textOf(value jsontext.Value) string {
	if kind := value.Kind(); kind == '"' || kind == 'n' {
		return nameOf(value)
	}
	return string(value)
}

// claims returns what the body gives for a key. If it cannot be read, that is each value that some reader could find.
func (m *member) claims(key string, read func(jsontext.Value) string) (values []string) {
	if m.unreadable == nil {
		return []string{read(m.body[key])}
	}
	open := 0
	for _, at := range stringOrBracket.FindAllStringIndex(m.Body, -1) {
		token := m.Body[at[0]:at[1]]
		open += nesting[token]
		rest, isKey := strings.CutPrefix(strings.TrimLeft(m.Body[at[1]:], " \t\r\n"), ":")
		if open != 1 || !isKey || nameOf(jsontext.Value(token)) != key {
			continue
		}
		if value, err := jsontext.NewDecoder(strings.NewReader(rest), jsontext.AllowDuplicateNames(true)).ReadValue(); err == nil {
			values = append(values, read(value))
		}
	}
	return values
}

func (m *member) names(key, want string) bool { return slices.Contains(m.claims(key, nameOf), want) }
func (m *member) gives(key, want string) bool { return slices.Contains(m.claims(key, textOf), want) }

func (m *member) about(invoice string) bool { return m.Invoice != nil && *m.Invoice == invoice }

func sameRun(a, b *member) bool { return a.Run != nil && b.Run != nil && *a.Run == *b.Run }

// members is in journal order.
type members []*member

func (ms members) where(keep func(*member) bool) members {
	return slices.DeleteFunc(slices.Clone(ms), func(m *member) bool { return !keep(m) })
}

func (ms members) ofKind(kind string) members {
	return ms.where(func(m *member) bool { return m.Kind == kind })
}

func (ms members) first(kind string) *member {
	return append(ms.ofKind(kind), nil)[0]
}

func (ms members) last() members { return ms[max(len(ms)-1, 0):] }
