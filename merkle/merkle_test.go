package merkle_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/anchorlog/anchorlog/merkle"
)

// The reference leaves of Certificate Transparency, and the roots of the first 0 to 8 of them.
var (
	ctLeaves = []string{"", "00", "10", "2021", "3031", "40414243", "5051525354555657", "606162636465666768696a6b6c6d6e6f"}
	ctRoots  = []string{
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
		"6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
		"fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
		"aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
		"d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
		"4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
		"76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
		"ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
		"5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328",
	}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func leaves(n int) []merkle.Hash {
	hashes := make([]merkle.Hash, n)
	for i := range hashes {
		hashes[i] = merkle.LeafHash(binary.AppendUvarint(nil, uint64(i)))
	}
	return hashes
}

func TestCertificateTransparencyRoots(t *testing.T) {
	var tree merkle.Tree
	var stream merkle.Stream
	for size, want := range ctRoots {
		if size > 0 {
			leaf := merkle.LeafHash(must(hex.DecodeString(ctLeaves[size-1])))
			tree.Append(leaf)
			stream.Append(leaf)
		}
		if head := stream.Head(); head.Size != uint64(size) || head.Root.String() != want {
			t.Errorf("stream at size %d: %v, want %s", size, head, want)
		}
	}
	for size, want := range ctRoots {
		if head := must(tree.Head(uint64(size))); head.Root.String() != want {
			t.Errorf("tree at size %d: %v, want %s", size, head, want)
		}
	}
}

// mth, rfcPath and subproof are the definitions of RFC 9162, sections 2.1.1, 2.1.3.1 and 2.1.4.1.
func mth(d []merkle.Hash) merkle.Hash {
	if len(d) == 1 {
		return d[0]
	}
	left, right := mth(d[:split(d)]), mth(d[split(d):])
	return sha256.Sum256(slices.Concat([]byte{1}, left[:], right[:]))
}

func split(d []merkle.Hash) int {
	k := 1
	for 2*k < len(d) {
		k *= 2
	}
	return k
}

func rfcPath(m int, d []merkle.Hash) []merkle.Hash {
	switch k := split(d); {
	case len(d) == 1:
		return nil
	case m < k:
		return append(rfcPath(m, d[:k]), mth(d[k:]))
	default:
		return append(rfcPath(m-k, d[k:]), mth(d[:k]))
	}
}

func subproof(m int, d []merkle.Hash, whole bool) []merkle.Hash {
	switch k := split(d); {
	case m == len(d) && whole:
		return nil
	case m == len(d):
		return []merkle.Hash{mth(d)}
	case m <= k:
		return append(subproof(m, d[:k], whole), mth(d[k:]))
	default:
		return append(subproof(m-k, d[k:], false), mth(d[:k]))
	}
}

// spoiled returns path with each hash changed in turn, with one more, and with one less.
func spoiled(path []merkle.Hash) [][]merkle.Hash {
	paths := [][]merkle.Hash{append(slices.Clone(path), merkle.Hash{})}
	for i := range path {
		changed := slices.Clone(path)
		changed[i][i] ^= 1
		paths = append(paths, changed, slices.Delete(slices.Clone(path), i, i+1))
	}
	return paths
}

func TestEveryProofOfSmallTreesIsTheRFCs(t *testing.T) {
	d := leaves(70)
	var tree merkle.Tree
	tree.Append(d...)
	for n := 1; n <= len(d); n++ {
		head := merkle.Head{Size: uint64(n), Root: mth(d[:n])}
		for m := range n {
			index := uint64(m)
			path := must(tree.ProveInclusion(index, head.Size))
			stored := must(merkle.Subtrees(tree.Subtree).ProveInclusion(index, head.Size))
			if !slices.Equal(path, rfcPath(m, d[:n])) || !slices.Equal(path, stored) || merkle.CheckInclusion(head, index, d[m], path) != nil {
				t.Fatalf("inclusion of %d in %d is wrong or refused", m, n)
			}
			old := must(tree.Head(index + 1))
			link := must(tree.ProveConsistency(old.Size, head.Size))
			if !slices.Equal(link, subproof(m+1, d[:n], true)) || merkle.CheckConsistency(old, head, link) != nil {
				t.Fatalf("consistency of %d with %d is wrong or refused", m+1, n)
			}
			refusals := []error{
				merkle.CheckInclusion(head, index^1, d[m], path),
				merkle.CheckInclusion(head, index, merkle.Hash{}, path),
				merkle.CheckConsistency(merkle.Head{Size: old.Size}, head, link),
				merkle.CheckConsistency(old, merkle.Head{Size: head.Size}, link),
			}
			for _, bad := range spoiled(path) {
				refusals = append(refusals, merkle.CheckInclusion(head, index, d[m], bad))
			}
			for _, bad := range spoiled(link) {
				refusals = append(refusals, merkle.CheckConsistency(old, head, bad))
			}
			for i, err := range refusals {
				if !errors.Is(err, merkle.ErrProof) {
					t.Fatalf("spoiled proof %d of %d in %d: %v", i, m, n, err)
				}
			}
		}
	}
}

func TestOutOfRange(t *testing.T) {
	var tree merkle.Tree
	tree.Append(leaves(5)...)
	second := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"head":                second(tree.Head(6)),
		"huge head":           second(tree.Head(math.MaxUint64)),
		"index":               second(tree.ProveInclusion(5, 5)),
		"leaf past the tree":  second(tree.ProveInclusion(5, 6)),
		"consistency from 0":  second(tree.ProveConsistency(0, 5)),
		"consistency, shrunk": second(tree.ProveConsistency(4, 3)),
		"consistency, past":   second(tree.ProveConsistency(6, 6)),
		"level":               second(tree.Subtree(-1, 0)),
	} {
		if !errors.Is(err, merkle.ErrRange) {
			t.Errorf("%s: %v", name, err)
		}
	}
	empty := must(tree.Head(0))
	for _, head := range []merkle.Head{empty, must(tree.Head(5))} {
		if err := merkle.CheckConsistency(empty, head, nil); !errors.Is(err, merkle.ErrProof) {
			t.Errorf("from size 0 to %d: %v", head.Size, err)
		}
	}
}

func TestProofInTheLargestTree(t *testing.T) {
	var levels [64]merkle.Hash // of a tree whose leaves are all alike
	for i := 1; i < len(levels); i++ {
		levels[i] = merkle.NodeHash(levels[i-1], levels[i-1])
	}
	tree := merkle.Subtrees(func(level int, _ uint64) (merkle.Hash, error) { return levels[level], nil })
	head := must(tree.Head(math.MaxUint64))
	for _, index := range []uint64{0, 1 << 63, math.MaxUint64 - 1} {
		if err := merkle.CheckInclusion(head, index, levels[0], must(tree.ProveInclusion(index, head.Size))); err != nil {
			t.Errorf("index %d: %v", index, err)
		}
		if err := merkle.CheckConsistency(must(tree.Head(index+1)), head, must(tree.ProveConsistency(index+1, head.Size))); err != nil {
			t.Errorf("from size %d: %v", index+1, err)
		}
	}
}

func TestStreamResumesAndAgreesWithBatches(t *testing.T) {
	d := leaves(9000)
	var tree merkle.Tree
	stream := new(merkle.Stream)
	for _, size := range []int{0, 1, 7, 8, 4500, 9000} {
		batch := d[tree.Size():size]
		tree.Append(batch...)
		for _, leaf := range batch {
			stream.Append(leaf)
		}
		saved := must(stream.MarshalBinary())
		stream = new(merkle.Stream)
		if err := stream.UnmarshalBinary(saved); err != nil || stream.Head() != must(tree.Head(tree.Size())) {
			t.Fatalf("at size %d: %v, %v", size, stream.Head(), err)
		}
	}
	var data [][]byte
	for i := range uint64(len(d)) {
		data = append(data, binary.AppendUvarint(nil, i))
	}
	var fromData merkle.Tree
	if fromData.AppendData(data...); stream.Head().Root != mth(d) || must(fromData.Head(9000)) != stream.Head() {
		t.Error("the root is not the RFC's")
	}
}

func TestCheckingAllocatesNothing(t *testing.T) {
	d := leaves(1000)
	var tree merkle.Tree
	tree.Append(d...)
	old, head := must(tree.Head(77)), must(tree.Head(1000))
	path, link := must(tree.ProveInclusion(77, 1000)), must(tree.ProveConsistency(77, 1000))
	if n := testing.AllocsPerRun(10, func() {
		_ = merkle.CheckInclusion(head, 77, merkle.LeafHash(d[0][:]), path)
		_ = merkle.CheckConsistency(old, head, link)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzSavedStream(f *testing.F) {
	f.Add(make([]byte, 8))
	f.Add(append([]byte{7: 5}, make([]byte, 64)...))
	f.Add(append([]byte{7: 5}, make([]byte, 63)...))
	f.Fuzz(func(t *testing.T, saved []byte) {
		var s merkle.Stream
		if s.UnmarshalBinary(saved) != nil {
			return
		}
		if !bytes.Equal(must(s.MarshalBinary()), saved) {
			t.Fatal("it saves differently")
		}
		size := s.Head().Size
		if s.Append(merkle.Hash{}); s.Head().Size != size+1 {
			t.Fatal("it does not grow")
		}
	})
}
