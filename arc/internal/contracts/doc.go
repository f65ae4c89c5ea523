// Package contracts holds our Solidity sources, and the bindings and bytecode generated from them.
package contracts

//go:generate go -C ../../../internal/dev run ./gen arc/internal/contracts
