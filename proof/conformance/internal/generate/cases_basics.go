package main

import (
	"fmt"
	"slices"

	"github.com/anchorlog/anchorlog/proof/conformance"
)

var noQuestion conformance.Question

func canonicalCases(s *suite) {
	form := func(name, scenario, input, want string) { s.add(name, scenario, noQuestion, input, gives(want)) }
	refused := func(name, scenario, input, code string) { s.add(name, scenario, noQuestion, input, malformed(code)) }

	s.matters = "One different byte gives another hash, so honest entries would look forged."
	form("white-space", "White space between all tokens.", " {\r\n\t\"a\" : [ 1 , true , null ] , \"b\" : { } }\n", `{"a":[1,true,null],"b":{}}`)
	form("nested-order", "Keys out of order at two depths; lists keep theirs.", `{"b":[{"z":1,"y":2},0],"a":{"d":1,"c":2}}`, `{"a":{"c":2,"d":1},"b":[{"y":2,"z":1},0]}`)
	form("case-and-digits", "Keys that a locale, or JavaScript's objects, would order otherwise.", `{"a":0,"B":0,"2":0,"10":0,"":0,"_":0,"aa":0}`, `{"":0,"10":0,"2":0,"B":0,"_":0,"a":0,"aa":0}`)
	form("astral-key", "U+FB01 sorts before U+1F680 by code point, and after it by UTF-16 unit as in RFC 8785.", "{\"🚀\":1,\"\ufb01\":2}", "{\"\ufb01\":2,\"🚀\":1}")
	form("escaped-key", "Keys sort by their characters, not by their escapes.", `{"A":1,"\n":2,"\"":3,"\u0042":4}`, `{"\n":2,"\"":3,"A":1,"B":4}`)
	form("short-escapes", "The seven characters that have a short escape, spelled the long way.", `"\u0022\u005c\u0008\u000c\u000a\u000d\u0009"`, `"\"\\\b\f\n\r\t"`)
	form("control-characters", "Other control characters take lower-case hex.", `"\u0000\u000B\u001F"`, `"\u0000\u000b\u001f"`)
	form("html", "Slashes and HTML's special characters stay raw.", `"\/\u003c\u003e\u0026\u0027"`, `"/<>&'"`)
	form("line-separators", "U+007F, U+2028 and U+2029 stay raw.", `"\u007f\u2028\u2029"`, "\"\x7f\u2028\u2029\"")
	form("surrogate-pair", "An escaped pair is one raw character.", `"\ud83d\uDE80 caf\u00e9"`, `"🚀 café"`)
	form("no-normalization", "A composed and a decomposed letter stay two keys.", `{"\u00e9":1,"e\u0301":2}`, "{\"e\u0301\":2,\"\u00e9\":1}")
	form("large-integers", "Integers that a float cannot hold keep every digit.", `[9007199254740993, -123456789012345678901234567890]`, `[9007199254740993,-123456789012345678901234567890]`)
	form("number-text", "Numbers keep their spelling, where RFC 8785 would rewrite it.", `[1.50, 1.0, -0, 1E3, 1e-7, 1e400]`, `[1.50,1.0,-0,1E3,1e-7,1e400]`)
	form("deepest", "Lists nested 256 deep, which is the limit.", nested(256), nested(256))

	s.matters = "Such text has no one meaning, so two readers could see different values under one hash."
	refused("repeated-key", "A key occurs twice in an inner object.", `{"a":{"b":1,"b":2}}`, "repeated-key")
	refused("repeated-key-escaped", "A key occurs twice, once as an escape.", `{"a":1,"\u0061":2}`, "repeated-key")
	refused("lone-surrogate", "Half of a surrogate pair.", `"\ud83d"`, "not-json")
	refused("invalid-utf8", "A Latin-1 byte in a string.", "\"caf\xe9\"", "not-json")
	refused("not-a-number", "NaN, which Python reads and writes.", `[NaN]`, "not-json")
	refused("two-values", "A second value follows the first.", `{} {}`, "not-json")
	s.matters = limitsMatter
	refused("too-deep", "Lists nested 257 deep.", nested(257), "too-deep")
}

const limitsMatter = "Checkers must draw the limit at one place, and a small input must not exhaust them."

func leaves(n int) (leaves []string) {
	for i := range n {
		leaves = append(leaves, sum(fmt.Sprint("leaf ", i)))
	}
	return leaves
}

func rootCases(s *suite) {
	s.matters = "With another tree than RFC 9162's, no honest journal matches its anchors."
	for n, scenario := range map[int]string{
		0:  "No leaves: the hash of no bytes.",
		1:  "One leaf, which is hashed with its prefix.",
		2:  "Two leaves under one node.",
		3:  "Three leaves: the odd one is not doubled as in Bitcoin.",
		6:  "Six leaves split into four and two, not into halves.",
		8:  "A complete tree.",
		13: "Three complete subtrees, joined from the right.",
	} {
		s.add(fmt.Sprintf("size-%02d", n), scenario, noQuestion, leaves(n), gives(treeRoot(leaves(n))))
	}
}

func inclusionCases(s *suite) {
	claim := func(index, size int) object {
		l := leaves(size)
		return object{{"leaf", l[index]}, {"index", index}, {"size", size}, {"root", treeRoot(l)}, {"proof", treePath(l, index)}}
	}
	s.matters = honestMatters
	s.add("only-leaf", "A tree of one leaf has an empty path.", noQuestion, claim(0, 1), verified)
	s.add("first-leaf", "The first of seven leaves.", noQuestion, claim(0, 7), verified)
	s.add("inner-leaf", "The sixth of seven leaves.", noQuestion, claim(5, 7), verified)
	s.add("right-edge", "The last of thirteen leaves, whose path skips two levels.", noQuestion, claim(12, 13), verified)
	huge := sum("\x01" + unhex(zeros) + unhex(treeRoot(leaves(1))))
	s.add("large-tree", "The last of 2^32 + 1 leaves, past the reach of 32-bit shifts.", noQuestion,
		object{{"leaf", leaves(1)[0]}, {"index", raw("4294967296")}, {"size", raw("4294967297")}, {"root", huge}, {"proof", []string{zeros}}}, verified)

	s.matters = "A path that is accepted loosely proves an entry at a place where it is not."
	honest, wrong := claim(5, 7), mismatch("wrong-path")
	path := honest.get("proof").([]string)
	reversed := slices.Clone(path)
	slices.Reverse(reversed)
	s.add("other-leaf", "The path of one leaf with another leaf.", noQuestion, honest.with("leaf", leaves(7)[4]), wrong)
	s.add("other-index", "The path of one leaf with its sibling's index.", noQuestion, honest.with("index", 4), wrong)
	s.add("reversed-path", "The path runs from the root down.", noQuestion, honest.with("proof", reversed), wrong)
	s.add("path-too-long", "A hash follows the end of a good path.", noQuestion, honest.with("proof", append(slices.Clone(path), zeros)), wrong)
	s.add("path-too-short", "The path and root of a subtree, under the size of the whole tree.", noQuestion, claim(1, 4).with("size", 7), wrong)
	s.add("index-at-size", "Index 1 in a tree of one leaf.", noQuestion, claim(0, 1).with("index", 1), wrong)
	s.add("empty-tree", "A leaf in a tree of size 0.", noQuestion, claim(0, 1).with("size", 0), wrong)
}
