package bundle

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"

	"filippo.io/age"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Key is the one secret that all of a person's machines share. It is an age
// identity. Its recipient would let anyone write bundles, and is never shown or stored.
type Key struct {
	identity *age.X25519Identity
	names    cipher.Block
}

// The ends of objects' names.
const (
	bundleSuffix = ".bundle"
	markSuffix   = ".ctx-sync"
)

// NewKey returns a random key.
func NewKey() *Key {
	//nolint:staticcheck // The public half is as secret as the key, so a quantum computer has nothing to start from.
	identity, _ := age.GenerateX25519Identity() // it fails only if crypto/rand does, which never does
	return keyOf(identity)
}

// ParseKey reads a key as Text gives it. Blank lines and comments may surround it.
func ParseKey(text string) (*Key, error) {
	text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), text) // what is not text is no key
	for line := range strings.Lines(text) {
		if identity, err := age.ParseX25519Identity(strings.TrimSpace(line)); err == nil {
			return keyOf(identity), nil
		}
	}
	return nil, errors.New("it holds no sync key, which is one line that starts with AGE-SECRET-KEY-1")
}

func keyOf(identity *age.X25519Identity) *Key {
	k := &Key{identity: identity}
	k.names, _ = aes.NewCipher(k.derive("ctx sync names", 32)) // the size is valid
	return k
}

func (k *Key) derive(purpose string, size int) []byte {
	derived, _ := hkdf.Key(sha256.New, []byte(k.Text()), nil, purpose, size) // the sizes are valid
	return derived
}

// Text is the key in the form that a person saves.
func (k *Key) Text() string { return k.identity.String() }

// Mark is the name of an empty object that says that a remote was set up with this key.
func (k *Key) Mark() string { return hex.EncodeToString(k.derive("ctx sync mark", 16)) + markSuffix }

// IsMark reports the Mark of any key.
func IsMark(name string) bool { return hasForm(name, markSuffix) }

// IsName reports a name that a bundle could have.
func IsName(name string) bool { return hasForm(name, bundleSuffix) }

func hasForm(name, suffix string) bool {
	digits, ok := strings.CutSuffix(name, suffix)
	return ok && len(digits) == 2*aes.BlockSize && strings.Trim(digits, "0123456789abcdef") == ""
}

// NewName returns a name that looks random without the key: one AES block of a
// rank and eight random bytes. So a listing tells in which order to read.
func (k *Key) NewName(rank uint64) string {
	var block [aes.BlockSize]byte
	binary.BigEndian.PutUint64(block[:], rank)
	_, _ = rand.Read(block[8:]) // it never fails
	k.names.Encrypt(block[:], block[:])
	return hex.EncodeToString(block[:]) + bundleSuffix
}

// Rank returns the rank in a name that passes IsName.
func (k *Key) Rank(name string) uint64 {
	block, _ := hex.DecodeString(name[:2*aes.BlockSize])
	k.names.Decrypt(block, block)
	return binary.BigEndian.Uint64(block)
}
