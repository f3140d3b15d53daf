package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/pkg/sftp"
)

// server is the parts of an sftp:// address.
type server struct{ user, host, port, dir string }

// parseServer reads [user@]host[:port]/path. A path that starts with /~/ is in the user's home.
func parseServer(rest string) (server, error) {
	authority, dir, _ := strings.Cut(rest, "/")
	u, err := url.Parse("sftp://" + authority)
	if err != nil || u.RawQuery+u.Fragment != "" {
		return server{}, errors.New("it must be like sftp://[user@]host[:port]/path")
	}
	if _, has := u.User.Password(); has {
		return server{}, errors.New("it must not hold a password; give ssh a key")
	}
	s := server{user: u.User.Username(), host: u.Hostname(), port: u.Port(), dir: path.Clean("/" + dir)}
	if s.host == "" || !isPlainName(s.host) || !isPlainName(s.user) {
		return s, errors.New("its host and user must be plain names that do not start with a dash")
	}
	if slices.Contains(strings.Split(dir, "/"), "..") || s.dir == "/" || s.dir == "/~" {
		return s, errors.New("it needs a folder after the host, as in sftp://host/srv/ctx or sftp://host/~/ctx")
	}
	s.dir = strings.TrimPrefix(s.dir, "/~/")
	return s, nil
}

// isPlainName reports a name that ssh cannot take for an option, nor a ProxyCommand's shell for code.
func isPlainName(name string) bool {
	return !strings.HasPrefix(name, "-") && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:@+", r)
	})
}

// arguments returns those of ssh. The user's own ssh configuration applies, less forwarding.
func (s server) arguments(unattended bool) []string {
	args := []string{
		"-oConnectTimeout=20", "-oServerAliveInterval=15", "-oServerAliveCountMax=4",
		"-oForwardAgent=no", "-oForwardX11=no", "-oClearAllForwardings=yes", "-oPermitLocalCommand=no",
	}
	if unattended {
		args = append(args, "-oBatchMode=yes")
	}
	if s.port != "" {
		args = append(args, "-p", s.port)
	}
	if s.user != "" {
		args = append(args, "-l", s.user)
	}
	return append(args, "-s", "--", s.host, "sftp")
}

// sftpRemote is a folder on a server, reached through the system's ssh.
type sftpRemote struct {
	dir    string
	client *sftp.Client
	ssh    *exec.Cmd
	said   lastWords
	hangUp func() // ends ssh, and with it every call that waits
}

func openSFTP(ctx context.Context, rest string, around Surroundings) (Remote, error) {
	s, err := parseServer(rest)
	if err != nil {
		return nil, err
	}
	r := &sftpRemote{dir: s.dir, ssh: exec.Command("ssh", s.arguments(around.Unattended)...)}
	r.ssh.Stderr = &r.said
	r.ssh.WaitDelay = time.Second // a ControlMaster keeps the pipe open
	in, inErr := r.ssh.StdinPipe()
	out, outErr := r.ssh.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	if err := r.ssh.Start(); err != nil {
		return nil, err
	}
	r.hangUp = sync.OnceFunc(func() {
		_ = r.ssh.Process.Kill() // it may have ended
		_ = r.ssh.Wait()
	})
	err = r.within(ctx, 0, func() (err error) {
		r.client, err = sftp.NewClientPipe(out, in, sftp.UseConcurrentWrites(true))
		return err
	})
	if err != nil {
		r.hangUp()
		return nil, fmt.Errorf("ssh did not connect: %s", cmp.Or(r.said.String(), err.Error()))
	}
	return r, nil
}

// within runs a call that moves so many bytes. It hangs up if that stalls or ctx ends.
func (r *sftpRemote) within(ctx context.Context, size int64, call func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patienceFor(size), errStalled)
	defer cancel()
	defer context.AfterFunc(ctx, r.hangUp)()
	err := call()
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (r *sftpRemote) Prepare(ctx context.Context) error {
	return r.within(ctx, 0, func() error { return r.client.MkdirAll(r.dir) })
}

func (r *sftpRemote) List(ctx context.Context) (objects []Object, err error) {
	err = r.within(ctx, 0, func() error {
		entries, err := r.client.ReadDir(r.dir)
		for _, entry := range entries {
			if entry.Mode().IsRegular() {
				objects = append(objects, Object{entry.Name(), entry.Size(), entry.ModTime()})
			}
		}
		return err
	})
	return objects, err
}

func (r *sftpRemote) Get(ctx context.Context, name string) (data []byte, err error) {
	var info os.FileInfo
	err = r.within(ctx, 0, func() (err error) {
		info, err = r.client.Stat(path.Join(r.dir, name))
		return err
	})
	if err != nil {
		return nil, err
	}
	err = r.within(ctx, min(info.Size(), MaxObject), func() error {
		file, err := r.client.Open(path.Join(r.dir, name))
		if err != nil {
			return err
		}
		defer file.Close()
		data, err = readObject(file, info.Size())
		return err
	})
	return data, err
}

func (r *sftpRemote) Put(ctx context.Context, name string, data []byte) error {
	return r.within(ctx, int64(len(data)), func() error {
		draft := path.Join(r.dir, name+Unfinished)
		file, err := r.client.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
		if err != nil {
			return err
		}
		_, err = file.ReadFrom(bytes.NewReader(data))
		if _, canSync := r.client.HasExtension("fsync@openssh.com"); canSync && err == nil {
			err = file.Sync()
		}
		if err = errors.Join(err, file.Close()); err == nil {
			err = r.client.Rename(draft, path.Join(r.dir, name))
		}
		if err != nil {
			_ = r.client.Remove(draft) // a later sync removes it
		}
		return err
	})
}

func (r *sftpRemote) Delete(ctx context.Context, name string) error {
	return r.within(ctx, 0, func() error { return unlessAbsent(r.client.Remove(path.Join(r.dir, name))) })
}

func (r *sftpRemote) Close() {
	_ = r.within(context.Background(), 0, r.client.Close) // all that was put is already stored
	r.hangUp()
}

// lastWords keeps the end of what ssh prints, which says why it failed.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	const most = 500
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, p...)
	w.text = w.text[max(0, len(w.text)-most):]
	return len(p), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(strings.Fields(string(w.text)), " ")
}
