package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"regexp"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/anchorlog/anchorlog/arc"
	"github.com/anchorlog/anchorlog/arc/anchorer"
	"github.com/anchorlog/anchorlog/internal/jsonfile"
	"github.com/anchorlog/anchorlog/proof"
)

const (
	keyVariable      = "ANCHORLOG_PRIVATE_KEY"
	passwordVariable = "ANCHORLOG_KEYSTORE_PASSWORD"
	maxSecretFile    = 64 << 10
)

const walletHelp = `The key comes from --keystore, or else from $` + keyVariable + ` (64 hex digits). No flag
takes a key or a password, since other users of a machine can read a command line.`

// walletFlags are the flags of every command that sends a transaction.
type walletFlags struct {
	keystore, passwordFile, maxFee string
	exclusive                      bool
}

func (f *walletFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.keystore, "keystore", "", "the encrypted key `file`, as geth and cast write it")
	cmd.Flags().StringVar(&f.passwordFile, "password-file", "", "a `file` whose first line is the keystore's password (default $"+passwordVariable+", or a prompt)")
	cmd.Flags().StringVar(&f.maxFee, "max-fee", "1", "the most that one transaction may cost, as an `amount` of the chain's coin: on Arc, USDC")
	cmd.Flags().BoolVar(&f.exclusive, "exclusive-wallet", false, "nothing else sends from this key, so replace any transaction of its that is stuck")
}

func (f *walletFlags) wallet(cmd *cobra.Command, reader *arc.Reader) (*anchorer.Wallet, error) {
	parts := regexp.MustCompile(`^(\d{1,12})(?:\.(\d{1,18}))?$`).FindStringSubmatch(f.maxFee)
	if parts == nil {
		return nil, usageError("--max-fee is a decimal amount, such as 0.25")
	}
	signer, err := f.signer(cmd)
	if err != nil {
		return nil, err
	}
	wallet := anchorer.NewWallet(reader, signer)
	wallet.MaxFee, _ = new(big.Int).SetString(parts[1]+parts[2]+strings.Repeat("0", 18-len(parts[2])), 10)
	wallet.Exclusive = f.exclusive
	return wallet, nil
}

func (f *walletFlags) signer(cmd *cobra.Command) (anchorer.Signer, error) {
	if f.keystore == "" {
		if os.Getenv(keyVariable) == "" || f.passwordFile != "" {
			return nil, usageError("give the key with --keystore, or in $%s", keyVariable)
		}
		signer, err := anchorer.ParseKey(os.Getenv(keyVariable))
		if err != nil {
			return nil, fmt.Errorf("$%s: %w", keyVariable, err)
		}
		return signer, nil
	}
	file, err := readSecretFile("--keystore", f.keystore)
	if err != nil {
		return nil, err
	}
	password, err := f.password(cmd)
	if err != nil {
		return nil, err
	}
	return decryptKey(file, password)
}

func (f *walletFlags) password(cmd *cobra.Command) (string, error) {
	if f.passwordFile != "" {
		text, err := readSecretFile("--password-file", f.passwordFile)
		line, _, _ := strings.Cut(string(text), "\n")
		return strings.TrimSuffix(line, "\r"), err
	}
	if password, set := os.LookupEnv(passwordVariable); set {
		return password, nil
	}
	if !isTerminal(os.Stdin) {
		return "", usageError("give the keystore's password with --password-file, or in $%s", passwordVariable)
	}
	return askPassword(cmd)
}

// askPassword turns the terminal's echo back on after Ctrl-C too.
func askPassword(cmd *cobra.Command) (string, error) {
	terminal := int(os.Stdin.Fd())
	state, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	cmd.PrintErr("Password of the keystore: ")
	defer cmd.PrintErrln()
	var password []byte
	read := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(terminal)
		read <- err
	}()
	select {
	case err := <-read:
		return string(password), err
	case <-cmd.Context().Done():
		return "", errors.Join(cmd.Context().Err(), term.Restore(terminal, state))
	}
}

// readSecretFile does not quote the path, which may be the secret itself.
func readSecretFile(flag, path string) (text []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(jsonfile.Text(file), maxSecretFile+1))
	}
	if withPath, ok := errors.AsType[*os.PathError](err); ok {
		err = withPath.Err
	}
	if err != nil {
		return nil, proof.Malformed.Errorf("cannot-open", "the file given to %s: %w", flag, err)
	}
	if len(text) > maxSecretFile {
		return nil, proof.Malformed.Errorf("bad-key", "the file given to %s is over %d KiB", flag, maxSecretFile>>10)
	}
	return text, nil
}

// tooCostly finds the parameters with which deriving the key would exhaust memory or never end.
// It decodes as go-ethereum does, so that both see the same ones.
func tooCostly(file []byte) bool {
	var key struct{ Crypto keystore.CryptoJSON }
	_ = json.Unmarshal(file, &key) // decrypting reports a damaged file
	get := func(name string) float64 {
		value, _ := key.Crypto.KDFParams[name].(float64)
		return value
	}
	const usual = keystore.StandardScryptN
	return get("n")*get("r")*get("p") > 16*usual*8 || get("c") > 16*usual || get("dklen") > 16*32
}

func decryptKey(file []byte, password string) (signer anchorer.Signer, err error) {
	notKeystore := proof.Malformed.Errorf("bad-key", "the file given to --keystore is not an encrypted key file")
	defer func() {
		if recover() != nil { // go-ethereum panics on a file that lacks a parameter
			signer, err = nil, notKeystore
		}
	}()
	if tooCostly(file) {
		return nil, proof.Malformed.Errorf("bad-key", "the keystore asks for over 16 times the usual work to derive its key")
	}
	key, err := keystore.DecryptKey(file, password)
	switch {
	case errors.Is(err, keystore.ErrDecrypt):
		return nil, proof.Malformed.Errorf("wrong-password", "the password does not open the keystore")
	case err != nil: // which may quote the file, and that may be a bare key
		return nil, notKeystore
	}
	return anchorer.Key(key.PrivateKey), nil
}
