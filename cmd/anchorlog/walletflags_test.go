package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestLimitsOnKeyFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	for size, refused := range map[int]bool{64 << 10: false, 64<<10 + 1: true} {
		if err := os.WriteFile(path, make([]byte, size), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readSecretFile("--keystore", path); (err != nil) != refused {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
	for parameters, refused := range map[string]bool{
		`"n":262144,"r":8,"p":16,"dklen":32`: false,
		`"n":262144,"r":8,"p":17,"dklen":32`: true,
		`"n":1099511627776,"r":8,"p":1`:      true,
		`"c":4194304`:                        false,
		`"c":4194305`:                        true,
		`"c":1,"dklen":1e12`:                 true,
	} {
		if tooCostly([]byte(`{"Crypto":{"kdfparams":{`+parameters+`}}}`)) != refused {
			t.Errorf("%s: want refused %t", parameters, refused)
		}
	}
}
