package ipfs

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/anchorlog/anchorlog/proof/checkpoint/internal/web"
)

const (
	someCID = "bafkreigh2akiscaildcqabsyg3dfr6chu3fgpregiymsck7e7aqa4s52zy"
	added   = `{"Name":"object","Hash":"` + someCID + `","Size":"6"}` + "\n"
)

func TestPutSucceedsOnlyOnceKuboHasPinned(t *testing.T) {
	for name, test := range map[string]struct {
		status        int
		body, trailer string
		ok            bool
	}{
		"added":                 {200, added, "", true},
		"with progress":         {200, `{"Name":"object","Bytes":6}` + "\n" + added, "", true},
		"an error in a trailer": {200, added, "pin: out of space", false},
		"an error at the end":   {200, added + `{"Message":"pin: out of space","Code":0,"Type":"error"}`, "", false},
		"cut short":             {200, added + `{"Mess`, "", false},
		"nothing":               {200, "", "", false},
		"a path":                {200, `{"Hash":"../secret"}`, "", false},
		"refused":               {403, added, "", false},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("Trailer", "X-Stream-Error")
			w.WriteHeader(test.status)
			fmt.Fprint(w, test.body)
			w.Header().Set("X-Stream-Error", test.trailer)
		}))
		s, _ := New(Config{Gateway: server.URL, API: server.URL})
		if locator, err := s.Put(t.Context(), strings.NewReader("object")); (err == nil) != test.ok || (locator == scheme+someCID) != test.ok {
			t.Errorf("%s: got %q and %v", name, locator, err)
		}
		server.Close()
	}
}

// No locator, and no answer to an upload, leads anywhere but to one object on the gateway.
func FuzzLocatorsAndAnswers(f *testing.F) {
	for _, seed := range []string{added, scheme + someCID, scheme + "QmfM2r8seH2GiRaC4esTjeraXEachRt8ZsSeGaWTPLyMoG", scheme + someCID + "/../../api/v0/id",
		scheme + someCID + "?format=tar", scheme + someCID + "\n", scheme + "../ipns/x", scheme + "@host", "/ipfs/" + someCID, ""} {
		f.Add(seed)
	}
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) }))
	defer gateway.Close()
	s, _ := New(Config{Gateway: gateway.URL + "/base"})
	f.Fuzz(func(t *testing.T, text string) {
		locator, readErr := readAdded(web.Answer{Status: 200, Body: []byte(text)})
		if readErr != nil {
			locator = text
		}
		body, err := s.Get(t.Context(), locator)
		if errors.Is(err, errors.ErrUnsupported) && readErr != nil {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		defer body.Close()
		asked, _ := io.ReadAll(body)
		if id := locator[len(scheme):]; string(asked) != "/base/ipfs/"+id || url.QueryEscape(id) != id || strings.Contains(id, ".") {
			t.Fatalf("%q asked for %s", locator, asked)
		}
	})
}
