// Package cluster talks to one index of an OpenSearch cluster, over its REST API.
// It knows nothing of what the documents mean.
package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ctx/engine/excerpt"
	"ctx/engine/internal/fault"
)

// The variables that hold the credentials.
const (
	UserVariable     = "CTX_TEAM_USER"
	PasswordVariable = "CTX_TEAM_PASSWORD"
	TokenVariable    = "CTX_TEAM_TOKEN"
)

// ErrUnavailable marks a cluster that cannot be reached, or is too busy to answer.
var ErrUnavailable = errors.New("the team's cluster is unavailable")

const (
	connectTimeout = 5 * time.Second
	maxAnswer      = 256 << 20
	// Connections is how many requests are worth having under way at once.
	Connections = 3
)

// Index is an index of a cluster. Goroutines may share it.
type Index struct {
	address  string
	getenv   func(string) string
	client   *http.Client
	patience Patience
}

// ParseAddress checks the URL of an index, and returns its usual spelling.
func ParseAddress(address string) (string, error) {
	invalid := func(why string) (string, error) {
		return "", fault.New(fault.ErrInvalid, "invalid cluster address: %s", why)
	}
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(address), "/"))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" || u.RawQuery != "" || u.Fragment != "":
		return invalid("it must be like https://search.example.com:9200/INDEX")
	case u.User != nil:
		return invalid("it must hold no credentials; set " + UserVariable + " and " + PasswordVariable)
	case u.Scheme == "http" && !isLoopback(u.Hostname()):
		return invalid("plain HTTP is only for this machine; use https")
	case !isIndexName(path.Base(u.Path)):
		return invalid("it must end with the name of one index, in lower-case letters, digits, - and _")
	}
	return u.Scheme + "://" + u.Host + path.Clean(u.EscapedPath()), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// isIndexName refuses the patterns and lists that would reach other indexes.
func isIndexName(name string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyz0123456789"
	return name != "" && strings.Contains(plain, name[:1]) && strings.Trim(name, plain+"-_.") == ""
}

// Open returns the index at an address. It makes no connection yet.
func Open(address string, getenv func(string) string, patience Patience) (*Index, error) {
	address, err := ParseAddress(address)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: Connections,
		DisableCompression:  true, // compressing an answer would cost the cluster more than finding it
	}
	if strings.HasPrefix(address, "https:") { // a proxy would take plain text off this machine
		transport.Proxy = http.ProxyFromEnvironment
	}
	client := &http.Client{
		Transport: transport, Timeout: patience.Timeout,
		// A redirect could take history and credentials to a host that the user never named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Index{address, getenv, client, patience}, nil
}

// Close ends the idle connections.
func (ix *Index) Close() { ix.client.CloseIdleConnections() }

// Refusal is an answer that is no success, to a request or to one item of it.
type Refusal struct {
	Status       int
	Type, Reason string
	wait         time.Duration // as Retry-After asks
}

func refusalOf(status int, failure gjson.Result) *Refusal {
	cause := failure.Get("root_cause.0")
	if !cause.Exists() {
		cause = failure
	}
	return &Refusal{Status: status, Type: cause.Get("type").Str, Reason: excerpt.Head(cmp.Or(cause.Get("reason").Str, cause.Str), 300)}
}

func (r *Refusal) Error() string {
	message := fmt.Sprintf("the team's cluster answered %d %s", r.Status, http.StatusText(r.Status))
	if r.Reason != "" {
		message += ": " + r.Reason
	}
	switch {
	case r.Status == http.StatusUnauthorized:
		message += "; check " + UserVariable + " and " + PasswordVariable + ", or " + TokenVariable
	case r.Status/100 == 3:
		message += "; ctx follows no redirect, so set the team up with the final address"
	}
	return message
}

// Is makes a busy cluster an unavailable one.
func (r *Refusal) Is(target error) bool {
	return target == ErrUnavailable && (r.Status == http.StatusTooManyRequests || r.Status >= http.StatusBadGateway && r.Status <= http.StatusGatewayTimeout)
}

// HasStatus reports a Refusal with that HTTP status.
func HasStatus(err error, status int) bool {
	r, ok := errors.AsType[*Refusal](err)
	return ok && r.Status == status
}

// IsMissing reports that the cluster has no such index.
func IsMissing(err error) bool {
	r, ok := errors.AsType[*Refusal](err)
	return ok && r.Type == "index_not_found_exception"
}

// call makes a request that is safe to repeat, and repeats it while the cluster is unavailable.
func (ix *Index) call(ctx context.Context, method, endpoint string, body []byte) (answer []byte, err error) {
	err = ix.patience.retry(ctx, func() (err error) {
		answer, err = ix.callOnce(ctx, method, endpoint, body)
		return err
	})
	return answer, err
}

func (ix *Index) callOnce(ctx context.Context, method, endpoint string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, ix.address+endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if bytes.HasSuffix(body, []byte("\n")) {
		req.Header.Set("Content-Type", "application/x-ndjson")
	}
	if token := ix.getenv(TokenVariable); token != "" {
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(token))
	} else if user := ix.getenv(UserVariable); user != "" {
		req.SetBasicAuth(user, ix.getenv(PasswordVariable))
	}
	resp, err := ix.client.Do(req)
	if err != nil {
		return nil, ix.unreachable(ctx, err)
	}
	defer resp.Body.Close()
	answer := bytes.NewBuffer(make([]byte, 0, min(max(resp.ContentLength, 0), maxAnswer)+bytes.MinRead))
	if _, err := answer.ReadFrom(io.LimitReader(resp.Body, maxAnswer)); err != nil {
		return nil, ix.unreachable(ctx, err)
	}
	if resp.StatusCode/100 != 2 {
		refusal := refusalOf(resp.StatusCode, gjson.GetBytes(answer.Bytes(), "error"))
		refusal.wait, _ = time.ParseDuration(resp.Header.Get("Retry-After") + "s") // without one, the usual pause holds
		return nil, refusal
	}
	return answer.Bytes(), nil
}

func (ix *Index) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("the team's cluster at %s is not trusted: %w", ix.address, err)
	}
	return fmt.Errorf("%w at %s: %w", ErrUnavailable, ix.address, err)
}

// unexpected is the error for an answer of another shape, such as a proxy's login page.
func (ix *Index) unexpected() error {
	return fmt.Errorf("the answer from %s is not that of OpenSearch", ix.address)
}
