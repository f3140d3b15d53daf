package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

// s3Remote is a prefix in a bucket. It makes four kinds of request itself,
// because the SDK's client would add a millisecond to the start of every search.
type s3Remote struct {
	bucket url.URL
	prefix string // empty, or ending in a slash
	access Access
	signer *v4.Signer
	client http.Client
	pause  time.Duration // before the first retry
}

const s3Attempts = 5

// parseBucket reads bucket/prefix.
func parseBucket(rest string) (bucket, prefix string, err error) {
	bucket, prefix, _ = strings.Cut(rest, "/")
	if bucket == "" || !isPlainName(bucket) || strings.ContainsAny(bucket, ":@+") || slices.Contains(strings.Split(rest, "/"), "..") {
		return "", "", errors.New("it must be like s3://bucket/prefix")
	}
	return bucket, strings.TrimPrefix(path.Clean("/"+prefix)+"/", "/"), nil
}

// openS3 keeps to the endpoint that was saved. The environment's credentials come
// before the saved ones, unless they are for another endpoint.
func openS3(rest string, saved Access, around Surroundings) (Remote, error) {
	bucket, prefix, err := parseBucket(rest)
	if err != nil {
		return nil, err
	}
	r := &s3Remote{prefix: strings.TrimPrefix(prefix, "/"), access: saved, pause: 200 * time.Millisecond}
	if now := accessFrom(around); now.KeyID != "" && now.Endpoint == saved.Endpoint {
		r.access.Credentials = now.Credentials
	}
	if r.access.KeyID == "" || r.access.Secret == "" {
		return nil, errors.New("there are no credentials for it: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
	}
	endpoint, err := url.Parse(bucketURL(bucket, saved))
	if err != nil {
		return nil, err
	}
	r.bucket = *endpoint
	r.signer = v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true }) // S3 escapes a path once
	r.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return r, nil
}

func bucketURL(bucket string, access Access) string {
	switch {
	case access.Endpoint != "":
		return access.Endpoint + "/" + bucket
	case strings.Contains(bucket, "."): // AWS's certificate does not cover it as a host
		return "https://s3." + access.Region + ".amazonaws.com/" + bucket
	}
	return "https://" + bucket + ".s3." + access.Region + ".amazonaws.com"
}

// Prepare has nothing to make: a prefix is only a part of a name, and the bucket is the user's to create.
func (*s3Remote) Prepare(ctx context.Context) error { return ctx.Err() }

// listingPage is an answer to ListObjectsV2.
type listingPage struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	IsTruncated           bool
	NextContinuationToken string
	Contents              []struct {
		Key          string
		Size         int64
		LastModified time.Time
	}
}

func (r *s3Remote) List(ctx context.Context) (objects []Object, err error) {
	const maxPages = 10_000
	query := url.Values{"list-type": {"2"}, "prefix": {r.prefix}, "delimiter": {"/"}}
	for range maxPages {
		body, err := r.call(ctx, http.MethodGet, "", query, nil)
		if err != nil {
			return nil, err
		}
		var page listingPage
		if err := xml.Unmarshal(body, &page); err != nil {
			return nil, fmt.Errorf("its listing is not that of an S3 bucket: %w", err)
		}
		for _, entry := range page.Contents {
			if name, ok := strings.CutPrefix(entry.Key, r.prefix); ok && name != "" {
				objects = append(objects, Object{name, entry.Size, entry.LastModified})
			}
		}
		if !page.IsTruncated {
			return objects, nil
		}
		next := page.NextContinuationToken
		if next == "" || next == query.Get("continuation-token") || len(objects) > maxListed {
			break
		}
		query.Set("continuation-token", next)
	}
	return nil, errors.New("its listing does not end")
}

func (r *s3Remote) Get(ctx context.Context, name string) ([]byte, error) {
	return r.call(ctx, http.MethodGet, r.prefix+name, nil, nil)
}

func (r *s3Remote) Put(ctx context.Context, name string, data []byte) error {
	_, err := r.call(ctx, http.MethodPut, r.prefix+name, nil, data)
	return err
}

func (r *s3Remote) Delete(ctx context.Context, name string) error {
	_, err := r.call(ctx, http.MethodDelete, r.prefix+name, nil, nil)
	return unlessAbsent(err)
}

func (*s3Remote) Close() {}

// call makes a request. It tries again after a failure that may pass, with pauses that double.
func (r *s3Remote) call(ctx context.Context, method, key string, query url.Values, body []byte) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		answer, err := r.try(ctx, method, key, query, body)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		refusal, refused := errors.AsType[*s3Error](err)
		if err == nil || attempt == s3Attempts || errors.Is(err, ErrTooLarge) || errors.Is(err, errStalled) || refused && !refusal.mayPass() {
			return answer, err
		}
		pause := r.pause << (attempt - 1)
		pause = pause/2 + rand.N(pause/2)
		if refused {
			pause = max(pause, refusal.retryAfter)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

func (r *s3Remote) try(ctx context.Context, method, key string, query url.Values, body []byte) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patienceFor(int64(len(body))), func() { cancel(errStalled) })
	defer watchdog.Stop()
	request, err := r.sign(ctx, method, key, query, body)
	if err != nil {
		return nil, err
	}
	response, err := r.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // without the URL, which differs each time
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, readRefusal(response)
	}
	watchdog.Reset(patienceFor(min(response.ContentLength, MaxObject)))
	return readObject(response.Body, response.ContentLength)
}

func (r *s3Remote) sign(ctx context.Context, method, key string, query url.Values, body []byte) (*http.Request, error) {
	target := r.bucket
	if key != "" || target.Path == "" {
		target.Path += "/" + key
	}
	target.RawPath, target.RawQuery = httpbinding.EscapePath(target.Path, false), query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(body)
	payload := hex.EncodeToString(sum[:])
	request.Header.Set("X-Amz-Content-Sha256", payload)
	keys := aws.Credentials{AccessKeyID: r.access.KeyID, SecretAccessKey: r.access.Secret, SessionToken: r.access.SessionToken}
	return request, r.signer.SignHTTP(ctx, keys, request, payload, "s3", r.access.Region, time.Now())
}

// s3Error is a request that the store refused.
type s3Error struct {
	Code, Message string

	status     int
	region     string // the bucket's, if the store names it
	retryAfter time.Duration
}

func readRefusal(response *http.Response) *s3Error {
	const longestWait = 20 // seconds
	refusal := &s3Error{status: response.StatusCode, region: response.Header.Get("X-Amz-Bucket-Region")}
	_ = xml.NewDecoder(io.LimitReader(response.Body, 16<<10)).Decode(refusal) // a proxy's answer has only its status
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		refusal.retryAfter = time.Duration(min(seconds, longestWait)) * time.Second
	}
	return refusal
}

func (e *s3Error) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the store answered %d %.60s %.200s", e.status, e.Code, e.Message))
	if e.region != "" && (e.status == http.StatusMovedPermanently || e.status == http.StatusBadRequest) {
		text += fmt.Sprintf(" (set AWS_REGION to %.40s)", e.region)
	}
	return text
}

// Is makes a missing object, but not a missing bucket, fs.ErrNotExist.
func (e *s3Error) Is(kind error) bool { return kind == fs.ErrNotExist && e.Code == "NoSuchKey" }

func (e *s3Error) mayPass() bool {
	return slices.Contains([]int{408, 429, 500, 502, 503, 504}, e.status) || e.Code == "RequestTimeout" || e.Code == "OperationAborted"
}
