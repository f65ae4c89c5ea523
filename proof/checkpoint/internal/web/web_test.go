package web

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// fake answers without a network, so that a test's clock can be fake too.
func fake(t *testing.T, answer transport) *Server {
	old := client.Transport
	client.Transport = answer
	t.Cleanup(func() { client.Transport = old })
	return parse(t, "http://127.0.0.1")
}

func parse(t *testing.T, address string) *Server {
	s, err := Parse("the server", address, "/ipfs")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestWhichAnswersAreTriedAgain(t *testing.T) {
	for status, want := range map[int]struct {
		calls int
		says  string
	}{
		404: {1, "does not exist"}, 202: {1, "pending"}, 410: {1, "blocks"}, 451: {1, "blocks"}, 500: {1, "HTTP 500"}, 206: {1, "HTTP 206"},
		429: {tries, "HTTP 429"}, 502: {tries, "HTTP 502"}, 503: {tries, "HTTP 503"}, 504: {tries, "HTTP 504"},
	} {
		synctest.Test(t, func(t *testing.T) {
			calls := 0
			_, err := fake(t, func(*http.Request) (*http.Response, error) {
				calls++
				return &http.Response{StatusCode: status, Body: http.NoBody}, nil
			}).Get(t.Context(), "/x")
			if err == nil || calls != want.calls || !strings.Contains(err.Error(), want.says) || errors.Is(err, fs.ErrNotExist) != (status == 404) {
				t.Errorf("HTTP %d: %v, after %d calls", status, err, calls)
			}
		})
	}
}

func TestRetryAfterIsObeyedUpToALimit(t *testing.T) {
	for header, want := range map[string]time.Duration{"7": 7 * time.Second, "86400": 30 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			body, err := fake(t, func(*http.Request) (*http.Response, error) {
				if time.Since(began) == 0 {
					return &http.Response{StatusCode: 429, Header: http.Header{"Retry-After": {header}}, Body: http.NoBody}, nil
				}
				return &http.Response{StatusCode: 200, Body: http.NoBody}, nil
			}).Get(t.Context(), "/x")
			if err != nil || time.Since(began) != want {
				t.Fatalf("got %v after %v", err, time.Since(began))
			}
			body.Close()
		})
	}
}

func send(ctx context.Context, s *Server) (Answer, error) {
	req, err := s.Request(ctx, http.MethodPost, "/x", strings.NewReader("object"))
	if err != nil {
		return Answer{}, err
	}
	return s.Send(req)
}

func TestAnUploadEndsWhenTheServerDoesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, err := send(t.Context(), fake(t, func(r *http.Request) (*http.Response, error) {
			for range 3 { // a slow server is given time
				time.Sleep(answerTimeout - time.Second)
				_, _ = r.Body.Read(make([]byte, 1))
			}
			<-r.Context().Done()
			return nil, context.Cause(r.Context())
		}))
		if err == nil || time.Since(began) != 4*answerTimeout-3*time.Second {
			t.Fatalf("got %v after %v", err, time.Since(began))
		}
	})
}

func TestAnAnswerToAnUploadIsBounded(t *testing.T) {
	for _, size := range []int{maxAnswer, maxAnswer + 1} {
		_, err := send(t.Context(), fake(t, func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader(strings.Repeat("x", size)))}, nil
		}))
		if (err == nil) != (size == maxAnswer) {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	var reached atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer elsewhere.Close()
	server := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer server.Close()
	_, err := parse(t, server.URL).Get(t.Context(), "/x")
	answer, _ := send(t.Context(), parse(t, server.URL))
	if err == nil || answer.Status != http.StatusFound || reached.Load() {
		t.Fatalf("got %v and HTTP %d; reached: %v", err, answer.Status, reached.Load())
	}
}

func TestSecretsReachTheServerAndNoError(t *testing.T) {
	seen := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		seen <- password + " " + r.URL.String()
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = conn.(*net.TCPConn).Close()
	}))
	defer server.Close()
	s := parse(t, " "+strings.Replace(server.URL, "//", "//me:hunter2@", 1)+"/hunter3/ipfs/?key=hunter4\n")
	_, err := send(t.Context(), s)
	if got := <-seen; got != "hunter2 /hunter3/x?key=hunter4" || err == nil || strings.Contains(err.Error(), "hunter") {
		t.Fatalf("the server saw %q, and the error is %v", got, err)
	}
	for _, bad := range []string{"", "me:hunter2@host", "ftp://host/hunter2", "http://host/%hunter2", "http:///hunter2"} {
		if _, err := Parse("the server", bad); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestCancellingStopsAHangingServer(t *testing.T) {
	cancels := make(chan context.CancelFunc, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		(<-cancels)()
		<-r.Context().Done()
	}))
	defer server.Close()
	for _, call := range []func(context.Context) error{
		func(ctx context.Context) error { _, err := parse(t, server.URL).Get(ctx, "/x"); return err },
		func(ctx context.Context) error { _, err := send(ctx, parse(t, server.URL)); return err },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		cancels <- cancel
		if err := call(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
