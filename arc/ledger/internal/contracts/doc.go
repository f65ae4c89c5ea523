// Package contracts holds the checkpoint ledger's Solidity, with its generated bindings and bytecode.
package contracts

//go:generate go -C ../../../../internal/dev run ./gen arc/ledger/internal/contracts
