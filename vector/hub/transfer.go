package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// host names the endpoint in messages, without any password in it.
func (c Client) host() string {
	if u, err := url.Parse(c.Endpoint); err == nil && u.Host != "" {
		return u.Host
	}
	return "HF_ENDPOINT"
}

// get hands read the body at path. A slow link may take as long as it needs,
// but a silent one is given up.
func (c Client) get(ctx context.Context, path string, read func(io.Reader) error) (err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.Stall, func() { cancel(fmt.Errorf("nothing arrived for %s", c.Stall)) })
	defer watchdog.Stop()
	defer func() {
		var withAddress *url.Error // which can hold a signed link or a password
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if errors.As(err, &withAddress) {
			err = withAddress.Err
		}
	}()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Endpoint+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return fmt.Errorf("it does not exist there or is not public (%s)", response.Status)
	default:
		return fmt.Errorf("the server answered %s", response.Status)
	}
	return read(readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil { // the body goes on giving what has already arrived
			return 0, err
		}
		watchdog.Reset(c.Stall)
		defer watchdog.Stop() // a slow disk is not the hub's silence
		return response.Body.Read(p)
	}))
}

// verify passes body on, and ends in an error unless it was exactly f.
func verify(body io.Reader, f file, count func(int)) io.Reader {
	hash, size := sha256.New(), int64(0)
	if len(f.hash) == 2*sha1.Size {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", f.size)
	}
	return readerFunc(func(p []byte) (int, error) {
		n, err := body.Read(p)
		size += int64(n)
		if size > f.size {
			return 0, fmt.Errorf("it is longer than the expected %d bytes", f.size)
		}
		hash.Write(p[:n])
		count(n)
		switch {
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		case size < f.size:
			err = fmt.Errorf("it was cut short after %d of %d bytes", size, f.size)
		case hex.EncodeToString(hash.Sum(nil)) != f.hash:
			err = fmt.Errorf("its checksum is %x, not the expected %s", hash.Sum(nil), f.hash)
		}
		return n, err
	})
}
