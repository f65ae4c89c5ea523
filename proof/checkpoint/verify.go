package checkpoint

import (
	"context"
	"io"
	"slices"
	"sync"

	"filippo.io/age"
	"golang.org/x/sync/errgroup"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/proof"
)

const concurrentDownloads = 4

// A Verifier checks and restores one workflow's checkpoints.
type Verifier struct {
	ledger  Ledger
	storage Storage
	keys    []age.Identity
}

// NewVerifier returns a Verifier that trusts ledger, and not storage. Without keys, it checks all that is public.
// With keys, which must be safe for concurrent use, it also opens each artifact and checks its state and context.
func NewVerifier(ledger Ledger, storage Storage, keys ...age.Identity) *Verifier {
	return &Verifier{ledger, storage, slices.Clone(keys)}
}

// Options change what [Verifier.Verify] checks. With the zero value, that is every checkpoint and its event.
type Options struct {
	// From and To are the first and last sequence to check, at most 100,000 in all. Zero leaves that end open.
	From, To uint64
	// SkipEvents leaves out the step "event", for a node that has pruned its logs. Every other step reads contract state.
	SkipEvents bool
	// Journal, if set, must start with the entries of each journal head that a manifest names.
	Journal chain.Journal
	// Progress, if set, is called after each checkpoint, by one goroutine at a time.
	Progress func(done, total uint64)
}

// A Report says what was checked. Its results are in order of sequence.
type Report struct {
	Status  Status
	Results []Result
}

// A Result is the check of one checkpoint.
type Result struct {
	Commitment Commitment // NOT verified unless Err is nil
	Abandoned  bool       // a recovery has left it off the head's lineage
	Steps      []Step     // in order; a step is absent if it was not asked for, or needs one that failed
	Err        error      // the worst of the steps' errors
	Checkpoint Checkpoint // zero unless Verify found Err to be nil
}

// A Step is one check of a checkpoint. Its Err is nil if it holds.
type Step struct {
	Name string // "event", "locator", "hash", "lineage", "manifest", "journal", "artifact" or "state"
	Err  error
}

// add records a step, and reports whether it holds.
func (r *Result) add(name string, err error) bool {
	r.Steps = append(r.Steps, Step{name, err})
	if err != nil {
		cause := proof.Classify(err)
		r.Err = proof.Worst(r.Err, cause.Verdict.Errorf(cause.Code, "checkpoint %d: %w", r.Commitment.Sequence, err))
	}
	return err == nil
}

func (r *Report) worst(others ...error) error {
	var err error
	for i := range r.Results {
		err = proof.Worst(err, r.Results[i].Err)
	}
	return proof.Worst(err, proof.Worst(others...))
}

// List reads the commitments from sequence from to sequence to, and checks what needs neither events nor storage:
// the steps "locator", "hash" and "lineage". Zero leaves that end open. The report is nil if they could not be read.
func List(ctx context.Context, ledger Ledger, from, to uint64) (*Report, error) {
	return (&Verifier{ledger: ledger}).check(ctx, Options{From: from, To: to, SkipEvents: true}, nil)
}

// Verify checks each checkpoint as far as it can, including those that a recovery abandoned, and returns the worst
// result. The report is nil if the commitments could not be read or ctx ended. Verify returns no plaintext.
func (v *Verifier) Verify(ctx context.Context, o Options) (*Report, error) {
	return v.check(ctx, o, v.checkObjects)
}

func (v *Verifier) check(ctx context.Context, o Options, more func(context.Context, *Report, Options) error) (*Report, error) {
	status, err := v.ledger.Status(ctx)
	if err != nil {
		return nil, err
	}
	h, err := readHistory(ctx, v.ledger, status, o.From, o.To)
	if err != nil {
		return nil, err
	}
	report := &Report{Status: status, Results: make([]Result, len(h.held))}
	for i, c := range h.held {
		report.Results[i].Commitment = c
	}
	if !o.SkipEvents && status.Profile == Profile {
		v.checkEvents(ctx, h.held, report.Results)
	}
	for i := range report.Results {
		h.checkCommitment(ctx, &report.Results[i])
	}
	headErr := h.markAbandoned(ctx, report.Results)
	if more != nil && status.Profile == Profile {
		err = more(ctx, report, o)
	}
	if ctx.Err() != nil {
		return nil, proof.Classify(ctx.Err())
	}
	return report, report.worst(headErr, err)
}

func (v *Verifier) checkEvents(ctx context.Context, of []Commitment, results []Result) {
	events, err := v.ledger.Events(ctx, of)
	bySequence := map[uint64][]Event{}
	for _, e := range events {
		bySequence[e.Sequence] = append(bySequence[e.Sequence], e)
	}
	for i, c := range of {
		results[i].add("event", checkEvent(c, bySequence[c.Sequence], err))
	}
}

func (h *history) checkCommitment(ctx context.Context, r *Result) {
	if h.status.Profile == Profile {
		r.add("locator", checkLocator(r.Commitment))
		r.add("hash", checkHash(r.Commitment, h.status.Workflow))
	} else {
		r.add("hash", foreignLedger())
	}
	r.add("lineage", h.checkParent(ctx, r.Commitment))
}

func (h *history) markAbandoned(ctx context.Context, results []Result) error {
	first := h.held[0].Sequence
	current := make([]bool, len(results))
	err := h.walk(ctx, first, func(c Commitment) {
		if c.Sequence-first < uint64(len(current)) {
			current[c.Sequence-first] = true
		}
	})
	for i := range results {
		results[i].Abandoned = err == nil && !current[i]
	}
	return err
}

// checkObjects runs the steps that read storage.
func (v *Verifier) checkObjects(ctx context.Context, report *Report, o Options) error {
	var (
		group        errgroup.Group
		mu           sync.Mutex
		done         uint64
		journalNamed bool
	)
	checkJournal := journalChecker(ctx, o.Journal)
	group.SetLimit(concurrentDownloads)
	for i := 0; i < len(report.Results) && ctx.Err() == nil; i++ {
		r := &report.Results[i]
		group.Go(func() error {
			m, ok := v.checkManifest(ctx, r, report.Status.Workflow)
			if ok && o.Journal != nil && m.Journal != nil {
				mu.Lock() // a Journal need not be safe for concurrent use
				journalNamed = true
				r.add("journal", checkJournal(*m.Journal))
				mu.Unlock()
			}
			if ok {
				v.checkArtifact(ctx, r, m, io.Discard)
			}
			if r.Err == nil {
				r.Checkpoint = Checkpoint{r.Commitment, m}
			}
			mu.Lock()
			defer mu.Unlock()
			if done++; o.Progress != nil {
				o.Progress(done, uint64(len(report.Results)))
			}
			return nil
		})
	}
	err := group.Wait()
	if o.Journal != nil && !journalNamed {
		return proof.Unverified.Errorf("no-journal-head", "a journal was given, but no manifest that was read names one")
	}
	return err
}

func (v *Verifier) checkManifest(ctx context.Context, r *Result, w Workflow) (Manifest, bool) {
	if checkLocator(r.Commitment) != nil {
		return Manifest{}, false // a locator that nobody committed to is not followed
	}
	m, err := v.readManifest(ctx, r.Commitment, w)
	return m, r.add("manifest", err)
}

func (v *Verifier) readManifest(ctx context.Context, c Commitment, w Workflow) (Manifest, error) {
	object, err := fetch(ctx, v.storage, c.Locator, maxManifestSize)
	if err != nil {
		return Manifest{}, err
	}
	defer object.Close()
	text, err := io.ReadAll(object)
	switch {
	case err != nil:
		return Manifest{}, object.failure()
	case len(text) == 0:
		return Manifest{}, incomplete(c.Locator)
	case len(text) > maxManifestSize:
		return Manifest{}, proof.Malformed.Errorf("manifest-too-large", "%q is over a manifest's limit of 64 KiB", c.Locator)
	case keccak(text) != c.TraceHash:
		return Manifest{}, proof.Mismatch.Errorf("manifest-changed", "the manifest does not hash to traceHash")
	}
	m, err := decodeManifest(text)
	if err == nil && (m.Workflow != w || m.Parent != c.Parent || m.StateHash != c.StateHash) {
		err = proof.Mismatch.Errorf("manifest-misplaced", "the manifest names another chain, ledger, workflow, parent or state hash")
	}
	return m, err
}

func incomplete(locator string) error {
	return proof.Unverified.Errorf("object-incomplete", "the storage returned only part of %q", locator)
}

// checkArtifact runs the steps "artifact" and "state" in one pass, and copies the ciphertext to keep.
func (v *Verifier) checkArtifact(ctx context.Context, r *Result, m Manifest, keep io.Writer) (s sizes) {
	want := m.Artifact
	object, err := fetch(ctx, v.storage, want.Locator, want.Size)
	if err != nil {
		r.add("artifact", err)
		return s
	}
	defer object.Close()
	digest, copied := newMeter(), &firstError{w: keep}
	ciphertext := io.TeeReader(object, io.MultiWriter(digest, copied))
	var stateErr error
	if len(v.keys) > 0 {
		var plain io.Reader
		if plain, stateErr = decrypt(ciphertext, v.keys); stateErr == nil {
			s, stateErr = checkPlaintext(plain, m)
		}
	}
	// What decryption found means nothing until these are known to be the committed bytes.
	_, _ = io.Copy(io.Discard, ciphertext) // object and copied remember their errors
	switch err = object.failure(); {
	case err != nil:
	case copied.err != nil:
		err = copied.err
	case object.size < want.Size:
		err = incomplete(want.Locator)
	case object.size > want.Size || digest.sum() != want.SHA256:
		err = proof.Mismatch.Errorf("artifact-changed", "the artifact does not have the digest that the manifest names")
	}
	if r.add("artifact", err) && len(v.keys) > 0 {
		r.add("state", stateErr)
	}
	return s
}

// firstError is a writer that stops at its first error, and remembers it.
type firstError struct {
	w   io.Writer
	err error
}

func (f *firstError) Write(b []byte) (n int, err error) {
	if f.err == nil {
		n, f.err = f.w.Write(b)
	}
	return n, f.err
}
