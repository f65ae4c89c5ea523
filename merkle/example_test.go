package merkle_test

import (
	"fmt"

	"github.com/anchorlog/anchorlog/merkle"
)

func Example() {
	var tree merkle.Tree
	tree.AppendData([]byte("a"), []byte("b"), []byte("c"), []byte("d"), []byte("e"))
	head, _ := tree.Head(5)

	path, _ := tree.ProveInclusion(2, head.Size)
	fmt.Println(merkle.CheckInclusion(head, 2, merkle.LeafHash([]byte("c")), path))
	fmt.Println(merkle.CheckInclusion(head, 2, merkle.LeafHash([]byte("x")), path))

	old, _ := tree.Head(3)
	path, _ = tree.ProveConsistency(old.Size, head.Size)
	fmt.Println(merkle.CheckConsistency(old, head, path))
	// Output:
	// <nil>
	// the Merkle proof does not hold: its path leads to another root
	// <nil>
}

func ExampleStream() {
	var stream merkle.Stream
	stream.Append(merkle.LeafHash(nil))
	saved, _ := stream.MarshalBinary()

	var resumed merkle.Stream
	if err := resumed.UnmarshalBinary(saved); err != nil {
		panic(err)
	}
	resumed.Append(merkle.LeafHash([]byte{0}))
	fmt.Println(resumed.Head())
	// Output: {2 fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125}
}
