// Package ipfs stores checkpoints on IPFS. It adds and pins through Kubo's API, and reads through a path gateway.
// A locator is "ipfs://" and a CID.
package ipfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/proof/checkpoint/internal/web"
)

const scheme = "ipfs://"

// cid matches a CIDv0, or a CIDv1 in base 32. Neither has a character that means anything in a URL.
var cid = regexp.MustCompile(`^(Qm[1-9A-HJ-NP-Za-km-z]{44}|b[a-z2-7]{7,200})$`)

// Config says where IPFS is. A user and password in either URL are sent as basic authentication.
type Config struct {
	Gateway string // such as "http://127.0.0.1:8080"; required
	API     string // such as "http://127.0.0.1:5001"; needed only to store
}

// Storage implements checkpoint.Storage. It contacts only the addresses in its Config.
type Storage struct{ gateway, api *web.Server }

// New returns a Storage. It contacts nothing.
func New(c Config) (*Storage, error) {
	gateway, err := web.Parse("the IPFS gateway", c.Gateway, "/ipfs")
	if err != nil {
		return nil, err
	}
	// Under the name localhost, Kubo redirects each object to a host of its own.
	if u := gateway.URL(); u.Hostname() == "localhost" {
		gateway.Host = strings.Replace(u.Host, "localhost", "127.0.0.1", 1)
	}
	s := &Storage{gateway: gateway}
	if c.API != "" {
		if s.api, err = web.Parse("the IPFS API", c.API, "/api/v0"); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Get opens an object. A CID is not checked against the bytes: the checkpoint's own digests do that.
func (s *Storage) Get(ctx context.Context, locator string) (io.ReadCloser, error) {
	id, ok := strings.CutPrefix(locator, scheme)
	if !ok || !cid.MatchString(id) {
		return nil, errors.ErrUnsupported
	}
	return s.gateway.Get(ctx, "/ipfs/"+id)
}

// Put streams r to the API, and returns once the node has pinned it.
func (s *Storage) Put(ctx context.Context, r io.Reader) (string, error) {
	if s.api == nil {
		return "", errors.New("storing on IPFS needs the address of an API")
	}
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	if _, err := form.CreateFormFile("file", "object"); err != nil {
		return "", err
	}
	opening := frame.Len()
	if err := form.Close(); err != nil {
		return "", err
	}
	body := io.MultiReader(bytes.NewReader(frame.Bytes()[:opening]), r, bytes.NewReader(frame.Bytes()[opening:]))
	req, err := s.api.Request(ctx, http.MethodPost, "/api/v0/add", body)
	if err != nil {
		return "", err
	}
	query := req.URL.Query()
	query.Set("pin", "true")
	query.Set("cid-version", "1")
	query.Set("progress", "false")
	req.URL.RawQuery = query.Encode()
	req.Header.Set("Content-Type", form.FormDataContentType())
	answer, err := s.api.Send(req)
	if err != nil {
		return "", err
	}
	return readAdded(answer)
}

// readAdded reads the answer to "add": a stream of JSON objects. Kubo sends its status and even the CID
// before it pins, so a failure can come last, in the stream or in a trailer.
func readAdded(answer web.Answer) (locator string, err error) {
	if answer.Status != http.StatusOK {
		return "", fmt.Errorf("the IPFS API answered HTTP %d", answer.Status)
	}
	if failure := answer.Trailer.Get("X-Stream-Error"); failure != "" {
		return "", fmt.Errorf("the IPFS API failed: %.200q", failure)
	}
	var id string
	for stream := jsontext.NewDecoder(bytes.NewReader(answer.Body)); ; {
		var item struct{ Hash, Type, Message string }
		switch err := json.UnmarshalDecode(stream, &item); {
		case errors.Is(err, io.EOF) && cid.MatchString(id):
			return scheme + id, nil
		case err != nil:
			return "", errors.New("the IPFS API did not answer with a CID")
		case item.Type == "error":
			return "", fmt.Errorf("the IPFS API failed: %.200q", item.Message)
		case item.Hash != "":
			id = item.Hash
		}
	}
}
