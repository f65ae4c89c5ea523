package checkpoint

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"

	"filippo.io/age"
	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

// An artifact is an age file. Its plaintext is three sections (header, context, state), then zeros up to a
// multiple of padTo. A section is frames, each a 32-bit length and that many bytes, ended by an empty frame.
const (
	frameSize      = 64 << 10
	padTo          = 4 << 10 // hides the length of a small state
	maxHeaderSize  = 64 << 10
	maxContextSize = 16 << 20
)

// header binds an artifact to its place, inside the authenticated encryption.
type header struct {
	Profile     string      `json:"profile"`
	Workflow    Workflow    `json:"workflow"`
	Parent      merkle.Hash `json:"parent"`
	Status      string      `json:"status"`
	StateSalt   merkle.Hash `json:"state_salt"`
	ContextSalt merkle.Hash `json:"context_salt"`
}

func salted(salt merkle.Hash) hash.Hash { return hmac.New(sha256.New, salt[:]) }

func sumOf(h hash.Hash) merkle.Hash { return merkle.Hash(h.Sum(nil)) }

// plaintext reads as an artifact's plaintext. Its hashes are complete at the end.
type plaintext struct {
	state, context hash.Hash
	sections       []io.Reader
	buffer, unread []byte
	size           int64
}

func newPlaintext(w Workflow, parent merkle.Hash, d Draft) (*plaintext, error) {
	h := header{Profile: Profile, Workflow: w, Parent: parent, Status: d.Status}
	rand.Read(h.StateSalt[:])
	rand.Read(h.ContextSalt[:])
	text, err := chain.Canonical(h)
	switch {
	case err != nil:
		return nil, errors.New("its status is not UTF-8")
	case len(text) > maxHeaderSize:
		return nil, errors.New("its status does not fit the artifact's header of 64 KiB")
	case len(d.Context) > maxContextSize:
		return nil, errors.New("its context is over the limit of 16 MiB")
	case d.State == nil:
		return nil, errors.New("it has no state")
	}
	if _, err := d.State.Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("its state cannot be read from the start: %w", err)
	}
	p := &plaintext{state: salted(h.StateSalt), context: salted(h.ContextSalt), buffer: make([]byte, 4+frameSize)}
	p.sections = []io.Reader{
		bytes.NewReader(text),
		io.TeeReader(bytes.NewReader(d.Context), p.context),
		io.TeeReader(d.State, p.state),
	}
	return p, nil
}

func (p *plaintext) Read(b []byte) (int, error) {
	if len(p.unread) == 0 {
		if err := p.fill(); err != nil {
			return 0, err
		}
		p.size += int64(len(p.unread))
	}
	n := copy(b, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

func (p *plaintext) fill() error {
	if len(p.sections) == 0 {
		if p.size%padTo == 0 {
			return io.EOF
		}
		p.unread = make([]byte, padTo-p.size%padTo)
		return nil
	}
	// Not io.ReadFull, which would pass a state's own io.ErrUnexpectedEOF off as its end.
	n := 0
	for n < frameSize {
		more, err := p.sections[0].Read(p.buffer[4+n:])
		n += more
		if err == io.EOF {
			p.sections[0] = bytes.NewReader(nil)
			break
		}
		if err != nil {
			return fmt.Errorf("reading the state: %w", err)
		}
	}
	if n == 0 {
		p.sections = p.sections[1:]
	}
	binary.BigEndian.PutUint32(p.buffer, uint32(n))
	p.unread = p.buffer[:4+n]
	return nil
}

// section reads one section of a plaintext.
type section struct {
	from  io.Reader
	left  uint32
	ended bool
}

func (s *section) Read(b []byte) (int, error) {
	if s.left == 0 && !s.ended {
		if err := binary.Read(s.from, binary.BigEndian, &s.left); err != nil {
			return 0, unexpected(err)
		}
		if s.left > frameSize {
			return 0, errors.New("a frame is over 64 KiB")
		}
		s.ended = s.left == 0
	}
	if s.ended {
		return 0, io.EOF
	}
	n, err := s.from.Read(b[:min(len(b), int(s.left))])
	s.left -= uint32(n)
	return n, unexpected(err)
}

func unexpected(err error) error {
	if err == io.EOF { //nolint:errorlint // only the bare value is an end; a wrapped one is a failure
		return io.ErrUnexpectedEOF
	}
	return err
}

// copySection copies the next section to w and returns its size.
func copySection(w io.Writer, plain io.Reader, limit int64) (int64, error) {
	n, err := io.Copy(w, io.LimitReader(&section{from: plain}, limit+1))
	if err == nil && n > limit {
		err = errors.New("a section is over its limit")
	}
	return n, err
}

func readHeader(plain io.Reader) (h header, err error) {
	var text bytes.Buffer
	if _, err := copySection(&text, plain, maxHeaderSize); err != nil {
		return h, err
	}
	// The decoder's error is left out, since it would quote plaintext.
	if json.Unmarshal(text.Bytes(), &h) == nil {
		if again, _ := chain.Canonical(h); bytes.Equal(again, text.Bytes()) {
			return h, nil
		}
	}
	return h, errors.New("its header is not the canonical JSON of the profile's fields")
}

// sizes are those of an artifact's sections.
type sizes struct{ context, state int64 }

// checkPlaintext reads all of plain, keeps none of it, and compares it with m.
func checkPlaintext(plain io.Reader, m Manifest) (s sizes, err error) {
	h, err := readHeader(plain)
	if err != nil {
		return s, badArtifact(err)
	}
	if h.Profile != m.Profile || h.Workflow != m.Workflow || h.Parent != m.Parent {
		return s, proof.Mismatch.Errorf("artifact-misplaced", "the artifact was sealed for another chain, ledger, workflow or parent")
	}
	context, state := salted(h.ContextSalt), salted(h.StateSalt)
	if s.context, err = copySection(context, plain, maxContextSize); err != nil {
		return s, badArtifact(err)
	}
	if s.state, err = copySection(state, plain, maxArtifactSize); err != nil {
		return s, badArtifact(err)
	}
	padding, err := io.ReadAll(io.LimitReader(plain, padTo))
	if err == nil && (len(padding) == padTo || slices.ContainsFunc(padding, func(b byte) bool { return b != 0 })) {
		err = errors.New("something other than padding follows the state")
	}
	switch {
	case err != nil:
		return s, badArtifact(err)
	case sumOf(state) != m.StateHash:
		return s, proof.Mismatch.Errorf("state-changed", "the artifact's state does not have the committed hash")
	case sumOf(context) != m.ContextHash:
		return s, proof.Mismatch.Errorf("context-changed", "the artifact's context does not have the committed hash")
	}
	return s, nil
}

// badArtifact cuts its cause short and does not wrap it: age quotes megabytes of a header, and a report keeps each error.
func badArtifact(err error) error {
	return proof.Mismatch.Errorf("bad-artifact", "the committed artifact cannot be opened: %.200s", err.Error())
}

// keyring is the caller's keys as one identity. It remembers whether it failed, which tells
// a wrong or unreachable key, about which the artifact proves nothing, from a bad artifact.
type keyring struct {
	keys []age.Identity
	err  error
}

func (k *keyring) Unwrap(stanzas []*age.Stanza) (fileKey []byte, err error) {
	k.err = age.ErrIncorrectIdentity
	for _, key := range k.keys {
		if fileKey, err = key.Unwrap(stanzas); err == nil {
			k.err = nil
			return fileKey, nil
		}
		if !errors.Is(err, age.ErrIncorrectIdentity) {
			k.err = err
		}
	}
	return nil, k.err
}

func decrypt(ciphertext io.Reader, keys []age.Identity) (io.Reader, error) {
	ring := &keyring{keys: keys}
	plain, err := age.Decrypt(ciphertext, ring)
	switch {
	case errors.Is(ring.err, age.ErrIncorrectIdentity):
		return nil, proof.Unverified.Errorf("wrong-key", "the artifact was not sealed for any of these keys")
	case ring.err != nil:
		return nil, proof.Unverified.Errorf("key-failed", "a key could not be used: %w", ring.err)
	case err != nil:
		return nil, badArtifact(err)
	}
	return plain, nil
}
