package chain

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/anchorlog/anchorlog/merkle"
)

// Each level of a body is parsed again, and each member held with its whole path, so a value is taken apart only
// within these bounds. Past them it is reported whole.
const (
	maxDiffDepth   = 6
	maxDiffMembers = 10_000
	maxDiffChanges = 10_000
	maxDiffPath    = 1024
)

// fields lists what differs between two versions of an entry. It is empty if only quoted hashes were redone.
func (d *differ) fields(before, after Entry) []FieldChange {
	var changes []FieldChange
	add := func(path string, a, b any) {
		if a, b := diffJSON(a), diffJSON(b); a != b {
			changes = append(changes, FieldChange{path, a, b})
		}
	}
	add("/kind", before.Kind, after.Kind)
	add("/run", before.Run, after.Run)
	add("/invoice", before.Invoice, after.Invoice)
	add("/at", before.At, after.At)
	if before.Body == after.Body {
		if len(changes) == 0 {
			add("/hash", before.Hash, after.Hash)
		}
		return changes
	}
	if inside, ok := d.inside("/body", 1, jsontext.Value(before.Body), jsontext.Value(after.Body)); ok {
		return append(changes, inside...)
	}
	add("/body", before.Body, after.Body)
	return changes
}

func diffJSON(v any) string {
	text, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true)) // strings, integers and hashes always have a form
	return string(text)
}

// inside lists the members in which two different values differ. It reports false if the difference is not one of
// members: they are not both objects or both arrays, or only their spacing or order differs.
func (d *differ) inside(path jsontext.Pointer, depth int, a, b jsontext.Value) (changes []FieldChange, ok bool) {
	if depth > maxDiffDepth || len(path) > maxDiffPath || a.Kind() != b.Kind() {
		return nil, false
	}
	olds, news := diffMembers(a), diffMembers(b)
	if olds == nil || news == nil {
		return nil, false
	}
	if a.Kind() == '[' && len(olds) != len(news) {
		d.dropSharedEnd(olds, news)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(olds)), maps.Keys(news))
	if a.Kind() == '[' {
		slices.SortFunc(names, func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x, y)) })
	} else {
		slices.Sort(names)
	}
	for _, name := range slices.Compact(names) {
		before, after := olds[name], news[name]
		if bytes.Equal(before, after) {
			continue
		}
		ok = true
		if deeper, found := d.inside(path.AppendToken(name), depth+1, before, after); found {
			changes = append(changes, deeper...)
		} else if !d.quoteOneEntry(before, after) {
			changes = append(changes, FieldChange{string(path.AppendToken(name)), string(before), string(after)})
		}
		if len(changes) > maxDiffChanges {
			return nil, false
		}
	}
	return changes, ok
}

// dropSharedEnd keeps one item that is taken out of an array from making all the later ones differ.
func (d *differ) dropSharedEnd(olds, news map[string]jsontext.Value) {
	for len(olds) > 0 && len(news) > 0 {
		i, j := strconv.Itoa(len(olds)-1), strconv.Itoa(len(news)-1)
		if !bytes.Equal(olds[i], news[j]) && !d.quoteOneEntry(olds[i], news[j]) {
			return
		}
		delete(olds, i)
		delete(news, j)
	}
}

// diffMembers returns the members of an object or array by name or position, and nil for anything else.
func diffMembers(v jsontext.Value) map[string]jsontext.Value {
	if kind := v.Kind(); kind != '{' && kind != '[' || !v.IsValid() {
		return nil
	}
	members := map[string]jsontext.Value{}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(v))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		if len(members) == maxDiffMembers {
			return nil
		}
		name := strconv.Itoa(len(members))
		if v.Kind() == '{' {
			var raw jsontext.Value
			if raw, err = decoder.ReadValue(); err != nil || json.Unmarshal(raw, &name) != nil {
				return nil
			}
		}
		var value jsontext.Value
		value, err = decoder.ReadValue()
		members[name] = value.Clone()
	}
	if err != nil {
		return nil
	}
	return members
}

// quoteOneEntry reports whether two JSON values are the hashes that one entry has in the old copy and in the new.
func (d *differ) quoteOneEntry(before, after jsontext.Value) bool {
	var oldHash, newHash merkle.Hash
	if before.Kind() != '"' || after.Kind() != '"' ||
		json.Unmarshal(before, &oldHash) != nil || json.Unmarshal(after, &newHash) != nil || oldHash == newHash {
		return false
	}
	olds := d.old.imprints
	if d.byHash == nil {
		d.byHash = make([]int32, len(olds))
		for i := range d.byHash {
			d.byHash[i] = int32(i)
		}
		slices.SortFunc(d.byHash, func(x, y int32) int { return cmp.Compare(olds[x].hash, olds[y].hash) })
	}
	k, found := slices.BinarySearchFunc(d.byHash, d.imprinter.short(oldHash), func(i int32, hash uint64) int {
		return cmp.Compare(olds[i].hash, hash)
	})
	if !found {
		return false
	}
	quoted := olds[d.byHash[k]]
	return quoted.fate != alone && d.new.imprints[quoted.partner].hash == d.imprinter.short(newHash)
}
