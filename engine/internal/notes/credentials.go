package notes

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// holdsSecrets knows files of credentials by their paths below the root. Code
// and prose about credentials, such as secrets.go, are not among them.
func holdsSecrets(file string) bool {
	const (
		names   = "{.env,.env.*,*.env,.netrc,.npmrc,.pypirc,.pgpass,id_rsa*,id_dsa*,id_ecdsa*,id_ed25519*,*.pem,*.key,*.p12,*.pfx,*.ppk,credentials,secrets}"
		data    = "{auth.json,token.json,*{credential,secret[!a],secreta[!r],service?account,serviceaccountkey,private?key}*}"
		folders = "**/{{secrets,.secrets,credentials,.aws,.ssh,.kube,.gnupg}/**,.docker/config.json}"
	)
	file = strings.TrimPrefix(strings.ToLower(file), "/")
	name := path.Base(file)
	switch path.Ext(name) {
	case ".json", ".yaml", ".yml", ".toml", ".ini", ".txt":
		if doublestar.MatchUnvalidated(data, name) || doublestar.MatchUnvalidated(folders, file) {
			return true
		}
	}
	return doublestar.MatchUnvalidated(names, name)
}

// isPrivateKey knows a key by its content, whatever its file is called.
func isPrivateKey(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.HasPrefix(first, "-----BEGIN ") && strings.Contains(first, "PRIVATE KEY") ||
		strings.HasPrefix(first, "{") &&
			strings.Contains(text[:min(len(text), 1000)], `"private_key"`) &&
			strings.Contains(text, "PRIVATE KEY-----")
}
