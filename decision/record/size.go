package record

import (
	"crypto/sha256"
	"fmt"
	"unicode/utf8"
)

// These keep a SESSION below chain.MaxEntrySize whatever the agent meets, so that no commit fails for its size.
// Rooms are in bytes of the hashed text.
const (
	maxCalls   = 10_000
	maxChoices = 1_000

	traceRoom   = 8 << 20  // all arguments and answers together
	leastRoom   = 128      // each of them when that is used up, and a tool's name
	noteRoom    = 64 << 10 // any other text
	summaryRoom = 4 << 10  // a reason or a supplier, which the verifier contract decodes within a call's gas
)

// writtenSize returns no less than what text takes in the hashed text, where it is escaped twice.
func writtenSize(text string) int {
	size := 0
	for i := range len(text) {
		size += byteSize(text[i])
	}
	return size
}

func byteSize(b byte) int {
	switch {
	case b == '"' || b == '\\' || b == '\n' || b == '\t' || b == '\r':
		return len(`\\\"`)
	case b < ' ':
		return len(`\\u0000`)
	}
	return 1
}

// cut returns text if it fits the room. Otherwise it returns its start, and the size and hash of the whole,
// by which whoever kept the whole can still show that it is the one.
func cut(text string, room int) string {
	if writtenSize(text) <= room {
		return text
	}
	mark := fmt.Sprintf("[cut from %d bytes with SHA-256 %x]", len(text), sha256.Sum256([]byte(text)))
	end := 0
	for room -= len(mark); room >= byteSize(text[end]); end++ {
		room -= byteSize(text[end])
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}
