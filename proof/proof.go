package proof

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/merkle"
)

// maxPath is the depth of the largest tree.
const maxPath = 64

// howToCheck is embco's wording, so that a proof is byte for byte the one that embco makes.
const howToCheck = "embco check-proof <this file> --rpc-url <Arc Testnet node>"

// A Proof claims that one entry is under an anchor. It is only a claim until [Verifier.Check] passes it.
// It holds the entry's whole text, and nothing of the other entries but hashes.
type Proof struct {
	Shop chain.Address
	// Number counts from 1 and Index from 0.
	Number, Index uint64
	// Head is that of the first anchor that covers the entry.
	Head merkle.Head
	// Previous is the hash of the entry before it.
	Previous merkle.Hash
	Entry    chain.Entry
	// Path leads from the entry's leaf to the root, the leaf's sibling first.
	Path []merkle.Hash
}

// Read reads a proof's file, of at most 64 MiB. Content that is not a proof is [Malformed].
func Read(r io.Reader) (Proof, error) {
	var p Proof
	if err := jsonfile.Read(r, jsonfile.MaxProofSize, &p); err != nil {
		return Proof{}, Classify(err)
	}
	return p, nil
}

// WriteTo writes the proof's file.
func (p Proof) WriteTo(w io.Writer) (int64, error) {
	var file bytes.Buffer
	if err := jsonfile.Write(&file, p); err != nil {
		return 0, err
	}
	return file.WriteTo(w)
}

// MarshalJSON returns the proof in embco's form.
func (p Proof) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Shop       chain.Address `json:"shop"`
		Number     uint64        `json:"number"`
		Index      uint64        `json:"index"`
		Size       uint64        `json:"size"`
		Root       merkle.Hash   `json:"root"`
		Previous   merkle.Hash   `json:"previous_hash"`
		Entry      chain.Entry   `json:"entry"`
		Path       []merkle.Hash `json:"proof"`
		HowToCheck string        `json:"how_to_check"`
	}{p.Shop, p.Number, p.Index, p.Head.Size, p.Head.Root, p.Previous, p.Entry, p.Path, howToCheck})
}

// UnmarshalJSON requires each key that is evidence once, with its right type, and skips the others.
func (p *Proof) UnmarshalJSON(data []byte) error {
	var read Proof
	err := jsonfile.Object(data,
		jsonfile.Field{Name: "shop", Into: &read.Shop},
		jsonfile.Field{Name: "number", Into: &read.Number},
		jsonfile.Field{Name: "index", Into: &read.Index},
		jsonfile.Field{Name: "size", Into: &read.Head.Size},
		jsonfile.Field{Name: "root", Into: &read.Head.Root},
		jsonfile.Field{Name: "previous_hash", Into: &read.Previous},
		jsonfile.Field{Name: "entry", Into: &read.Entry},
		jsonfile.Field{Name: "proof", Into: jsonfile.List(&read.Path, maxPath)})
	if err != nil {
		return Classify(err)
	}
	*p = read
	return nil
}
