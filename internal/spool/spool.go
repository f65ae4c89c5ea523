// Package spool holds a stream that has to be read twice.
package spool

import "os"

// A File is a private temporary file that goes away when it is closed.
type File struct {
	*os.File
	named bool
}

// New returns an empty File. Where the system allows it, the file has no name, so a crash leaves nothing behind.
func New() (*File, error) {
	f, err := os.CreateTemp("", "anchorlog-")
	if err != nil {
		return nil, err
	}
	return &File{f, os.Remove(f.Name()) != nil}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	if f.named {
		defer os.Remove(f.Name())
	}
	return f.File.Close()
}
