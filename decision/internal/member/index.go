package member

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/anchorlog/anchorlog/chain"
)

// An Index finds the members of each decision among the entries added to it. The zero value is empty.
// Once filled, it may be read from several goroutines.
type Index struct {
	// VerdictsOnly lets Members leave out the answers of a decision that has no MANIFEST.
	VerdictsOnly bool

	groups map[group][]*Member // each in journal order
	faulty map[group]*Member   // the first of each group that cannot be read
	runs   map[int64]*Member   // the first RUN with each number
	known  map[ID]bool
	ids    []ID

	invoices map[string]int // numbered from 1, so that a long one is not hashed again for each link
}

type group struct {
	role    role
	invoice int
	link    string
}

type role uint8

const (
	own role = iota // AGENT, PAYMENT and MANIFEST, by invoice and session
	sessions
	answers
	checks
	policies
)

// Add takes an entry. Those of one kind, and those of one invoice, must come in journal order.
func (x *Index) Add(m *Member) {
	if x.groups == nil {
		x.groups, x.faulty, x.runs, x.known = map[group][]*Member{}, map[group]*Member{}, map[int64]*Member{}, map[ID]bool{}
		x.invoices = map[string]int{}
	}
	var g group
	switch m.Kind {
	case KindRun:
		if m.Run != nil && x.runs[*m.Run] == nil {
			x.runs[*m.Run] = m
		}
		return
	case KindSession:
		g.role = sessions
	case KindPolicy:
		g.role = policies
	case KindAnswer:
		g.role = answers
	case KindDecision:
		g.role = checks
	case KindAgent, KindPayment, KindManifest:
		g.role = own
	default:
		return
	}
	if g.role != sessions && g.role != policies {
		if m.Invoice == nil {
			return
		}
		if g.invoice = x.invoices[*m.Invoice]; g.invoice == 0 {
			g.invoice = len(x.invoices) + 1
			x.invoices[*m.Invoice] = g.invoice
		}
	}
	for _, id := range m.Decisions() {
		if !x.known[id] {
			x.known[id], x.ids = true, append(x.ids, id)
		}
	}
	for _, g.link = range m.Links() {
		x.groups[g] = append(x.groups[g], m)
		if m.fault != nil && x.faulty[g] == nil {
			x.faulty[g] = m
		}
	}
}

// IDs returns the decisions, in the order in which they were made.
func (x *Index) IDs() []ID { return x.ids }

// Has reports whether an AGENT or a MANIFEST of the decision was added.
func (x *Index) Has(id ID) bool { return x.known[id] }

// Members returns a decision's entries in journal order. A second AGENT, SESSION or MANIFEST is among
// them, so that [Check] refuses it.
func (x *Index) Members(id ID) []*Member {
	invoice := x.invoices[id.Invoice]
	members := append(make([]*Member, 0, 12), x.groups[group{own, invoice, id.Session}]...)
	agent, manifest := First(members, KindAgent), First(members, KindManifest)
	g := group{sessions, 0, id.Session}
	members = x.appendEnough(members, g, x.groups[g], 2)
	if agent != nil {
		enough := math.MaxInt
		if manifest != nil {
			enough = len(manifest.listed) + 1
		} else if x.VerdictsOnly {
			enough = 0
		}
		g = group{answers, invoice, agent.mark}
		members = x.appendEnough(members, g, x.before(agent, g), enough)
		members = append(members, last(x.before(agent, group{checks, invoice, agent.mark}))...)
	}
	if check := First(members, KindDecision); check != nil && check.Run != nil {
		// A number that is first used after the MANIFEST is not the run that made this check.
		if run := x.runs[*check.Run]; run != nil && (manifest == nil || run.Number < manifest.Number) {
			members = append(members, run)
			members = append(members, last(x.before(run, group{policies, 0, run.Link}))...)
		}
	}
	Sort(members)
	return members
}

// appendEnough appends the first n of some of a group, and a later one that cannot be read. The rest
// could not change the verdict, and would cost time for each of the decisions that share them.
func (x *Index) appendEnough(members []*Member, g group, some []*Member, n int) []*Member {
	if len(some) <= n {
		return append(members, some...)
	}
	members = append(members, some[:n]...)
	if m := x.faulty[g]; m != nil && some[n].Number <= m.Number && m.Number <= some[len(some)-1].Number {
		members = append(members, m)
	}
	return members
}

func (x *Index) before(limit *Member, g group) []*Member {
	members := x.groups[g]
	end, _ := slices.BinarySearchFunc(members, limit, byNumber)
	return members[:end]
}

func last(members []*Member) []*Member { return members[max(len(members)-1, 0):] }

func byNumber(a, b *Member) int { return cmp.Compare(a.Number, b.Number) }

// Sort puts members in journal order.
func Sort(members []*Member) { slices.SortFunc(members, byNumber) }

// First returns the first member of a kind, or nil.
func First(members []*Member, kind string) *Member {
	for _, m := range members {
		if m.Kind == kind {
			return m
		}
	}
	return nil
}

// A Source gives the members that match a query, in journal order.
type Source func(context.Context, chain.Query) iter.Seq2[*Member, error]

// SourceOf makes a Source of the Entries method of a journal or a batch.
func SourceOf[E any](entries func(context.Context, chain.Query) iter.Seq2[E, error], read func(E) *Member) Source {
	return func(ctx context.Context, q chain.Query) iter.Seq2[*Member, error] {
		return func(yield func(*Member, error) bool) {
			for e, err := range entries(ctx, q) {
				if err != nil {
					yield(nil, err)
					return
				}
				if !yield(read(e), nil) {
					return
				}
			}
		}
	}
}

// Gather returns what [Index.Members] would for the whole journal, by a few look-ups. It differs only in
// that a look-up finds a SESSION that repeats its id by the first value alone.
func Gather(ctx context.Context, source Source, id ID) ([]*Member, error) {
	var x Index
	load := func(q chain.Query) error {
		for m, err := range source(ctx, q) {
			if err != nil {
				return err
			}
			// These kinds belong to no invoice. One that names it all the same comes with its own look-up.
			if q.Kind != "" || m.Kind != KindSession && m.Kind != KindRun && m.Kind != KindPolicy {
				x.Add(m)
			}
		}
		return nil
	}
	if err := load(chain.Query{Invoice: &id.Invoice}); err != nil {
		return nil, err
	}
	if err := load(chain.Query{Kind: KindSession, Session: &id.Session}); err != nil {
		return nil, err
	}
	if check := First(x.Members(id), KindDecision); check != nil && check.Run != nil {
		if err := load(chain.Query{Kind: KindRun, Run: check.Run}); err != nil {
			return nil, err
		}
	}
	// The policy is usually recent, so it is sought backwards in growing steps. Only the first step
	// that finds it adds to its group, which keeps that group in order.
	if run := First(x.Members(id), KindRun); run != nil {
		for end, step := run.Number, uint64(4096); end > 1 && First(x.Members(id), KindPolicy) == nil; step *= 16 {
			start := end - min(step, end-1)
			if err := load(chain.Query{Kind: KindPolicy, From: start, To: end - 1}); err != nil {
				return nil, err
			}
			end = start
		}
	}
	return x.Members(id), nil
}

// Load adds what matches a query.
func (x *Index) Load(ctx context.Context, source Source, q chain.Query) error {
	for m, err := range source(ctx, q) {
		if err != nil {
			return err
		}
		x.Add(m)
	}
	return nil
}
