package remote

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestSpell(t *testing.T) {
	for text, want := range map[string]string{
		"dir": "/dir", "./a:b": "/./a:b", "S3://bucket/a//b/": "s3://bucket/a/b", "s3://bucket": "s3://bucket",
		"sftp://me@host:22/~/ctx/": "sftp://me@host:22/~/ctx", "sftp://[::1]/srv": "sftp://[::1]/srv",
		// These are refused.
		"": "", "a\nb": "", "host:ctx": "", "ftp://host/x": "", "s3://": "", "s3://key:secret@bucket/x": "", "s3://a/../b": "",
		"sftp://host": "", "sftp:///srv": "", "sftp://me:password@host/x": "", "sftp://host:port/x": "", "sftp://host/../x": "",
		"sftp://-oProxyCommand=x/srv": "", "sftp://-v/srv": "", "sftp://-l@host/srv": "", "sftp://a$(b)/srv": "", "sftp://a%20b@host/srv": "",
	} {
		got, err := Spell(text, func(path string) string { return "/" + path })
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

// standIn is an S3 remote whose server answers as the test says, given the number of the request from 1.
func standIn(t *testing.T, answer func(n int32, w http.ResponseWriter)) (*s3Remote, *atomic.Int32) {
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { answer(requests.Add(1), w) }))
	t.Cleanup(server.Close)
	access := Access{Endpoint: server.URL, Region: "us-east-1", Credentials: Credentials{KeyID: "id", Secret: "secret"}}
	r, err := openS3("bucket/prefix", access, Surroundings{Getenv: func(string) string { return "" }, Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	r.(*s3Remote).pause = time.Microsecond
	return r.(*s3Remote), requests
}

func TestS3TriesAgainOnlyWhatMayPass(t *testing.T) {
	for _, c := range []struct {
		status   int
		code     string
		requests int32
	}{{503, "SlowDown", s3Attempts}, {500, "InternalError", s3Attempts}, {400, "RequestTimeout", s3Attempts}, {403, "AccessDenied", 1}, {404, "NoSuchBucket", 1}, {307, "TemporaryRedirect", 1}} {
		r, requests := standIn(t, func(_ int32, w http.ResponseWriter) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", c.code)
		})
		_, err := r.Get(t.Context(), "name")
		if err == nil || !strings.Contains(err.Error(), c.code) || errors.Is(err, fs.ErrNotExist) || requests.Load() != c.requests {
			t.Errorf("%s gave %v after %d requests", c.code, err, requests.Load())
		}
	}
}

func TestS3FetchesACutAnswerAgain(t *testing.T) {
	r, _ := standIn(t, func(n int32, w http.ResponseWriter) {
		w.Header().Set("Content-Length", "3")
		fmt.Fprint(w, "abc"[:n])
	})
	if data, err := r.Get(t.Context(), "name"); err != nil || string(data) != "abc" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestS3BoundsWhatItReads(t *testing.T) {
	r, _ := standIn(t, func(_ int32, w http.ResponseWriter) { w.Header().Set("Content-Length", "99999999999") })
	if _, err := r.Get(t.Context(), "name"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a huge object gave %v", err)
	}
	for _, page := range []string{
		"<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>a</NextContinuationToken></ListBucketResult>",
		"<html>Sign in to the network</html>",
	} {
		r, requests := standIn(t, func(_ int32, w http.ResponseWriter) { fmt.Fprint(w, page) })
		if _, err := r.List(t.Context()); err == nil || requests.Load() > 2 {
			t.Errorf("%s gave %v after %d requests", page, err, requests.Load())
		}
	}
}

func TestS3CredentialsComeFromVariablesAndFilesAlone(t *testing.T) {
	env := map[string]string{"AWS_ENDPOINT_URL": "http://store.test", "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(t.TempDir(), "credentials")}
	around := Surroundings{Getenv: func(name string) string { return env[name] }, Home: t.TempDir()}
	address, _ := Locate("s3://bucket", around)
	if _, err := Open(t.Context(), address, around); err == nil || !strings.Contains(err.Error(), "no credentials") {
		t.Errorf("with none: %v", err)
	}
	const file = "[default]\naws_access_key_id = other\n[work]\r\naws_access_key_id = id\r\naws_secret_access_key=se=cret\r\n"
	if err := os.WriteFile(env["AWS_SHARED_CREDENTIALS_FILE"], []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	env["AWS_PROFILE"] = "work"
	address, _ = Locate("s3://bucket", around)
	env["AWS_ENDPOINT_URL"], env["AWS_ACCESS_KEY_ID"] = "http://another.test", "another"
	r, err := Open(t.Context(), address, around)
	if err != nil || r.(*s3Remote).access != (Access{"http://store.test", "us-east-1", Credentials{KeyID: "id", Secret: "se=cret"}}) {
		t.Errorf("a shell that is set for another store gave %+v, %v", r, err)
	}
}
