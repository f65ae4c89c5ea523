//go:build !js

package arc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/proof"
)

// Dial returns a reader of the nodes at one or more HTTP or HTTPS URLs. It contacts none until the first read.
// A URL's user, password, path and query, where API keys live, appear in no error.
func Dial(config Config, urls ...string) (*Reader, error) {
	if len(urls) == 0 {
		return nil, proof.Malformed.Errorf("no-node", "no node was given")
	}
	callers := make([]Caller, len(urls))
	for i, text := range urls {
		u, err := url.Parse(strings.TrimSpace(text))
		if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, proof.Malformed.Errorf("bad-node-url", "node URL %d must have the form https://host/path or http://host:port", i+1)
		}
		callers[i] = httpCaller{u, redactor(u)}
	}
	return NewReader(config, callers...), nil
}

var httpClient = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: rpc.Parallel,
		IdleConnTimeout:     30 * time.Second,
	},
	// A redirect would let a node choose another host, and hand it the URL in the Referer header.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type httpCaller struct {
	url     *url.URL
	secrets *strings.Replacer
}

func (c httpCaller) String() string { return c.url.Host }

// Redact is applied to all that the node says, since gateways quote the key that they refuse.
func (c httpCaller) Redact(text string) string { return c.secrets.Replace(text) }

func (c httpCaller) Post(ctx context.Context, body []byte) (int, io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err == nil {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("User-Agent", "anchorlog")
		var response *http.Response
		if response, err = httpClient.Do(request); err == nil { //nolint:bodyclose // the reader closes it
			return response.StatusCode, response.Body, nil
		}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return 0, nil, err
}

// redactor hides each part of a URL that may be a secret, as it was typed and decoded.
func redactor(u *url.URL) *strings.Replacer {
	// Shorter parts of a path or query, such as "v2" or "rpc", are words that a message may need.
	const shortestKey = 6
	parts := strings.FieldsFunc(u.EscapedPath()+"/"+u.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=", r) })
	for _, part := range parts {
		inPath, _ := url.PathUnescape(part)
		inQuery, _ := url.QueryUnescape(part)
		parts = append(parts, inPath, inQuery)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortestKey })
	if u.User != nil {
		password, _ := u.User.Password()
		parts = append(parts, u.User.Username(), password, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	slices.SortFunc(parts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, part := range parts {
		if part != "" {
			pairs = append(pairs, part, "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...)
}
