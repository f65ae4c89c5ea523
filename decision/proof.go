package decision

import (
	"bytes"
	"io"
	"math"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/proof"
)

// A Proof claims that its entries are the whole of one decision. It is only a claim until [Check]
// passes it. It holds the entries' whole text, including all that the agent read in that session,
// which may be about other invoices too.
type Proof struct {
	Shop    chain.Address `json:"shop"`
	Session string        `json:"session"`
	Invoice string        `json:"invoice"`
	// Proofs has one for each entry, each under the first anchor that covers it.
	Proofs []proof.Proof `json:"proofs"`
}

// Read reads a proof's file, of at most 64 MiB. Content that is not a decision's proof is
// [proof.Malformed].
func Read(r io.Reader) (Proof, error) {
	var p Proof
	if err := jsonfile.Read(r, jsonfile.MaxProofSize, &p); err != nil {
		return Proof{}, proof.Classify(err)
	}
	return p, nil
}

// WriteTo writes the proof's file. It writes nothing of a proof that is too large to be read.
func (p Proof) WriteTo(w io.Writer) (int64, error) {
	var file bytes.Buffer
	err := jsonfile.Write(&file, p)
	if err := checkWritten(file.Len(), err); err != nil {
		return 0, err
	}
	return file.WriteTo(w)
}

// checkWritten takes the outcome of encoding a proof.
func checkWritten(size int, err error) error {
	switch {
	case err != nil:
		return proof.Classify(jsonfile.Fault(err))
	case size > jsonfile.MaxProofSize:
		return proof.Malformed.Errorf(jsonfile.TooLarge, "the proof would be over the limit of %d MiB: prove its entries one by one", jsonfile.MaxProofSize>>20)
	}
	return nil
}

// UnmarshalJSON requires each of the four keys once, with its right type, and skips other keys.
func (p *Proof) UnmarshalJSON(data []byte) error {
	var read Proof
	err := jsonfile.Object(data,
		jsonfile.Field{Name: "shop", Into: &read.Shop},
		jsonfile.Field{Name: "session", Into: &read.Session},
		jsonfile.Field{Name: "invoice", Into: &read.Invoice},
		jsonfile.Field{Name: "proofs", Into: jsonfile.List(&read.Proofs, math.MaxInt)})
	if err != nil {
		return proof.Classify(err)
	}
	*p = read
	return nil
}
