package arweave

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// ANS-104's signature type for Ethereum keys, and the size of both its signatures and its public keys.
const (
	ethereum     = 3
	ethereumSize = 65
)

var tags = [][2]string{{"Content-Type", "application/octet-stream"}, {"App-Name", "anchorlog"}}

// signItem returns the id of an ANS-104 data item, and its bytes up to its data, which has this size and SHA-384.
func signItem(ctx context.Context, signer Signer, size int64, digest []byte) (header []byte, id string, err error) {
	owner := signer.PublicKey()
	if len(owner) != ethereumSize || owner[0] != 4 {
		return nil, "", errors.New("the signer's public key must be uncompressed, in 65 bytes")
	}
	anchor := []byte(rand.Text() + rand.Text())[:32] // makes each item new; text, since some readers decode it as such
	tagBytes := encodeTags()
	signature, err := signer.SignMessage(ctx, hashList(
		hashBlob([]byte("dataitem")), hashBlob([]byte("1")), hashBlob([]byte(strconv.Itoa(ethereum))),
		hashBlob(owner), hashBlob(nil), hashBlob(anchor), hashBlob(tagBytes), tagDigest(size, digest),
	))
	if err != nil {
		return nil, "", fmt.Errorf("signing the data item: %w", err)
	}
	if len(signature) != ethereumSize || signature[64] != 27 && signature[64] != 28 {
		return nil, "", errors.New("the signer's signature must have 65 bytes, and end in 27 or 28")
	}
	const noTarget, hasAnchor = 0, 1
	header = slices.Concat(
		binary.LittleEndian.AppendUint16(nil, ethereum), signature, owner, []byte{noTarget, hasAnchor}, anchor,
		binary.LittleEndian.AppendUint64(nil, uint64(len(tags))),
		binary.LittleEndian.AppendUint64(nil, uint64(len(tagBytes))), tagBytes,
	)
	sum := sha256.Sum256(signature)
	return header, base64.RawURLEncoding.EncodeToString(sum[:]), nil
}

// encodeTags writes the tags as an Avro array, whose numbers are Go's signed varints.
func encodeTags() []byte {
	out := binary.AppendVarint(nil, int64(len(tags)))
	for _, tag := range tags {
		for _, text := range tag {
			out = append(binary.AppendVarint(out, int64(len(text))), text...)
		}
	}
	return append(out, 0)
}

// The functions below are Arweave's deep hash.

func sha384(parts ...[]byte) []byte {
	sum := sha512.Sum384(slices.Concat(parts...))
	return sum[:]
}

func hashBlob(data []byte) []byte { return tagDigest(int64(len(data)), sha384(data)) }

func tagDigest(size int64, digest []byte) []byte {
	return sha384(sha384(fmt.Appendf(nil, "blob%d", size)), digest)
}

func hashList(hashes ...[]byte) []byte {
	sum := sha384(fmt.Appendf(nil, "list%d", len(hashes)))
	for _, h := range hashes {
		sum = sha384(sum, h)
	}
	return sum
}
