//go:build !js

package arc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/anchorlog/anchorlog/arc/internal/rpc"
	"github.com/anchorlog/anchorlog/internal/redact"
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
		callers[i] = httpCaller{u, redact.URL(u)}
	}
	return NewReader(config, callers...), nil
}

var httpClient = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: rpc.Parallel,
		IdleConnTimeout:     30 * time.Second,
		TLSHandshakeTimeout: time.Minute, // a handshake outlives the request that began it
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
		if response, err = httpClient.Do(request); err == nil {
			return response.StatusCode, response.Body, nil
		}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return 0, nil, err
}
