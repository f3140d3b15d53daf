package remote

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Access is how to reach an S3-compatible store. It comes from variables and
// files alone: no metadata service is ever asked.
type Access struct {
	Endpoint string `json:"endpoint,omitempty"` // empty for AWS itself
	Region   string `json:"region,omitempty"`
	Credentials
}

// Credentials sign requests.
type Credentials struct {
	KeyID        string `json:"access_key_id,omitempty"`
	Secret       string `json:"secret_access_key,omitempty"`
	SessionToken string `json:"-"`
}

// accessFrom reads the AWS_* variables, and else the profile in ~/.aws.
func accessFrom(around Surroundings) Access {
	env := around.Getenv
	name := cmp.Or(env("AWS_PROFILE"), "default")
	keys := readSection(cmp.Or(env("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(around.Home, ".aws", "credentials")), name)
	if name != "default" {
		name = "profile " + name
	}
	config := readSection(cmp.Or(env("AWS_CONFIG_FILE"), filepath.Join(around.Home, ".aws", "config")), name)
	access := Access{
		Endpoint:    strings.TrimRight(cmp.Or(env("AWS_ENDPOINT_URL_S3"), env("AWS_ENDPOINT_URL"), config["endpoint_url"]), "/"),
		Region:      cmp.Or(env("AWS_REGION"), env("AWS_DEFAULT_REGION"), config["region"], "us-east-1"),
		Credentials: Credentials{env("AWS_ACCESS_KEY_ID"), env("AWS_SECRET_ACCESS_KEY"), env("AWS_SESSION_TOKEN")},
	}
	for _, profile := range []map[string]string{keys, config} {
		if access.KeyID == "" {
			access.Credentials = Credentials{profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]}
		}
	}
	return access
}

// readSection returns the settings under [name] in one of AWS's files.
func readSection(path, name string) map[string]string {
	text, _ := os.ReadFile(path) // most people have none
	settings, inside := map[string]string{}, false
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inside = strings.HasPrefix(line, "["+name+"]")
		} else if key, value, ok := strings.Cut(line, "="); ok && inside {
			settings[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return settings
}
