package proof

import (
	"context"
	"errors"
	"fmt"

	"github.com/anchorlog/anchorlog/chain"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/merkle"
)

// A Verdict is how a check ends. Each but Verified is also a target for errors.Is.
type Verdict int

const (
	// Unverified means that it could not be checked. It is the zero value, and never a pass.
	Unverified Verdict = iota
	// Verified means that all that was asked was checked against the chain, and holds.
	Verified
	// Mismatch means that the evidence contradicts itself or the chain.
	Mismatch
	// Malformed means that the input is not that kind of file, or is past a limit.
	Malformed
)

// String returns the verdict's name in lower case.
func (v Verdict) String() string {
	switch v {
	case Verified:
		return "verified"
	case Mismatch:
		return "mismatch"
	case Malformed:
		return "malformed"
	}
	return "unverified"
}

// Error returns the verdict's name.
func (v Verdict) Error() string { return v.String() }

// MarshalText returns the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a verdict's name.
func (v *Verdict) UnmarshalText(text []byte) error {
	for *v = Malformed; *v != Unverified && v.String() != string(text); {
		*v--
	}
	if v.String() != string(text) {
		return fmt.Errorf("%.40q is not a verdict", text)
	}
	return nil
}

// Errorf returns an error with this verdict and a code. The format may wrap a cause with %w.
func (v Verdict) Errorf(code, format string, args ...any) *Error {
	if v != Mismatch && v != Malformed {
		v = Unverified
	}
	err := fmt.Errorf(format, args...)
	return &Error{Verdict: v, Code: code, Message: err.Error(), Err: errors.Unwrap(err)}
}

// An Error says why something is not verified. Evidence that does not apply is zero.
type Error struct {
	Verdict Verdict
	// Code names the cause, such as broken-chain. Codes are stable; messages are not.
	Code    string
	Message string
	// Entry is the number of the entry at fault. If LastEntry is set too, the fault lies somewhere
	// from Entry to LastEntry.
	Entry, LastEntry uint64
	// Anchor is the number of the anchor at fault.
	Anchor uint64
	// Anchored is the root on the chain, and Computed is the one that the evidence gives.
	Anchored, Computed merkle.Hash
	// Err is the cause, if another error is.
	Err error
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause. A cause's own verdict is left out, so that errors.Is finds only one.
func (e *Error) Unwrap() error {
	if inner, ok := errors.AsType[*Error](e.Err); ok {
		return inner.Unwrap()
	}
	return e.Err
}

// Is reports whether target is the error's verdict.
func (e *Error) Is(target error) bool { return target == e.Verdict }

// at names the entry at fault.
func (e *Error) at(entry uint64) *Error {
	e.Entry = entry
	return e
}

// Classify gives any error its verdict and code. One that has none is [Unverified], and joined
// errors have their worst. For nil it returns a nil *Error, which must not be returned as an error.
func Classify(err error) *Error {
	if err == nil {
		return nil
	}
	if err == (*Error)(nil) { //nolint:errorlint // its methods would panic
		return Unverified.Errorf("unclassified", "a nil *proof.Error was passed as an error")
	}
	if known := stated(err); known != nil {
		if known.Message == err.Error() {
			return known
		}
		wrapped := *known
		wrapped.Message = err.Error()
		return &wrapped
	}
	if format, ok := errors.AsType[*chain.FormatError](err); ok {
		return Malformed.Errorf(format.Cause, "%w", err).at(format.Number)
	}
	if format, ok := errors.AsType[*jsonfile.Error](err); ok {
		return Malformed.Errorf(format.Code, "%w", err)
	}
	if link, ok := errors.AsType[*chain.LinkError](err); ok {
		return Mismatch.Errorf("broken-chain", "%w", err).at(link.Number)
	}
	switch {
	case errors.Is(err, merkle.ErrProof):
		return Mismatch.Errorf("wrong-path", "%w", err)
	case errors.Is(err, chain.ErrChanged):
		return Unverified.Errorf("file-changed", "%w", err)
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Unverified.Errorf("cancelled", "%w", err)
	}
	return Unverified.Errorf("unclassified", "%w", err)
}

// stated returns the worst verdict that err is or wraps, or nil if it has none.
func stated(err error) (worst *Error) {
	switch err := err.(type) { //nolint:errorlint // this is the walk through the wrapped errors
	case *Error:
		if err != nil && err.Verdict != Verified {
			return err
		}
	case Verdict:
		return err.Errorf("unclassified", "%v", err)
	case interface{ Unwrap() error }:
		return stated(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			worst = worse(worst, stated(part))
		}
	}
	return worst
}

func worse(a, b *Error) *Error {
	if a == nil || b != nil && b.Verdict > a.Verdict {
		return b
	}
	return a
}

// VerdictOf returns [Verified] for nil, and for any other error the verdict that [Classify] gives it.
func VerdictOf(err error) Verdict {
	if err == nil {
		return Verified
	}
	return Classify(err).Verdict
}

// Worst returns the first of the errors whose verdict ranks highest, or nil if all are nil.
// Malformed outranks Mismatch, which outranks Unverified.
func Worst(errs ...error) error {
	var worst *Error
	for _, err := range errs {
		worst = worse(worst, Classify(err))
	}
	if worst == nil {
		return nil
	}
	return worst
}
