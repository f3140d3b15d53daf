package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

const maxRedirects = 10

var errOffline = errors.New("HF_HUB_OFFLINE is set: unset it, or use a folder that holds the model")

// isOffline reads HF_HUB_OFFLINE as the hub's own client does.
func isOffline() bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(strings.TrimSpace(os.Getenv("HF_HUB_OFFLINE"))))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// host names the endpoint in messages, without any password in it.
func (c Client) host() string {
	if u, err := url.Parse(c.Endpoint); err == nil && u.Host != "" {
		return u.Host
	}
	return "HF_ENDPOINT"
}

// get asks once for what is at path, from the byte at offset on, and hands read
// the body. Whole tells that the body starts at byte 0, as it does if the server
// ignores ranges. A slow link may take as long as it needs, but a silent one is given up.
func (c Client) get(ctx context.Context, path string, offset int64, read func(body io.Reader, whole bool) error) (err error) {
	if isOffline() {
		return errOffline
	}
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
	token := strings.TrimSpace(os.Getenv("HF_TOKEN"))
	sendsToken := token != "" && request.URL.User == nil // a mirror with its own password has no use for it
	if sendsToken {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := (&http.Client{CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := checkStatus(response, sendsToken); err != nil {
		return err
	}
	body := readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil { // the body goes on giving what has already arrived
			return 0, err
		}
		watchdog.Reset(c.Stall)
		defer watchdog.Stop() // time spent writing to disk does not count as a stall
		return response.Body.Read(p)
	})
	return read(body, response.StatusCode == http.StatusOK)
}

// checkRedirect follows a redirect, with credentials only if it stays on the same
// scheme, host and port. Go's own rule would also send them to subdomains, such as a CDN's.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= maxRedirects {
		return fmt.Errorf("it was redirected %d times", maxRedirects)
	}
	if first := earlier[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		next.Header.Del("Authorization")
	}
	return nil
}

func checkStatus(response *http.Response, sentToken bool) error {
	switch response.StatusCode {
	case http.StatusOK, http.StatusPartialContent:
		return nil
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		if sentToken {
			return fmt.Errorf("it does not exist there, or HF_TOKEN is wrong or gives no access to it (%s)", response.Status)
		}
		return fmt.Errorf("it does not exist there or is not public (%s)", response.Status)
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return &busyError{response.Status, retryAfter(response.Header.Get("Retry-After"))}
	default:
		return fmt.Errorf("the server answered %s", response.Status)
	}
}
