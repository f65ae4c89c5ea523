// Package vectors holds the core packages against other people's test data and implementations.
// It is apart from them so that their users do not download these dependencies.
package vectors

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/tlog"
	"pgregory.net/rapid"

	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/merkle"
)

func load[T any](t *testing.T, name string) (value T) {
	t.Helper()
	if err := json.Unmarshal(testenv.ReadShared(t, "vectors/"+name), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// hashes reports false if any is not 32 bytes, which our type cannot hold.
func hashes(raw ...[]byte) ([]merkle.Hash, bool) {
	var all []merkle.Hash
	for _, hash := range raw {
		if len(hash) != len(merkle.Hash{}) {
			return nil, false
		}
		all = append(all, merkle.Hash(hash))
	}
	return all, true
}

func TestInclusionProbes(t *testing.T) {
	cases := load[[]struct {
		Name              string
		LeafIdx, TreeSize uint64
		Root, LeafHash    []byte
		Proof             [][]byte
		WantErr           bool
	}](t, "merkle/inclusion.json")
	if len(cases) != 98 {
		t.Fatalf("%d cases", len(cases))
	}
	for _, c := range cases {
		h, ok := hashes(append([][]byte{c.Root, c.LeafHash}, c.Proof...)...)
		ok = ok && merkle.CheckInclusion(merkle.Head{Size: c.TreeSize, Root: h[0]}, c.LeafIdx, h[1], h[2:]) == nil
		if ok == c.WantErr {
			t.Errorf("%s: accepted is %v", c.Name, ok)
		}
	}
}

func TestConsistencyProbes(t *testing.T) {
	cases := load[[]struct {
		Name         string
		Size1, Size2 uint64
		Root1, Root2 []byte
		Proof        [][]byte
		WantErr      bool
	}](t, "merkle/consistency.json")
	if len(cases) != 98 {
		t.Fatalf("%d cases", len(cases))
	}
	for _, c := range cases {
		// This one accepts two equal placeholders that are shorter than a hash.
		if strings.HasSuffix(c.Name, "sizes-are-equal-one-and-proof-is-empty.json") {
			c.Root1, c.Root2 = bytes.Repeat(c.Root1, 3)[:32], bytes.Repeat(c.Root2, 3)[:32]
		}
		h, ok := hashes(append([][]byte{c.Root1, c.Root2}, c.Proof...)...)
		ok = ok && merkle.CheckConsistency(merkle.Head{Size: c.Size1, Root: h[0]}, merkle.Head{Size: c.Size2, Root: h[1]}, h[2:]) == nil
		if ok == c.WantErr {
			t.Errorf("%s: accepted is %v", c.Name, ok)
		}
	}
}

func TestCertificateTransparencyFile(t *testing.T) {
	ct := load[struct {
		LeafHashes []merkle.Hash
		Roots      []merkle.Head
	}](t, "merkle/ct_roots.json")
	var tree merkle.Tree
	tree.Append(ct.LeafHashes...)
	for size := range uint64(9) {
		if head, err := tree.Head(size); err != nil || head != ct.Roots[size] {
			t.Errorf("size %d: %v, %v", size, head, err)
		}
	}
}

func TestRekorProofs(t *testing.T) {
	cases := load[[]struct {
		merkle.Head
		Index      uint64
		LeafBase64 []byte
		Path       []merkle.Hash
	}](t, "rekor/inclusion.json")
	if len(cases) != 2 {
		t.Fatalf("%d cases", len(cases))
	}
	for _, c := range cases {
		if err := merkle.CheckInclusion(c.Head, c.Index, merkle.LeafHash(c.LeafBase64), c.Path); err != nil {
			t.Error(err)
		}
	}
}

func TestAgainstTlog(t *testing.T) {
	const most = 5000
	var tree merkle.Tree
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (found []tlog.Hash, _ error) {
		for _, i := range indexes {
			found = append(found, stored[i])
		}
		return found, nil
	})
	for i := range int64(most) {
		data := []byte{byte(i), byte(i >> 8)}
		added, _ := tlog.StoredHashes(i, data, reader)
		stored = append(stored, added...)
		tree.Append(merkle.LeafHash(data))
	}
	same := func(ours merkle.Hash, theirs tlog.Hash) bool { return ours == merkle.Hash(theirs) }
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.Int64Range(1, most).Draw(t, "size")
		index := rapid.Int64Range(0, size-1).Draw(t, "index")
		root, _ := tlog.TreeHash(size, reader)
		inclusion, _ := tlog.ProveRecord(size, index, reader)
		consistency, _ := tlog.ProveTree(size, index+1, reader)
		head, _ := tree.Head(uint64(size))
		path, _ := tree.ProveInclusion(uint64(index), head.Size)
		link, _ := tree.ProveConsistency(uint64(index+1), head.Size)
		if !same(head.Root, root) || !slices.EqualFunc(path, inclusion, same) || !slices.EqualFunc(link, consistency, same) {
			t.Fatal("differs from tlog")
		}
	})
}
