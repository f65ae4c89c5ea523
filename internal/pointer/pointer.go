// Package pointer copies optional values.
package pointer

// Clone returns a pointer to a copy of *p, or nil for nil.
func Clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
