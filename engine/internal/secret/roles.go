package secret

import (
	"strings"
	"sync"
)

// A role is a set of the things that a word says about the name it is part of.
type role uint8

const (
	// aboutWord is the last word of a name that is about a credential without holding one, as in TOKEN_URL.
	aboutWord role = 1 << iota
	// variantWord is the last word of a name that only says which credential it is, as in API_KEY_PROD.
	variantWord
	// otherWord is the word before a stem that makes it something else, as in publicKey.
	otherWord
	// interfaceWord is the word before "password" in the name of a button, a message or a switch, as in showPassword.
	interfaceWord
	// privateWord is the word before "key" or "token" that makes it a credential.
	privateWord
	// accountWord is the word before "pass" or "pin" that makes it a password.
	accountWord
)

var roleLists = [...]struct {
	role  role
	words string
}{
	{aboutWord, "identifier file files path dir url uri name names id ids type kind count length len size hash digest field header prefix suffix env var " +
		"ref arn expiry expires expiration ttl timeout at policy limit usage label endpoint version format mode method provider error message " +
		"pattern regex index fingerprint address algorithm alias stdin placeholder hint prompt required enabled rate cost budget class sha commit " +
		"store source helper command cmd scope title text input reset strength encoder manager location user username host domain checksum go md"},
	{variantWord, "prod production dev development staging stage test testing live local qa uat sandbox old new current previous next " +
		"primary secondary backup base value data string str plain plaintext raw hex b64 base64 default admin root confirm confirmation ro rw eu us"},
	{otherWord, "public pub recv gpg verifier publishable foreign cache sort partition idempotency page next continuation cursor pagination sync max min " +
		"input output total existing render unexpected cancellation object row map index dedupe dedup site host lookup s3 group"},
	{interfaceWord, "show hide toggle forgot invalid icon label err error reset change generate use has is enter missing"},
	{privateWord, "api access secret private priv auth signing sign encryption encrypt crypto license licence master account app application " +
		"subscription client consumer service admin deploy shared preshared bot refresh session bearer personal security webhook hmac jwt aes " +
		"write ingest server role unseal recovery oauth"},
	{accountWord, "db database user admin root smtp mail email ftp sftp ssh sql mysql pg postgres redis mongo ldap bind proxy auth login " +
		"key store keystore src dest require sudo become wifi vpn rabbitmq mq mqtt ota ap basic http api app master default card sim device security"},
}

var loadRoles = sync.OnceValue(func() map[string]role {
	roles := make(map[string]role, 256)
	for _, list := range roleLists {
		for word := range strings.FieldsSeq(list.words) {
			roles[word] |= list.role
		}
	}
	return roles
})

// has reports whether a word, in any case, has the role.
func (r role) has(word string) bool {
	var buffer [16]byte
	if word == "" || len(word) > len(buffer) {
		return false
	}
	for i := range len(word) {
		buffer[i] = lower(word[i])
	}
	return loadRoles()[string(buffer[:len(word)])]&r != 0
}
