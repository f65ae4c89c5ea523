// Package arweave stores checkpoints on Arweave. It uploads to a bundler, as ANS-104 data items signed with an
// Ethereum key, and reads through a gateway. A locator is "ar://" and a data item's id.
//
// What is stored there is public for good, so encrypt to age's post-quantum keys.
// A gateway can take some time to serve a new object, which is unverified until it does.
package arweave

import (
	"bytes"
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/internal/spool"
	"github.com/anchorlog/anchorlog/proof/checkpoint/internal/web"
)

const scheme = "ar://"

var itemID = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)

// A Signer holds a secp256k1 key. The bundler charges that key's account.
type Signer interface {
	// PublicKey returns the uncompressed public key: 65 bytes, of which the first is 4.
	PublicKey() []byte
	// SignMessage signs as Ethereum's personal_sign does (EIP-191), and returns 65 bytes: r, s, and v as 27 or 28.
	SignMessage(ctx context.Context, message []byte) ([]byte, error)
}

// Config says where Arweave is.
type Config struct {
	Gateway string // serves /raw/{id}; required
	Bundler string // takes POST /tx/ethereum; needed only to store
	Signer  Signer // needed only to store
}

// Storage implements checkpoint.Storage. It contacts only the addresses in its Config.
type Storage struct {
	gateway, bundler *web.Server
	signer           Signer
}

// New returns a Storage. It contacts nothing.
func New(c Config) (*Storage, error) {
	gateway, err := web.Parse("the Arweave gateway", c.Gateway, "/raw")
	if err != nil {
		return nil, err
	}
	if (c.Bundler == "") != (c.Signer == nil) {
		return nil, errors.New("an Arweave bundler and a signer go together")
	}
	s := &Storage{gateway: gateway, signer: c.Signer}
	if c.Bundler != "" {
		if s.bundler, err = web.Parse("the Arweave bundler", c.Bundler, "/tx/ethereum", "/tx"); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Get opens an object.
func (s *Storage) Get(ctx context.Context, locator string) (io.ReadCloser, error) {
	id, ok := strings.CutPrefix(locator, scheme)
	if !ok || !itemID.MatchString(id) {
		return nil, errors.ErrUnsupported
	}
	return s.gateway.Get(ctx, "/raw/"+id)
}

// Put uploads r, and returns once the bundler has given a receipt for it. The signature comes before
// the data that it covers, so r waits in a temporary file.
func (s *Storage) Put(ctx context.Context, r io.Reader) (string, error) {
	if s.bundler == nil {
		return "", errors.New("storing on Arweave needs a bundler and a signer")
	}
	file, err := spool.New()
	if err != nil {
		return "", err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })() // ends the copy
	digest := sha512.New384()
	size, err := io.Copy(io.MultiWriter(file, digest), r)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", err
	}
	header, id, err := signItem(ctx, s.signer, size, digest.Sum(nil))
	if err != nil {
		return "", err
	}
	item := io.MultiReader(bytes.NewReader(header), io.NewSectionReader(file, 0, size))
	req, err := s.bundler.Request(ctx, http.MethodPost, "/tx/ethereum", item)
	if err != nil {
		return "", err
	}
	req.ContentLength = int64(len(header)) + size // lets the bundler refuse for want of funds before the upload
	req.Header.Set("Content-Type", "application/octet-stream")
	answer, err := s.bundler.Send(req)
	if err == nil {
		err = checkReceipt(answer, id)
	}
	if err != nil {
		return "", err
	}
	return scheme + id, nil
}

// checkReceipt accepts only a receipt for this item. Bundlers answer 202 to an item that they have seen
// before, even if that upload then fails, and each of our items is new.
func checkReceipt(answer web.Answer, id string) error {
	var receipt struct {
		ID string `json:"id"`
	}
	switch {
	case answer.Status == http.StatusPaymentRequired:
		return errors.New("the Arweave bundler answered HTTP 402: the signer's balance there is too low")
	case answer.Status != http.StatusOK:
		return fmt.Errorf("the Arweave bundler answered HTTP %d", answer.Status)
	case json.Unmarshal(answer.Body, &receipt) != nil || receipt.ID != id:
		return errors.New("the Arweave bundler gave no receipt for the data item")
	}
	return nil
}
