package trail

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// A Category says what kind of event a record is.
type Category string

// The five categories of a Thought, and Step.
const (
	Executed     Category = "executed"      // a tick that ended in a signed call
	Rejected     Category = "rejected"      // a tick whose proposal the policy refused
	NoOp         Category = "no-op"         // a tick that found nothing to do
	ChatPlan     Category = "chat-plan"     // a plan made from a user's prompt
	PolicyUpdate Category = "policy-update" // a change of the rules
	Step         Category = "step"          // an event of Compass's public code that is only a part of a tick
)

// A Record is what a listing shows of a Thought, or of an event of Compass's public code.
type Record struct {
	ID       string
	Account  string
	Time     time.Time // when the record says it happened
	Category Category
	Rejected bool   // the policy refused it; true for a refused ChatPlan too
	Rule     string // the rule that failed, if it names one
	Tx       string // its transaction's hash, as written
	Chain    string // the name of that transaction's chain, if it gives one
	IntentID string // its gateway_intent_id
	JSON     string // the whole record
}

// parsed is a record with the further parts that the checks read. Those that are JSON are slices of Record.JSON.
type parsed struct {
	Record
	event    bool   // it comes from Compass's public code
	sequence uint64 // an event's id
	tick     bool   // it holds the evaluator's decision, so a replay must account for it
	sent     bool   // it says that a transaction was sent
	approved bool   // its policy approved, or gave no outcome
	moves    bool   // it is a part of the history of the position that a query names

	version                         string
	trigger, loadState, fetchYields string
	propose, checkPolicy, emit      string
	payload, startedBy              string
	policy, oldPolicy, newPolicy    string
}

// A member is a key of an object, and its value as JSON. Objects here have few keys, so they are searched in order.
type member struct{ key, value string }

type object []member

func (o object) json(key string) string {
	for _, m := range o {
		if m.key == key {
			return m.value
		}
	}
	return ""
}

// text returns the first of the keys' values that is a number, or a string that is not empty.
func (o object) text(keys ...string) string {
	for _, key := range keys {
		if text := scalar(o.json(key)); text != "" {
			return text
		}
	}
	return ""
}

// scalar returns the text of a valid JSON string or number, and "" for any other value.
func scalar(value string) string {
	switch {
	case value == "":
	case value[0] == '"' && !strings.Contains(value, `\`):
		return value[1 : len(value)-1]
	case value[0] == '"':
		text, _ := jsontext.AppendUnquote(nil, value) // the decoder has validated it
		return string(text)
	case value[0] == '-' || '0' <= value[0] && value[0] <= '9':
		return value
	}
	return ""
}

// readObject reads the object that is next in dec, which decodes text. Where inner has a place for a key whose value is
// an object, that object's members are read too, in the same pass.
func readObject(dec *jsontext.Decoder, text string, inner func(key string) *object) (object, error) {
	next := func() (string, error) {
		value, err := dec.ReadValue()
		if err != nil {
			return "", err
		}
		end := int(dec.InputOffset())
		return text[end-len(value) : end], nil
	}
	if _, err := dec.ReadToken(); err != nil {
		return nil, err
	}
	members := make(object, 0, 4)
	if inner != nil {
		members = make(object, 0, 12)
	}
	for dec.PeekKind() != '}' {
		key, err := next()
		if err != nil {
			return nil, err
		}
		m := member{key: scalar(key)}
		if inner != nil && inner(m.key) != nil && dec.PeekKind() == '{' {
			start := dec.InputOffset()
			*inner(m.key), err = readObject(dec, text, nil)
			m.value = strings.TrimLeft(text[start:dec.InputOffset()], ": \t\r\n")
		} else {
			m.value, err = next()
		}
		if err != nil {
			return nil, err
		}
		members = append(members, m)
	}
	_, err := dec.ReadToken()
	return members, err
}

// parts are the objects that a record's summary comes from.
type parts struct{ top, trigger, state, check, emit, payload object }

func (p *parts) inner(key string) *object {
	switch key {
	case "trigger":
		return &p.trigger
	case "load_state":
		return &p.state
	case "check_policy":
		return &p.check
	case "emit":
		return &p.emit
	case "payload":
		return &p.payload
	}
	return nil
}

// parse reads either of Compass's records.
func parse(text string) (*parsed, error) {
	var p parts
	err := decode(text, func(dec *jsontext.Decoder) (err error) {
		if dec.PeekKind() != '{' {
			return errors.New("it is not a JSON object")
		}
		p.top, err = readObject(dec, text, p.inner)
		return err
	})
	if err == nil {
		err = checkDepth(text)
	}
	if err != nil {
		return nil, err
	}
	r := &parsed{Record: Record{JSON: text}}
	switch {
	case p.top.json("thought_id") != "":
		if err = r.identify(p.top, "thought_id", "account", "ticked_at"); err == nil {
			r.readThought(&p)
		}
	case p.top.json("event_type") != "":
		if err = r.identify(p.top, "id", "user", "ts"); err == nil {
			r.readEvent(&p)
		}
	default:
		err = errors.New("it has neither a thought_id nor an event_type")
	}
	return r, err
}

// maxNameSize bounds an id and an account, which a store has to index.
const maxNameSize = 512

func (r *parsed) identify(top object, idKey, accountKey, timeKey string) (err error) {
	for _, key := range []string{idKey, accountKey, timeKey} {
		switch text := top.text(key); {
		case text == "":
			return fmt.Errorf("it has no %s", key)
		case len(text) > maxNameSize:
			return fmt.Errorf("its %s is over %d bytes", key, maxNameSize)
		}
	}
	r.ID, r.Account = top.text(idKey), top.text(accountKey)
	if r.Time, err = parseTime(top.text(timeKey)); err != nil {
		return fmt.Errorf("its %s: %w", timeKey, err)
	}
	return nil
}

// key names a record within a journal.
func (r *Record) key() string { return "trail:" + strings.ToLower(r.Account) + ":" + r.ID }

// word spells policy_update, policy-update and PolicyUpdate alike. Compass documents few of its values.
func word(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func (r *parsed) readThought(p *parts) {
	r.version = p.top.text("evaluator_version")
	r.trigger, r.loadState, r.fetchYields = p.top.json("trigger"), p.top.json("load_state"), p.top.json("fetch_yields")
	r.propose, r.checkPolicy, r.emit = p.top.json("propose"), p.top.json("check_policy"), p.top.json("emit")
	r.policy = p.state.text("policy_snapshot_hash")
	r.Tx, r.IntentID = p.emit.text("tx_hash"), p.emit.text("gateway_intent_id")
	r.Chain = cmp.Or(p.emit.text("chain"), p.top.text("chain"))

	trigger, emit := word(p.trigger.text("type")), word(p.emit.text("type"))
	r.sent = emit == "signedcall" || r.Tx != ""
	outcome := word(p.check.text("outcome"))
	r.Rejected = strings.Contains(outcome, "reject") || strings.Contains(emit, "reject")
	r.approved = outcome == "approved" || isNull(p.check.json("outcome"))
	if r.Rejected {
		ruleKeys := []string{"failed_rule", "rule", "rule_name"}
		r.Rule = cmp.Or(p.check.text(ruleKeys...), p.emit.text(ruleKeys...), p.check.text("reason"), p.emit.text("reason"))
	}
	switch {
	case trigger == "policyupdate" || emit == "policyupdate":
		// One that makes a move is a tick too: its trigger must not keep it from being replayed.
		r.Category, r.tick = PolicyUpdate, r.sent && emit != "policyupdate"
		r.oldPolicy = cmp.Or(p.emit.hash("old_"), p.trigger.hash("old_"))
		r.newPolicy = cmp.Or(p.emit.hash("new_"), p.trigger.hash("new_"))
	case strings.HasPrefix(trigger, "chat") || p.trigger.text("prompt") != "":
		r.Category = ChatPlan
	case r.sent:
		r.Category, r.tick = Executed, true
	case r.Rejected:
		r.Category, r.tick = Rejected, true
	default:
		r.Category, r.tick = NoOp, true
	}
}

func isNull(value string) bool { return value == "" || value == "null" }

// hash returns the value of a key such as new_policy_snapshot_hash or new_hash.
func (o object) hash(prefix string) string {
	for _, m := range o {
		if strings.HasPrefix(m.key, prefix) && strings.HasSuffix(m.key, "hash") {
			return scalar(m.value)
		}
	}
	return ""
}

func (r *parsed) readEvent(p *parts) {
	r.event, r.approved, r.Category = true, true, Step
	r.ID = strings.TrimSuffix(r.ID, ".0")           // as a tool that reads every number as a fraction saves it
	r.sequence, _ = strconv.ParseUint(r.ID, 10, 64) // it only orders events of the same instant
	r.payload, r.startedBy = p.top.json("payload"), strings.TrimSuffix(p.payload.text("start_event_id"), ".0")
	r.Chain = p.top.text("chain")
	// This step keeps a signing digest under tx_hash: it never has a receipt.
	if p.payload.text("label") != "burn_intent_attested" {
		r.Tx = p.top.text("tx_hash")
	}
	r.sent = r.Tx != ""
	switch p.top.text("event_type") {
	case "evaluator_decision":
		r.tick = true
		if word(p.payload.text("kind")) == "noop" {
			r.Category = NoOp
		}
	case "risk_gate_decision":
		if strings.HasPrefix(word(p.payload.text("decision")), "reject") {
			r.Category, r.Rejected = Rejected, true
			r.Rule = cmp.Or(p.payload.text("reason"), strings.TrimPrefix(p.payload.json("reason"), "null"))
		}
	case "policy_change":
		r.Category = PolicyUpdate
	}
	if r.sent && r.Category == Step {
		r.Category = Executed
	}
}
