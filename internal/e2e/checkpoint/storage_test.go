package checkpoint_test

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anchorlog/anchorlog/arc/ledger"
	"github.com/anchorlog/anchorlog/internal/testenv"
	"github.com/anchorlog/anchorlog/proof/checkpoint"
	"github.com/anchorlog/anchorlog/proof/checkpoint/arweave"
	"github.com/anchorlog/anchorlog/proof/checkpoint/ipfs"
)

// objectsOf returns the locators of the head's artifact and manifest, and the verdict on each once it is changed.
func (w *world) objectsOf() [][2]string {
	return [][2]string{
		{w.head.Manifest().Artifact.Locator, "mismatch artifact-changed"},
		{w.head.Commitment().Locator, "mismatch manifest-changed"},
	}
}

func TestFolder(t *testing.T) {
	w := newWorld(t, sharedChain)
	w.commit("state")
	for _, object := range w.objectsOf() {
		file := filepath.Join(string(w.storage.(checkpoint.Folder)), strings.TrimPrefix(object[0], "local:"))
		data := must(os.ReadFile(file))
		data[len(data)/2] ^= 1
		is(t, os.WriteFile(file, data, 0o600), nil)
		w.expectBoth(object[1], "")
		is(t, os.Remove(file), nil)
		w.expectBoth("unverified object-missing", "")
	}
}

func TestIPFSOnKubo(t *testing.T) {
	api, gateway := os.Getenv("ANCHORLOG_TEST_IPFS_API"), os.Getenv("ANCHORLOG_TEST_IPFS_GATEWAY")
	testenv.Need(t, api != "" && gateway != "", "needs an offline Kubo in $ANCHORLOG_TEST_IPFS_API and $ANCHORLOG_TEST_IPFS_GATEWAY")
	kubo := func(command string) []byte {
		t.Helper()
		resp, err := http.Post(api+"/api/v0/"+command, "", nil)
		is(t, err, nil)
		defer resp.Body.Close()
		answer := must(io.ReadAll(resp.Body))
		if resp.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", command, answer)
		}
		return answer
	}
	w := newWorld(t, sharedChain)
	direct := must(ipfs.New(ipfs.Config{Gateway: gateway, API: api}))
	w.storage = direct
	state := strings.Repeat(rand.Text(), 200_000) // more than one block can hold
	w.commit(state)
	kubo("repo/gc") // which spares only what is pinned
	w.expectBoth("verified", state)

	w.storage = must(ipfs.New(ipfs.Config{Gateway: strings.Replace(gateway, "127.0.0.1", "localhost", 1) + "/ipfs/"}))
	w.expectBoth("verified", state)

	// A CID fixes its bytes, so only a gateway can change them.
	var target atomic.Value
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(gateway)))
	proxy.ModifyResponse = func(resp *http.Response) error {
		defer resp.Body.Close()
		data, err := io.ReadAll(resp.Body)
		if "ipfs://"+path.Base(resp.Request.URL.Path) == target.Load() {
			data[len(data)/2] ^= 1
		}
		resp.Body = io.NopCloser(bytes.NewReader(data))
		return err
	}
	lying := httptest.NewServer(proxy)
	defer lying.Close()
	w.storage = must(ipfs.New(ipfs.Config{Gateway: lying.URL}))
	for _, object := range w.objectsOf() {
		target.Store(object[0])
		w.expectBoth(object[1], "")
	}

	// With one block of the artifact gone, the gateway breaks off after its status line.
	w.storage = direct
	artifact := strings.TrimPrefix(w.head.Manifest().Artifact.Locator, "ipfs://")
	kubo("pin/rm?arg=" + artifact)
	var block struct{ Ref string }
	is(t, json.Unmarshal(bytes.Split(kubo("refs?arg="+artifact), []byte("\n"))[2], &block), nil)
	kubo("block/rm?arg=" + block.Ref)
	w.expectBoth("unverified storage-failed", "")

	kubo("repo/gc")
	w.expectBoth("unverified object-missing", "")
	kubo("pin/rm?arg=" + strings.TrimPrefix(w.head.Commitment().Locator, "ipfs://"))
	kubo("repo/gc")
	w.expectBoth("unverified object-missing", "")
}

// permaweb stands in for an Arweave bundler and gateway.
type permaweb struct {
	mu          sync.Mutex
	items, data map[string][]byte
}

func newPermaweb(w *world) *permaweb {
	p := &permaweb{items: map[string][]byte{}, data: map[string][]byte{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/tx/ethereum", func(rw http.ResponseWriter, r *http.Request) {
		item := must(io.ReadAll(r.Body))
		if r.Header.Get("Content-Type") != "application/octet-stream" || r.ContentLength != int64(len(item)) {
			http.Error(rw, "bad headers", http.StatusBadRequest)
			return
		}
		const tagsAt = 2 + 65 + 65 + 1 + 33 + 16
		sum := sha256.Sum256(item[2:67])
		id := base64.RawURLEncoding.EncodeToString(sum[:])
		p.mu.Lock()
		defer p.mu.Unlock()
		p.items[id], p.data[id] = item, bytes.Clone(item[tagsAt+binary.LittleEndian.Uint64(item[tagsAt-8:]):])
		fmt.Fprintf(rw, `{"id": %q, "winc": "0"}`, id)
	})
	routes.HandleFunc("GET /raw/{id}", func(rw http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if data, ok := p.data[r.PathValue("id")]; ok {
			_, _ = rw.Write(data)
		} else {
			http.NotFound(rw, r)
		}
	})
	server := httptest.NewServer(routes)
	w.t.Cleanup(server.Close)
	w.storage = must(arweave.New(arweave.Config{Gateway: server.URL, Bundler: server.URL + "/v1", Signer: ledger.ArweaveSigner(w.executorKey.Key)}))
	return p
}

func (p *permaweb) change(locator string, edit func(id string)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit(strings.TrimPrefix(locator, "ar://"))
}

func TestArweaveOnAStandIn(t *testing.T) {
	w := newWorld(t, sharedChain)
	p := newPermaweb(w)
	w.commit("state")
	w.expectBoth("verified", "state")
	for _, object := range w.objectsOf() {
		p.change(object[0], func(id string) { p.data[id][200] ^= 1 })
		w.expectBoth(object[1], "")
		p.change(object[0], func(id string) { delete(p.data, id) })
		w.expectBoth("unverified object-missing", "")
	}
}

func TestArbundlesAcceptsOurDataItems(t *testing.T) {
	modules := os.Getenv("ANCHORLOG_TEST_ARBUNDLES")
	testenv.Need(t, modules != "", "needs the node_modules of @dha-team/arbundles in $ANCHORLOG_TEST_ARBUNDLES")
	type reading struct {
		Valid                 bool
		ID, Owner, Tags, Data string
	}
	read := func(item []byte) (r reading) {
		node := exec.Command(testenv.Program(t, "node"), "testdata/read-item.js")
		node.Env, node.Stdin, node.Stderr = append(os.Environ(), "NODE_PATH="+modules), bytes.NewReader(item), os.Stderr
		is(t, json.Unmarshal(must(node.Output()), &r), nil)
		return r
	}
	w := newWorld(t, sharedChain)
	p := newPermaweb(w)
	w.commit(strings.Repeat("state", 100_000))
	for _, object := range w.objectsOf() {
		p.change(object[0], func(id string) {
			item := p.items[id]
			want := reading{true, id, fmt.Sprintf("%x", ledger.ArweaveSigner(w.executorKey.Key).PublicKey()),
				"Content-Type=application/octet-stream App-Name=anchorlog", fmt.Sprintf("%x", sha256.Sum256(p.data[id]))}
			if got := read(item); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
			if item[len(item)-1] ^= 1; read(item).Valid {
				t.Error("a changed item is valid too")
			}
		})
	}
}
