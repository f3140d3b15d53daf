// Package remote is dumb storage for named objects: a folder, an SFTP server or
// an S3-compatible store. It knows nothing of what the objects hold.
//
// A remote may be slow, half copied or hostile, so every answer is bounded.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode"

	"ctx/engine/internal/fault"
)

// Remote is one flat set of objects. It is for one goroutine at a time.
type Remote interface {
	// Prepare makes the place for objects, if that takes making.
	Prepare(ctx context.Context) error
	// List returns every object. The error is fs.ErrNotExist if the place is still to be made.
	List(ctx context.Context) ([]Object, error)
	// Get returns an object. The error is fs.ErrNotExist if there is none, and ErrTooLarge past MaxObject.
	Get(ctx context.Context, name string) ([]byte, error)
	// Put stores an object under a new name. It appears whole or not at all, though
	// a kill may leave another object whose name ends in Unfinished.
	Put(ctx context.Context, name string, data []byte) error
	// Delete removes an object, if it is there.
	Delete(ctx context.Context, name string) error
	Close()
}

// Object is an entry of a listing.
type Object struct {
	Name     string
	Size     int64
	Modified time.Time
}

const (
	// MaxObject is the most bytes in an object.
	MaxObject = 256 << 20
	// Unfinished ends the name of an object that is being written.
	Unfinished = ".part"

	maxListed = 1 << 20
)

// ErrTooLarge is an object of more than MaxObject bytes.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MB", MaxObject>>20)

// Address says where a remote is, and how to get in.
type Address struct {
	// URL is an absolute folder, sftp://[user@]host[:port]/path or s3://bucket/prefix.
	URL string `json:"url"`
	S3  Access `json:"s3,omitzero"`
}

// Surroundings is what a remote needs of the process that opens it.
type Surroundings struct {
	Getenv func(string) string
	Home   string
	// Unattended says that nobody can answer a question, such as for a passphrase.
	Unattended bool
}

// Spell checks a remote as the user typed it, and returns its one spelling. abs resolves a folder.
func Spell(text string, abs func(string) string) (string, error) {
	if strings.TrimSpace(text) == "" || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fault.New(fault.ErrInvalid, "the remote is empty or has a control character")
	}
	scheme, rest, isURL := strings.Cut(text, "://")
	var err error
	scheme = strings.ToLower(scheme)
	switch {
	case !isURL && looksLikeHost(text):
		err = errors.New("write a server as sftp://host/path, or a folder of that name with ./ before it")
	case !isURL:
		return abs(text), nil
	case scheme == "sftp":
		_, err = parseServer(rest)
	case scheme == "s3":
		_, _, err = parseBucket(rest)
	default:
		err = errors.New("it must be a folder, sftp://host/path or s3://bucket/prefix")
	}
	if err != nil {
		return "", fault.New(fault.ErrInvalid, "invalid remote: %v", err)
	}
	return scheme + "://" + path.Clean(rest), nil
}

// looksLikeHost reports scp's host:path. A Windows drive has one letter before its colon.
func looksLikeHost(text string) bool {
	colon := strings.Index(text, ":")
	return colon > 1 && !strings.ContainsAny(text[:colon], `/\`)
}

// Locate returns the address of a remote that Spell has spelt, with what the environment says of it.
func Locate(spelt string, around Surroundings) (Address, error) {
	address := Address{URL: spelt}
	if !strings.HasPrefix(spelt, "s3://") {
		return address, nil
	}
	address.S3 = accessFrom(around)
	if endpoint := address.S3.Endpoint; endpoint != "" {
		u, err := url.Parse(endpoint)
		if err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
			return address, errors.New("AWS_ENDPOINT_URL must be like https://host[:port]")
		}
	}
	if address.S3.SessionToken != "" { // it will expire, so each use looks for a new one
		address.S3.Credentials = Credentials{}
	}
	return address, nil
}

// Open connects to a remote.
func Open(ctx context.Context, address Address, around Surroundings) (Remote, error) {
	if rest, ok := strings.CutPrefix(address.URL, "sftp://"); ok {
		return openSFTP(ctx, rest, around)
	}
	if rest, ok := strings.CutPrefix(address.URL, "s3://"); ok {
		return openS3(rest, address.S3, around)
	}
	return folder(address.URL), nil
}

// readObject reads an object that is said to have so many bytes; negative if that is unknown.
func readObject(r io.Reader, size int64) ([]byte, error) {
	if size > MaxObject {
		return nil, ErrTooLarge
	}
	if size >= 0 {
		data := make([]byte, size)
		_, err := io.ReadFull(r, data)
		return data, err
	}
	data, err := io.ReadAll(io.LimitReader(r, MaxObject+1))
	if len(data) > MaxObject {
		return nil, ErrTooLarge
	}
	return data, err
}

var errStalled = errors.New("the server did not answer in time")

// patienceFor is how long a call may take that moves so many bytes.
func patienceFor(size int64) time.Duration {
	const slowestLink = 16 << 10 // bytes a second
	return time.Minute + time.Duration(max(size, 0)/slowestLink)*time.Second
}
