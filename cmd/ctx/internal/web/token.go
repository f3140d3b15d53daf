package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"sync"
	"time"
)

// A token is signed with the server's key, which lies in the data root. So a later
// `ctx web` makes a link without asking anything of whatever listens on the port.
//
//	when it was made, in Unix seconds (8) | random (8) | HMAC-SHA256 of those, cut (16)
const (
	signedBytes = 16
	tokenBytes  = 32
	// tokenLife is how long a link that nobody has opened stays good.
	tokenLife = 24 * time.Hour
)

func newToken(key []byte, now time.Time) string {
	signed := make([]byte, signedBytes)
	binary.BigEndian.PutUint64(signed, uint64(now.Unix()))
	rand.Read(signed[8:])
	return hex.EncodeToString(append(signed, signature(key, signed)...))
}

func signature(key, signed []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(signed)
	return mac.Sum(nil)[:tokenBytes-signedBytes]
}

// tokens accepts each token of a key once.
type tokens struct {
	key   []byte
	mu    sync.Mutex
	spent map[string]bool // by their bytes, since hex has several spellings
}

// spend reports whether a token is good, and makes it worthless.
func (t *tokens) spend(token string, now time.Time) bool {
	raw, err := hex.DecodeString(token)
	if err != nil || len(raw) != tokenBytes || !hmac.Equal(raw[signedBytes:], signature(t.key, raw[:signedBytes])) {
		return false
	}
	if now.Sub(time.Unix(int64(binary.BigEndian.Uint64(raw)), 0)) > tokenLife {
		return false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.spent[string(raw)] {
		return false
	}
	t.spent[string(raw)] = true
	return true
}
