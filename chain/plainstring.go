package chain

import (
	"encoding/binary"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A plain string is spelled canonically and has no escape but \" and \\. The body of an entry is
// one, unless the file was saved again. An automaton recognises it, UTF-8 included.
//
// Each state is a bit offset. The row for a byte holds, at that offset, the state that follows,
// so a step is one shift and no branch.
const (
	stopped = 6 * iota // at the closing quote, or at anything that is not plain
	inText
	afterBackslash
	need1 // continuation bytes to come
	need2
	need3
	afterE0 // the four first bytes that narrow the second, in RFC 3629, section 4
	afterED
	afterF0
	afterF4

	stateMask = 63
)

var steps = func() (rows [256]uint64) {
	for _, rule := range []struct{ from, low, high, to int }{
		{inText, ' ', '"' - 1, inText},
		{inText, '"' + 1, '\\' - 1, inText},
		{inText, '\\', '\\', afterBackslash},
		{inText, '\\' + 1, 0x7F, inText},
		{afterBackslash, '"', '"', inText},
		{afterBackslash, '\\', '\\', inText},
		{inText, 0xC2, 0xDF, need1},
		{inText, 0xE0, 0xE0, afterE0},
		{inText, 0xE1, 0xEC, need2},
		{inText, 0xED, 0xED, afterED},
		{inText, 0xEE, 0xEF, need2},
		{inText, 0xF0, 0xF0, afterF0},
		{inText, 0xF1, 0xF3, need3},
		{inText, 0xF4, 0xF4, afterF4},
		{afterE0, 0xA0, 0xBF, need1},
		{afterED, 0x80, 0x9F, need1},
		{afterF0, 0x90, 0xBF, need2},
		{afterF4, 0x80, 0x8F, need2},
		{need3, 0x80, 0xBF, need2},
		{need2, 0x80, 0xBF, need1},
		{need1, 0x80, 0xBF, inText},
	} {
		for b := rule.low; b <= rule.high; b++ {
			rows[b] |= uint64(rule.to) << rule.from
		}
	}
	return rows
}()

func step(state uint64, b byte) uint64 { return steps[b] >> (state & stateMask) }

// pairSteps holds a row for every two bytes, which halves the steps. Text touches few of its rows.
var pairSteps = sync.OnceValue(func() *[1 << 16]uint64 {
	pairs := new([1 << 16]uint64)
	for second := range 256 {
		rows := pairs[second<<8:][:256]
		if second > 0 && steps[second] == steps[second-1] {
			copy(rows, pairs[(second-1)<<8:])
			continue
		}
		for first := range rows {
			for state := uint64(inText); state <= afterF4; state += inText {
				rows[first] |= step(step(state, byte(first)), byte(second)) & stateMask << state
			}
		}
	}
	return pairs
})

// plainRun returns how many bytes at the start of text are plain, and the state after them.
func plainRun(text []byte) (n int, state uint64) {
	state = inText
	pairs := pairSteps()
	step4 := func(state uint64, b []byte) uint64 {
		state = pairs[binary.LittleEndian.Uint16(b)] >> (state & stateMask)
		return pairs[binary.LittleEndian.Uint16(b[2:])] >> (state & stateMask)
	}
	for ; len(text)-n >= 16; n += 16 {
		b := (*[16]byte)(text[n:])
		next := step4(step4(step4(step4(state, b[:]), b[4:]), b[8:]), b[12:])
		if next&stateMask == stopped {
			break
		}
		state = next
	}
	for ; n < len(text); n++ {
		next := step(state, text[n])
		if next&stateMask == stopped {
			break
		}
		state = next
	}
	return n, state & stateMask
}

// scanString returns the canonical spelling of the JSON string that text begins with, and the
// length that it has in text; that is 0 if there is no whole, valid string. A plain string is
// returned in place. Any other is appended to *scratch, with its escapes respelled.
func scanString(text []byte, scratch *[]byte) (canonical []byte, length int) {
	if len(text) == 0 || text[0] != '"' {
		return nil, 0
	}
	start, copied := len(*scratch), 0
	for at := 1; ; {
		n, state := plainRun(text[at:])
		at += n
		switch {
		case at == len(text):
			return nil, 0
		case state == inText && text[at] == '"' && copied == 0:
			return text[:at+1], at + 1
		case state == inText && text[at] == '"':
			*scratch = append(*scratch, text[copied:at+1]...)
			return (*scratch)[start:], at + 1
		case state != afterBackslash:
			return nil, 0
		}
		at--
		*scratch = append(*scratch, text[copied:at]...)
		if n = respell(text[at:], scratch); n == 0 {
			return nil, 0
		}
		at += n
		copied = at
	}
}

// respell appends the canonical form of the escapes that text begins with, and returns their
// length, or 0 if they are not valid.
func respell(text []byte, scratch *[]byte) (length int) {
	// Python saves all that is not ASCII so, and the canonical form of such a character is itself.
	out := *scratch
	for r, n := escapedRune(text); r >= utf8.RuneSelf; r, n = escapedRune(text[length:]) {
		out, length = utf8.AppendRune(out, r), length+n
	}
	if *scratch = out; length > 0 {
		return length
	}
	if length = len(`\n`); text[1] == 'u' {
		length = min(unitLength, len(text))
	}
	var quotedSpace, decodedSpace [16]byte
	quoted := append(append(append(quotedSpace[:0], '"'), text[:length]...), '"')
	decoded, err := jsontext.AppendUnquote(decodedSpace[:0], quoted)
	if err != nil {
		return 0
	}
	quoted, _ = jsontext.AppendQuote(quoted[:0], decoded)
	*scratch = append(*scratch, quoted[1:len(quoted)-1]...)
	return length
}

const unitLength = len(`\uXXXX`)

// escapedRune reads one \uXXXX, or a surrogate pair of them. For anything else the rune is negative.
func escapedRune(text []byte) (r rune, length int) {
	if r = escapedUnit(text); !utf16.IsSurrogate(r) {
		return r, unitLength
	}
	if r = utf16.DecodeRune(r, escapedUnit(text[unitLength:])); r == utf8.RuneError {
		return -1, 0
	}
	return r, 2 * unitLength
}

// escapedUnit is negative if text does not begin with \uXXXX.
func escapedUnit(text []byte) rune {
	if len(text) < unitLength || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	return hexDigits[text[2]]<<12 | hexDigits[text[3]]<<8 | hexDigits[text[4]]<<4 | hexDigits[text[5]]
}

// hexDigits holds each digit's value, and -1 for any other byte.
var hexDigits = func() (values [256]rune) {
	for b := range values {
		values[b] = rune(max(strings.IndexByte("0123456789abcdef", byte(b)), strings.IndexByte("0123456789ABCDEF", byte(b))))
	}
	return values
}()
