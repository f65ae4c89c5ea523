package main

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof/conformance"
)

// The hashes here are a plain transcription of the specification. Taking them from the library would make the cases
// agree with it by construction.

const (
	shop      = "0x5ca1ab1e00000000000000000000000000c0ffee"
	otherShop = "0xbadc0de000000000000000000000000000000001"
	mebibyte  = 1 << 20
)

var (
	zeros = strings.Repeat("0", 64)
	start = time.Date(2026, 10, 1, 9, 0, 0, 0, time.UTC)
)

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func unhex(digits string) string {
	data, err := hex.DecodeString(strings.TrimPrefix(digits, "0x"))
	if err != nil {
		panic(err)
	}
	return string(data)
}

func address(text string) chain.Address { return chain.Address([]byte(unhex(text))) }

func treeRoot(leaves []string) string {
	switch len(leaves) {
	case 0:
		return sum("")
	case 1:
		return sum("\x00" + unhex(leaves[0]))
	}
	k := split(len(leaves))
	return sum("\x01" + unhex(treeRoot(leaves[:k])) + unhex(treeRoot(leaves[k:])))
}

func treePath(leaves []string, index int) []string {
	if len(leaves) == 1 {
		return nil
	}
	k := split(len(leaves))
	if index < k {
		return append(treePath(leaves[:k], index), treeRoot(leaves[k:]))
	}
	return append(treePath(leaves[k:], index-k), treeRoot(leaves[:k]))
}

func split(n int) int {
	k := 1
	for 2*k < n {
		k *= 2
	}
	return k
}

type entry struct {
	label        string // how a scenario refers to it
	kind         string
	run, invoice any
	at, body     string
	hash         string
}

func (e entry) text(previous string) string {
	return "embco-journal-v1\n" + previous + "\n" + encode(dict{"at": e.at, "body": e.body, "invoice": e.invoice, "kind": e.kind, "run": e.run})
}

func (e entry) object() object {
	return object{{"kind", e.kind}, {"run", e.run}, {"invoice", e.invoice}, {"at", e.at}, {"body", e.body}, {"hash", e.hash}}
}

type journal []entry

// chained returns the journal with every hash made afresh.
func (j journal) chained() journal {
	j = slices.Clone(j)
	for i := range j {
		j[i].hash = sum(j[i].text(j.previous(i)))
	}
	return j
}

func (j journal) previous(index int) string {
	if index == 0 {
		return zeros
	}
	return j[index-1].hash
}

// edited changes the entry with that number, and leaves all hashes as they were.
func (j journal) edited(number int, edit func(*entry)) journal {
	j = slices.Clone(j)
	edit(&j[number-1])
	return j
}

// picked returns the entries with these numbers, in this order.
func (j journal) picked(numbers ...int) (picked journal) {
	for _, number := range numbers {
		picked = append(picked, j[number-1])
	}
	return picked
}

func (j journal) leaves() (hashes []string) {
	for _, e := range j {
		hashes = append(hashes, e.hash)
	}
	return hashes
}

func (j journal) root(size int) string { return treeRoot(j[:size].leaves()) }

func (j journal) objects() (objects []object) {
	for _, e := range j {
		objects = append(objects, e.object())
	}
	return objects
}

func (j journal) file() object { return object{{"shop", shop}, {"entries", j.objects()}} }

// fileWith is the file, with the JSON of one entry altered.
func (j journal) fileWith(number int, alter func(object) object) object {
	objects := j.objects()
	objects[number-1] = alter(objects[number-1])
	return j.file().with("entries", objects)
}

// proof is that of the entry with that number, under the root of the first size entries.
func (j journal) proof(number, size int) object {
	return object{
		{"shop", shop}, {"number", number}, {"index", number - 1}, {"size", size}, {"root", j.root(size)},
		{"previous_hash", j.previous(number - 1)}, {"entry", j[number-1].object()}, {"proof", treePath(j[:size].leaves(), number-1)},
	}
}

// anchoredAt is the question for a shop that anchored this journal at these sizes.
func (j journal) anchoredAt(sizes ...int) conformance.Question {
	q := conformance.Question{Shop: address(shop), Anchors: []conformance.Anchor{}}
	for _, size := range sizes {
		head := merkle.Head{Size: uint64(size), Root: merkle.Hash([]byte(unhex(j.root(size))))}
		q.Anchors = append(q.Anchors, conformance.Anchor{Head: head, AnchoredAt: start.Add(time.Duration(size) * time.Hour).Unix()})
	}
	return q
}

// then adds the anchors of b to those of a: the contract does not check that they belong to one journal.
func then(a, b conformance.Question) conformance.Question {
	a.Anchors = slices.Concat(a.Anchors, b.Anchors)
	return a
}

var (
	noAnchors = journal{}.anchoredAt()
	nodeDown  = conformance.Question{Shop: address(shop)}
)

func forOtherShop(q conformance.Question) conformance.Question {
	q.Shop = address(otherShop)
	return q
}

func minute(n int) string {
	return start.Add(time.Duration(n) * time.Minute).Format("2006-01-02T15:04:05-07:00")
}

// notes is a journal of n short entries.
func notes(n int) (j journal) {
	for i := 1; i <= n; i++ {
		j = append(j, entry{kind: "NOTE", run: i, at: minute(i), body: encode(dict{"amount": fmt.Sprint(i, "0.5")})})
	}
	return j.chained()
}

// sized is a journal of one entry, whose hashed text has that many bytes.
func sized(size int) journal {
	e := entry{kind: "NOTE", at: minute(1), body: `""`}
	e.body = `"` + strings.Repeat("a", size-len(e.text(zeros))) + `"`
	return journal{e}.chained()
}

func raiseAmount(e *entry) { e.body = swap(e.body, "0.5", "9.5") }
