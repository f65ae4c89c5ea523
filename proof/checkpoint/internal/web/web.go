// Package web is the HTTP client of the storage adapters. It talks to one configured address,
// follows no redirect, and keeps the secrets in that address out of its errors.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	tries     = 4
	maxAnswer = 64 << 10
	// answerTimeout is how long a server has to take more of an upload, and to answer once it has all of it.
	answerTimeout = 5 * time.Minute
)

var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 4,
		IdleConnTimeout:     30 * time.Second,
		TLSHandshakeTimeout: 30 * time.Second,
	},
}

// A Server is the address of a service.
type Server struct {
	name string
	base *url.URL
	// Host, if set, replaces the Host header. It does not change where requests go.
	Host string
}

// Parse returns the server at an http or https URL, whose path may end in one of the suffixes that requests
// will add again. name is how errors speak of it. A user and password become basic authentication.
func Parse(name, address string, suffixes ...string) (*Server, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s must be an http:// or https:// URL", name)
	}
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), ""
	for _, suffix := range suffixes {
		u.Path = strings.TrimSuffix(u.Path, suffix)
	}
	return &Server{name: name, base: u}, nil
}

// URL returns the server's address.
func (s *Server) URL() url.URL { return *s.base }

// Request returns a request for a path, which starts with a slash, below the server's.
func (s *Server) Request(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	u := *s.base
	u.Path += path
	req, err := http.NewRequestWithContext(ctx, method, u.String(), body)
	if err != nil {
		return nil, s.failed(err)
	}
	if s.Host != "" {
		req.Host = s.Host
	}
	return req, nil
}

// Get opens an object, trying again while the server is busy.
func (s *Server) Get(ctx context.Context, path string) (io.ReadCloser, error) {
	return backoff.Retry(ctx, func() (io.ReadCloser, error) {
		req, err := s.Request(ctx, http.MethodGet, path, nil)
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		resp, err := client.Do(req)
		if err != nil {
			return nil, s.failed(err)
		}
		if resp.StatusCode == http.StatusOK {
			return resp.Body, nil
		}
		resp.Body.Close()
		return nil, s.refusal(resp)
	}, backoff.WithMaxTries(tries))
}

// refusal explains an answer to Get other than 200, and says whether to try again.
func (s *Server) refusal(resp *http.Response) error {
	err := fmt.Errorf("%s answered HTTP %d", s.name, resp.StatusCode)
	switch resp.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		if seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")); seconds > 0 {
			return fmt.Errorf("%w: %w", err, backoff.RetryAfter(min(seconds, 30)))
		}
		return err
	case http.StatusNotFound:
		err = fmt.Errorf("%w: %w", err, fs.ErrNotExist)
	case http.StatusAccepted:
		err = fmt.Errorf("%w: the object is still pending", err)
	case http.StatusGone, http.StatusUnavailableForLegalReasons:
		err = fmt.Errorf("%w: it blocks this object", err)
	default:
		if resp.StatusCode/100 == 3 {
			err = fmt.Errorf("%w: redirects are not followed, so give one that serves objects itself", err)
		}
	}
	return backoff.Permanent(err)
}

// An Answer is a server's whole answer to an upload.
type Answer struct {
	Status  int
	Body    []byte
	Trailer http.Header
}

// Send sends a request once, and reads its answer.
func (s *Server) Send(req *http.Request) (Answer, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	defer cancel(nil)
	giveUp := func() { cancel(errors.New("nothing happened for 5 minutes")) }
	body := &watched{ReadCloser: req.Body, timer: time.AfterFunc(answerTimeout, giveUp)}
	defer body.timer.Stop()
	req = req.WithContext(ctx)
	req.Body, req.GetBody = body, nil
	resp, err := client.Do(req)
	if err != nil {
		return Answer{}, s.failed(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	if err == nil && len(text) > maxAnswer {
		err = errors.New("its answer is over 64 KiB")
	}
	if err != nil {
		return Answer{}, s.failed(err)
	}
	return Answer{resp.StatusCode, text, resp.Trailer}, nil
}

// watched restarts a timer whenever the server takes more of a body.
type watched struct {
	io.ReadCloser
	timer *time.Timer
}

func (w *watched) Read(b []byte) (int, error) {
	w.timer.Stop() // a slow source is not the server's fault
	defer w.timer.Reset(answerTimeout)
	return w.ReadCloser.Read(b)
}

// failed drops the URL that net/http puts in its errors.
func (s *Server) failed(err error) error {
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	return fmt.Errorf("%s: %w", s.name, err)
}
