//go:build !unix

package child

import "os/exec"

// killWithChildren has no process groups to use here: only the program itself is killed.
func killWithChildren(*exec.Cmd) {}
