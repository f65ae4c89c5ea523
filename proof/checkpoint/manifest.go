package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/merkle"
	"github.com/anchorlog/anchorlog/proof"
)

const (
	maxManifestSize = 64 << 10
	maxArtifactSize = 64 << 30
	maxLocatorSize  = 256
	maxActionIDSize = 128
)

// A Description is what an agent says of a checkpoint in public. Put nothing private in it.
type Description struct {
	Run      string            `json:"run"`      // names one execution of the agent; required
	Kind     string            `json:"kind"`     // such as "step" or "before-action"; required
	Policy   string            `json:"policy"`   // the name or version of the policy in force
	Software map[string]string `json:"software"` // versions, by name
	Actions  []Action          `json:"actions"`  // what a Gate may run once the checkpoint is committed
	Journal  *merkle.Head      `json:"journal"`  // what the agent had recorded, or nil
}

// An Action is something with an effect outside the agent. Its arguments belong in the encrypted context.
type Action struct {
	// ID is at most 128 bytes. It stands for one effect over the workflow's whole life, so an agent that
	// resumes must give the same effect the same ID: "pay-INV-7", not a random value.
	ID   string `json:"id"`
	Name string `json:"name"` // required
}

// A Manifest is the public part of a checkpoint. Its state and context hashes are keyed with
// random salts that only the artifact holds, so they confirm no guess.
type Manifest struct {
	Description
	Profile     string      `json:"profile"`
	Workflow    Workflow    `json:"workflow"`
	Parent      merkle.Hash `json:"parent"`
	StateHash   merkle.Hash `json:"state_hash"`
	ContextHash merkle.Hash `json:"context_hash"`
	Artifact    Artifact    `json:"artifact"`
}

// An Artifact identifies the ciphertext.
type Artifact struct {
	Locator string      `json:"locator"`
	Size    int64       `json:"size"`
	SHA256  merkle.Hash `json:"sha256"`
}

func (m Manifest) clone() Manifest {
	m.Software, m.Actions = maps.Clone(m.Software), slices.Clone(m.Actions)
	if m.Journal != nil {
		m.Journal = new(*m.Journal)
	}
	return m
}

func (m Manifest) validate() error {
	switch {
	case m.Run == "" || m.Kind == "":
		return errors.New("it needs a run and a kind")
	case m.Artifact.Size < 1 || m.Artifact.Size > maxArtifactSize:
		return fmt.Errorf("its artifact has %d bytes, and the limit is 64 GiB", m.Artifact.Size)
	case !validLocator(m.Artifact.Locator):
		return fmt.Errorf("its artifact's locator must have 1 to %d bytes", maxLocatorSize)
	}
	seen := map[string]bool{}
	for i, a := range m.Actions {
		if a.ID == "" || len(a.ID) > maxActionIDSize || a.Name == "" {
			return fmt.Errorf("action %d needs a name, and an id of 1 to %d bytes", i+1, maxActionIDSize)
		}
		if seen[a.ID] {
			return fmt.Errorf("action %q is declared twice", a.ID)
		}
		seen[a.ID] = true
	}
	return nil
}

func validLocator(s string) bool { return s != "" && len(s) <= maxLocatorSize }

func (m Manifest) encode() ([]byte, error) {
	if err := m.validate(); err != nil {
		return nil, err
	}
	// None is spelled {} and [], never null.
	if m.Software == nil {
		m.Software = map[string]string{}
	}
	if m.Actions == nil {
		m.Actions = []Action{}
	}
	text, err := chain.Canonical(m)
	if len(text) > maxManifestSize {
		return nil, errors.New("it is over the limit of 64 KiB")
	}
	return text, err
}

// decodeManifest accepts only the bytes that encode writes, so no two readers can see different manifests.
func decodeManifest(text []byte) (Manifest, error) {
	var named struct {
		Profile string `json:"profile"`
	}
	if err := json.Unmarshal(text, &named); err != nil || named.Profile != Profile {
		return Manifest{}, proof.Unverified.Errorf("unknown-profile", "the manifest is not of profile %s", Profile)
	}
	var m Manifest
	var again []byte
	err := json.Unmarshal(text, &m)
	if err == nil {
		again, err = m.encode()
	}
	if err == nil && !bytes.Equal(text, again) {
		err = errors.New("it is not the canonical JSON of the profile's fields")
	}
	if err != nil {
		return Manifest{}, proof.Malformed.Errorf("manifest-invalid", "the manifest is not valid: %w", err)
	}
	return m, nil
}
