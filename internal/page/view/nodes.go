package view

import (
	"context"
	"io"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/redact"
	"github.com/anchorlog/anchorlog/proof"
)

// Site is what the builder of a site chose. It is the content of config.json.
type Site struct {
	// Network names the chain for the reader, as in "Arc testnet".
	Network  string        `json:"network"`
	ChainID  uint64        `json:"chain_id,string"`
	Contract chain.Address `json:"contract"`
	Verifier chain.Address `json:"verifier,omitzero"`
	// VerifierURL is an explorer's form for calling the Verifier.
	VerifierURL string `json:"verifier_url,omitzero"`
	// Nodes must all agree. Each is a URL, or a path on the site's own host.
	Nodes   []string `json:"nodes"`
	Version string   `json:"version"`
}

// Trust is all that a check relies on. None of it comes from the evidence.
type Trust struct {
	Site Site `json:"site"`
	// Page is the page's own URL.
	Page string `json:"page"`
	// Nodes, apart by white space, replace the site's. Like Shop, they are as the reader typed them.
	Nodes string `json:"nodes"`
	Shop  string `json:"shop"`
}

// Post is [arc.Caller.Post] to a URL.
type Post func(ctx context.Context, url string, request []byte) (status int, answer io.ReadCloser, err error)

// ParseNode reads the URL of a node that a page may call: one that its content security policy
// allows, and whose answers nobody on the way can change. A path stays relative.
func ParseNode(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil:
	case u.User != nil:
		return nil, proof.Malformed.Errorf("bad-node-url", "a browser cannot call a node whose URL has a user or a password")
	case u.Scheme == "https" && u.Hostname() != "",
		u.Scheme == "http" && (u.Hostname() == "127.0.0.1" || u.Hostname() == "localhost"),
		u.Scheme == "" && u.Host == "" && strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//"):
		return u, nil
	}
	return nil, proof.Malformed.Errorf("bad-node-url", "a node's URL starts with https://, or with http://127.0.0.1 or http://localhost")
}

type nodes struct {
	reader *arc.Reader
	all    []*node
}

func dial(trust Trust, post Post) (*nodes, error) {
	page, err := url.Parse(trust.Page)
	if err != nil {
		return nil, err
	}
	urls := strings.Fields(trust.Nodes)
	if len(urls) == 0 {
		urls = trust.Site.Nodes
	}
	n := new(nodes)
	var callers []arc.Caller
	for _, text := range urls {
		u, err := ParseNode(text)
		if err != nil {
			return nil, err
		}
		u = page.ResolveReference(u)
		next := &node{url: u, secrets: redact.URL(u), post: post}
		n.all, callers = append(n.all, next), append(callers, next)
	}
	site := trust.Site
	n.reader = arc.NewReader(arc.Config{ChainID: site.ChainID, Contract: site.Contract, Verifier: site.Verifier}, callers...)
	return n, nil
}

func (n *nodes) asked() (hosts []string) {
	for _, node := range n.all {
		if node.asked.Load() {
			hosts = append(hosts, node.String())
		}
	}
	return hosts
}

// A node is an [arc.Caller]. Reports get printed and passed on, so they name only its host.
type node struct {
	url     *url.URL
	secrets *strings.Replacer
	post    Post
	asked   atomic.Bool
}

func (n *node) String() string { return n.url.Host }

func (n *node) Redact(text string) string { return n.secrets.Replace(text) }

func (n *node) Post(ctx context.Context, request []byte) (int, io.ReadCloser, error) {
	n.asked.Store(true)
	return n.post(ctx, n.url.String(), request)
}
