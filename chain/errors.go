package chain

import (
	"errors"
	"fmt"

	"github.com/anchorlog/anchorlog/internal/jsonfile"
)

// A FormatError means that a file is not a journal, or that an entry or a value has no valid form.
type FormatError struct {
	// Cause is not-json, repeated-key, missing-field, wrong-type, too-large or too-deep.
	Cause string
	// Number is the entry at fault, or 0.
	Number uint64
	Err    error
}

// Error names the entry and the cause.
func (e *FormatError) Error() string {
	if e.Number == 0 {
		return e.Err.Error()
	}
	return fmt.Sprintf("entry %d: %v", e.Number, e.Err)
}

// Unwrap returns Err.
func (e *FormatError) Unwrap() error { return e.Err }

func formatError(number uint64, err error) error {
	fault := jsonfile.Fault(err)
	return &FormatError{Cause: fault.Code, Number: number, Err: fault}
}

// A LinkError names the first entry whose hash does not follow from its content and the hash before it.
type LinkError struct {
	Number uint64
}

// Error names the entry.
func (e *LinkError) Error() string {
	return fmt.Sprintf("the hash chain breaks at entry %d: its hash does not follow from its text and the entry before it", e.Number)
}

// ErrChanged means that a file, read a second time, no longer holds what it held at first.
var ErrChanged = errors.New("the file changed while it was being read")

var (
	errEntrySize = jsonfile.Errorf(jsonfile.TooLarge, "the entry is over the limit of %d MiB", MaxEntrySize>>20)
	errValueSize = jsonfile.Errorf(jsonfile.TooLarge, "one value takes over %d MiB of the file", maxValueSize>>20)
	errUTF8      = jsonfile.Errorf(jsonfile.NotJSON, "the text is not valid UTF-8")
)
