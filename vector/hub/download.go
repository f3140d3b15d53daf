package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"ctx/segment/storage/vfs"
)

// errWrongContent marks bytes that are not the file's, so that there is nothing to resume.
var errWrongContent = errors.New("the content is wrong")

// download brings one file to disk, by way of NAME.part. That file is appended to,
// which vfs does not offer; its hash is checked whole, so a crash cannot harm it.
type download struct {
	file
	client   Client
	url      string
	progress func(have int64)
}

func (d download) saveAs(ctx context.Context, fs vfs.FS, target string) error {
	if d.verify(target) == nil {
		d.progress(d.size)
		return nil
	}
	if err := fs.MkdirAll(filepath.Dir(target)); err != nil {
		return err
	}
	part := target + ".part"
	resumed := sizeOf(part) > 0
	err := d.complete(ctx, part)
	if resumed && errors.Is(err, errWrongContent) && fs.Remove(part) == nil { // it may be of an older revision
		err = d.complete(ctx, part)
	}
	if errors.Is(err, errWrongContent) {
		_ = fs.Remove(part) // otherwise the next download finds it wrong again
	}
	if err != nil {
		return err
	}
	return fs.Rename(part, target)
}

// complete adds to part what it lacks, and verifies it. It tries again if the server
// is busy, or if a transfer broke; a server that cannot be reached at all fails at once.
func (d download) complete(ctx context.Context, part string) error {
	retries, most, started := retrier{pause: d.client.Pause}, sizeOf(part), false
	for !vfs.Exists(part) || sizeOf(part) < d.size {
		err := d.client.get(ctx, d.url, sizeOf(part), func(body io.Reader, whole bool) error {
			started = true
			return d.receive(part, body, whole)
		})
		if err == nil {
			break
		}
		_, diskFailed := errors.AsType[*os.PathError](err)
		if diskFailed || errors.Is(err, errWrongContent) || !started && !isBusy(err) {
			return err
		}
		if have := sizeOf(part); have > most {
			most, retries.failures = have, 0
		}
		if err := retries.wait(ctx, err); err != nil {
			return err
		}
	}
	return d.verify(part)
}

// receive appends body to part, or if it is the whole file, replaces part with it.
func (d download) receive(part string, body io.Reader, whole bool) error {
	mode := os.O_APPEND
	if whole {
		mode = os.O_TRUNC
	}
	out, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	have := sizeOf(part)
	_, err = io.Copy(struct{ io.Writer }{out}, readerFunc(func(p []byte) (int, error) { // a File would report the body's errors as its own
		n, err := body.Read(p)
		have += int64(n)
		if have > d.size {
			return 0, fmt.Errorf("%w: it is longer than the expected %d bytes", errWrongContent, d.size)
		}
		d.progress(have)
		return n, err
	}))
	if have < d.size && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = fmt.Errorf("it was cut short after %d of %d bytes", have, d.size)
	}
	return errors.Join(err, out.Sync(), out.Close())
}

// verify checks that the file at path is f.
func (f file) verify(path string) error {
	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	hash := sha256.New()
	if len(f.hash) == 2*sha1.Size {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", f.size)
	}
	if _, err := io.Copy(hash, content); err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != f.hash {
		return fmt.Errorf("%w: its checksum is %s, not the expected %s", errWrongContent, sum, f.hash)
	}
	return nil
}

// sizeOf is 0 for a file that is absent.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
