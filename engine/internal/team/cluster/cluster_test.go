package cluster

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"ctx/engine/internal/fault"
)

var quick = Patience{Timeout: time.Minute, Pause: time.Millisecond, Retries: 4}

// server answers each request with the next of its answers, and then the last again: a status, and a body.
type server struct {
	*Index
	env      map[string]string
	requests []*http.Request
	bodies   []string
	times    []time.Time
}

func serve(t *testing.T, header http.Header, answers ...string) *server {
	s := &server{env: map[string]string{}}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer := answers[min(len(s.bodies), len(answers)-1)]
		s.requests, s.bodies, s.times = append(s.requests, r), append(s.bodies, string(body)), append(s.times, time.Now())
		maps.Copy(w.Header(), header)
		status, _ := strconv.Atoi(answer[:3])
		w.WriteHeader(status)
		fmt.Fprint(w, answer[3:])
	}))
	t.Cleanup(listener.Close)
	var err error
	if s.Index, err = Open(listener.URL+"/ctx", func(name string) string { return s.env[name] }, quick); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnAddressIsOneIndexOverHTTPSOrOnLoopback(t *testing.T) {
	for _, good := range []string{"https://search.example.test/ctx", "https://example.test:9200/under/ctx-2/", "http://127.0.0.1:9200/ctx", "http://[::1]/a", "http://localhost/a"} {
		if _, err := ParseAddress(good); err != nil {
			t.Errorf("%s: %v", good, err)
		}
	}
	for _, bad := range []string{
		"", "example.test/ctx", "http://example.test/ctx", "http://127.0.0.1.example.test/ctx", "https://example.test", "https://example.test/_all",
		"https://example.test/a*", "https://example.test/a,b", "https://example.test/a/..", "https://example.test/a?x", "https://me:hunter2@example.test/ctx",
	} {
		if _, err := ParseAddress(bad); !errors.Is(err, fault.ErrInvalid) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", bad, err)
		}
	}
}

func TestCredentialsComeFromTheEnvironment(t *testing.T) {
	s := serve(t, nil, "401")
	s.env[UserVariable], s.env[PasswordVariable] = "ada", "pass:word"
	err := s.Refresh(t.Context())
	if user, password, _ := s.requests[0].BasicAuth(); user != "ada" || password != "pass:word" || len(s.requests) != 1 {
		t.Errorf("%d requests as %s with %s", len(s.requests), user, password)
	}
	if err == nil || !strings.Contains(err.Error(), PasswordVariable) {
		t.Errorf("the error is %v", err)
	}
	s.env[TokenVariable] = "abc\n"
	_ = s.Refresh(t.Context())
	if got := s.requests[1].Header.Get("Authorization"); got != "Bearer abc" {
		t.Errorf("the header is %q", got)
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	other := serve(t, nil, "200{}")
	s := serve(t, http.Header{"Location": {other.address}}, "307")
	if err := s.Apply(t.Context(), Put("a", "text")); !HasStatus(err, 307) || len(other.requests) > 0 {
		t.Errorf("%v, and the other server had %d requests", err, len(other.requests))
	}
}

func TestAnUnknownCertificateIsRefused(t *testing.T) {
	listener := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was made") }))
	defer listener.Close()
	ix, _ := Open(listener.URL+"/ctx", func(string) string { return "" }, quick)
	if err := ix.Refresh(t.Context()); err == nil || !strings.Contains(err.Error(), "not trusted") {
		t.Errorf("the error is %v", err)
	}
}

func TestABulkRequestRepeatsOnlyWhatWasRejected(t *testing.T) {
	s := serve(t, nil, "429", `200{"items":[{"index":{"status":201}},{"index":{"status":429,"error":{"type":"rejected"}}},{"delete":{"status":404}}]}`,
		`200{"items":[{"index":{"status":201}}]}`)
	a, b, c := Put("a", 1), Put("b", 2), Delete("c")
	all := string(slices.Concat(a, b, c))
	if err := s.Apply(t.Context(), a, b, c); err != nil || !slices.Equal(s.bodies, []string{all, all, string(b)}) {
		t.Errorf("%v after %q", err, s.bodies)
	}
}

func TestABulkRequestThatIsTooLargeIsHalved(t *testing.T) {
	s := serve(t, nil, "413", `200{"items":[{"index":{"status":201}}]}`)
	a, b := Put("a", 1), Put("b", 2)
	if err := s.Apply(t.Context(), a, b); err != nil || !slices.Equal(s.bodies[1:], []string{string(a), string(b)}) {
		t.Errorf("%v after %q", err, s.bodies)
	}
}

func TestWhatIsNoSuccessIsAnError(t *testing.T) {
	for _, answer := range []string{`200{"items":[{"index":{"status":403,"error":{"reason":"read only"}}}]}`, "200<html>Log in</html>"} {
		s := serve(t, nil, answer)
		if err := s.Apply(t.Context(), Put("a", 1)); err == nil || len(s.bodies) != 1 {
			t.Errorf("%s gives %v after %d requests", answer, err, len(s.bodies))
		}
	}
}

func TestEachPauseIsLongerAndTheLastGivesUp(t *testing.T) {
	s := serve(t, nil, "503")
	if err := s.Refresh(t.Context()); !errors.Is(err, ErrUnavailable) || len(s.times) != quick.Retries+1 {
		t.Fatalf("%v after %d requests", err, len(s.times))
	}
	for i := range quick.Retries {
		if pause := s.times[i+1].Sub(s.times[i]); pause < quick.Pause<<i {
			t.Errorf("pause %d is %v", i, pause)
		}
	}
	s = serve(t, http.Header{"Retry-After": {"3600"}}, "429")
	if err := s.Refresh(t.Context()); !errors.Is(err, ErrUnavailable) || len(s.times) != 1 {
		t.Errorf("asked to wait an hour: %v after %d requests", err, len(s.times))
	}
}

func TestAPartialAnswerComesWithItsHits(t *testing.T) {
	for _, state := range []string{`"_shards":{"total":3,"successful":2}`, `"timed_out":true,"_shards":{"total":1,"successful":1}`} {
		s := serve(t, nil, `200{"responses":[{`+state+`,"hits":{"hits":[{"fields":{"id":["a"]}}]}}]}`)
		hits, err := s.Find(t.Context(), Search{Query: All()})
		if !IsPartial(err) || hits[0][0].Value("id") != "a" {
			t.Errorf("%s gives %v, %v", state, hits, err)
		}
	}
}

func TestAScanGoesOnAfterItsLastHit(t *testing.T) {
	page := strings.Repeat(`{"sort":["a"]},`, MaxHits-1) + `{"sort":["z"]}`
	s := serve(t, nil, `200{"responses":[{"hits":{"hits":[`+page+`]}}]}`, `200{"responses":[{"hits":{"hits":[{}]}}]}`)
	count := 0
	err := s.Scan(t.Context(), All(), "id", []string{"id"}, func(hits []Hit) error {
		count += len(hits)
		return nil
	})
	if err != nil || count != MaxHits+1 || !strings.Contains(s.bodies[1], `"search_after":["z"]`) {
		t.Errorf("%v, %d hits, %s", err, count, s.bodies[1])
	}
}
