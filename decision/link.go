package decision

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/proof"
)

const linkMark = "#proof="

// Link returns a link that opens the proof on the audit page at pageURL. The proof travels in the
// fragment, which browsers send to no server. Anyone who has the link can read all its entries.
func (p Proof) Link(pageURL string) (string, error) {
	page, _, _ := strings.Cut(strings.TrimSpace(pageURL), "#")
	if u, err := url.Parse(page); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return "", proof.Malformed.Errorf("bad-page-url", "the address of the audit page must start with https:// or http://")
	}
	text, err := json.Marshal(p)
	if err := checkWritten(len(text), err); err != nil {
		return "", err
	}
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression) // the level is valid, and a Buffer takes all
	_, _ = w.Write(text)
	_ = w.Close()
	return page + linkMark + base64.RawURLEncoding.EncodeToString(zipped.Bytes()), nil
}

// ParseLink takes the proof out of a link, or out of its fragment from "#proof=" on. It ignores the
// page's address, and the line breaks and brackets that mail adds. It does not check the proof.
func ParseLink(link string) (Proof, error) {
	_, encoded, found := strings.Cut(link, linkMark)
	if !found {
		return Proof{}, proof.Malformed.Errorf("bad-link", "the link holds no proof: it has no %s", linkMark)
	}
	encoded, _, _ = strings.Cut(encoded, "&")
	encoded = strings.TrimRight(strings.Join(strings.Fields(encoded), ""), `=>)]"'.,`)
	zipped, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return Proof{}, damagedLink(err)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return Proof{}, damagedLink(err)
	}
	p, err := Read(unzipped)
	if errors.Is(err, proof.Unverified) { // reading from memory fails only in gzip
		return Proof{}, damagedLink(errors.Unwrap(err))
	}
	return p, err
}

func damagedLink(cause error) error {
	if errors.Is(cause, io.EOF) {
		cause = io.ErrUnexpectedEOF
	}
	return proof.Malformed.Errorf("bad-link", "the link is cut short or damaged (%w): copy all of it again, or ask for the proof as a file", cause)
}
