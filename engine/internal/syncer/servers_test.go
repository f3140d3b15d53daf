//go:build unix

package syncer_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"ctx/engine/internal/syncer/remote"
	"ctx/engine/testenv"
	"ctx/segment/storage/vfs"
)

// server is one kind of remote, ready for use.
type server struct {
	url      func(name string) string // of an empty place there
	env      map[string]string
	requests *atomic.Int32 // nil if they cannot be counted
}

func (s server) open(t *testing.T, name string) remote.Remote {
	around := remote.Surroundings{Getenv: func(name string) string { return s.env[name] }, Home: t.TempDir()}
	address, err := remote.Locate(s.url(name), around)
	check(t, err)
	r, err := remote.Open(t.Context(), address, around)
	check(t, err)
	t.Cleanup(r.Close)
	return r
}

func startFolder(t *testing.T) server {
	dir := t.TempDir()
	return server{url: func(name string) string { return filepath.Join(dir, name) }}
}

// startSFTP puts an ssh on the PATH that connects to nothing, and runs OpenSSH's own server in its place.
func startSFTP(t *testing.T) server {
	places := []string{"/usr/lib/openssh/sftp-server", "/usr/libexec/openssh/sftp-server", "/usr/libexec/sftp-server"}
	at := slices.IndexFunc(places, vfs.Exists)
	if at < 0 {
		testenv.Missing(t, errors.New("there is no sftp-server"))
	}
	fakeSSH(t, `case "$*" in *"-p 2222 -l me -s -- nas.test sftp") exec `+places[at]+`;; esac; echo "unexpected: $*" >&2`)
	dir := t.TempDir()
	return server{url: func(name string) string { return "sftp://me@nas.test:2222" + filepath.Join(dir, name) }}
}

func fakeSSH(t *testing.T, script string) {
	bin := t.TempDir()
	check(t, os.WriteFile(filepath.Join(bin, "ssh"), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// startS3 runs SeaweedFS on loopback.
func startS3(t *testing.T) server {
	weed, err := exec.LookPath(cmp.Or(os.Getenv("CTX_TEST_WEED"), "weed"))
	if err != nil {
		testenv.Missing(t, err)
	}
	dir := t.TempDir()
	const identities = `{"identities":[{"name":"t","credentials":[{"accessKey":"testkey","secretKey":"testsecret"}],"actions":["Admin","Read","Write","List"]}]}`
	check(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=64", "-volume.max=32", "-s3", "-s3.port.iceberg=0", "-s3.config=s3.json",
	}
	services := []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"}
	ports := freePorts(t, len(services))
	for i, service := range services {
		args = append(args, fmt.Sprintf("-%s=%d", service, ports[i]))
	}
	cmd := exec.Command(weed, args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // asked to stop, it takes 16 seconds
		_ = cmd.Wait()
	})
	requests := new(atomic.Int32)
	counter := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			requests.Add(1)
			r.Out.URL.Scheme, r.Out.URL.Host = "http", fmt.Sprint("127.0.0.1:", ports[0])
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }, // while it starts
	})
	t.Cleanup(counter.Close)
	s := server{
		requests: requests,
		url:      func(name string) string { return "s3://history/" + name },
		env:      map[string]string{"AWS_ENDPOINT_URL": counter.URL, "AWS_ACCESS_KEY_ID": "testkey", "AWS_SECRET_ACCESS_KEY": "testsecret"},
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for bucket := s.open(t, ""); ; time.Sleep(100 * time.Millisecond) {
		_ = bucket.Put(ctx, "", nil) // with no name it creates the bucket, or finds it there
		err := bucket.Put(ctx, "ready", []byte("yes"))
		if err == nil || ctx.Err() != nil {
			check(t, err)
			return s
		}
	}
}

func freePorts(t *testing.T, n int) (ports []int) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}
