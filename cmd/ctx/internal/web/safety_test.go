package web

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"ctx/engine"
)

// bare returns a client with no cookies that follows no redirect.
func bare() *http.Client {
	client := newClient()
	client.Jar, client.CheckRedirect = nil, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

// secrets opens a link, and returns the path and the cookie that it gives.
func (f *fixture) secrets() (path string, cookie *http.Cookie) {
	resp, _ := f.fetch(bare(), f.request(http.MethodGet, f.server.Link()))
	if len(resp.Cookies()) != 1 {
		f.t.Fatalf("a link gave %v", resp)
	}
	return resp.Header.Get("Location"), resp.Cookies()[0]
}

func (f *fixture) origin() string { return fmt.Sprintf("http://127.0.0.1:%d", f.server.Port()) }

func TestItListensOnLoopbackOnly(t *testing.T) {
	if address := newFixture(t).server.listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
		t.Errorf("it listens on %v", address)
	}
}

func TestALinkWorksOnceAndBecomesACookie(t *testing.T) {
	f := newFixture(t)
	link := f.server.Link()
	if resp, _ := f.fetch(bare(), f.request(http.MethodHead, link)); resp.StatusCode != http.StatusForbidden {
		t.Errorf("HEAD gave %d", resp.StatusCode)
	}
	resp, _ := f.fetch(bare(), f.request(http.MethodGet, link))
	path, cookie := resp.Header.Get("Location"), resp.Cookies()[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.Path != path || cookie.Domain != "" {
		t.Errorf("the cookie is %v", cookie)
	}
	if len(path) < 26 || strings.Contains(link, strings.Trim(path, "/")) || strings.Contains(link, cookie.Value) {
		t.Errorf("the link %s leads to %s, with the cookie %s", link, path, cookie.Value)
	}
	start, token, _ := strings.Cut(link, "=")
	for _, again := range []string{link, start + "=" + strings.ToUpper(token)} {
		resp, body := f.fetch(bare(), f.request(http.MethodGet, again))
		if resp.StatusCode != http.StatusForbidden || len(resp.Cookies()) > 0 || !strings.Contains(body, "ctx web") {
			t.Errorf("a used link gave %d: %s", resp.StatusCode, body)
		}
	}
}

func TestOnlyAFreshTokenOfTheKeyIsGood(t *testing.T) {
	key, now := []byte("one"), time.Now()
	all := tokens{key: key, spent: map[string]bool{}}
	good := newToken(key, now)
	for _, bad := range []string{"", "zz", good[:62], good + "00", "1" + good[1:], newToken([]byte("another"), now), newToken(key, now.Add(-tokenLife-time.Minute))} {
		if all.spend(bad, now) {
			t.Errorf("%q is accepted", bad)
		}
	}
	if !all.spend(good, now) {
		t.Error("the good one is refused")
	}
}

func TestNothingIsServedWithoutBothSecrets(t *testing.T) {
	f := newFixture(t).withHistory()
	path, cookie := f.secrets()
	otherPath, otherCookie := newFixture(t).secrets()
	for _, page := range everyPage {
		for _, attempt := range []struct {
			path   string
			cookie *http.Cookie
		}{{path, nil}, {path, otherCookie}, {"/", cookie}, {otherPath, cookie}, {path[:len(path)-2] + "/", cookie}, {"/x/.." + path, cookie}, {"/", nil}} {
			req := f.request(http.MethodGet, f.origin()+attempt.path+page)
			if attempt.cookie != nil {
				req.AddCookie(attempt.cookie)
			}
			resp, body := f.fetch(bare(), req)
			if resp.StatusCode != http.StatusForbidden || body != refusal+"\n" || strings.Contains(fmt.Sprint(resp.Header), path) {
				t.Errorf("%s with %v gave %d: %s", req.URL, attempt.cookie, resp.StatusCode, body)
			}
		}
	}
	req := f.request(http.MethodGet, f.origin()+path)
	req.AddCookie(otherCookie) // as if a page on another port had set it
	req.AddCookie(cookie)
	if resp, _ := f.fetch(bare(), req); resp.StatusCode != http.StatusOK {
		t.Errorf("both secrets gave %d", resp.StatusCode)
	}
}

func TestOnlyALoopbackHostIsServedOnAnyPort(t *testing.T) {
	f := newFixture(t)
	path, cookie := f.secrets()
	for host, served := range map[string]bool{
		"localhost:9000": true, "127.0.0.1:9000": true, "[::1]:9000": true, "LOCALHOST": true,
		"example.test": false, "example.test:80": false, "localhost.example.test": false, "127.0.0.1.example.test": false, "x.localhost": false, "0.0.0.0:80": false,
	} {
		page, link := f.request(http.MethodGet, f.origin()+path), f.request(http.MethodGet, f.server.Link())
		page.AddCookie(cookie)
		page.Host, link.Host = host, host // only the header: the connection is to our own server
		if resp, _ := f.fetch(bare(), page); (resp.StatusCode == http.StatusOK) != served {
			t.Errorf("a page under %s gave %d", host, resp.StatusCode)
		}
		if resp, _ := f.fetch(bare(), link); (resp.Header.Get("Location") == path) != served || (len(resp.Cookies()) > 0) != served {
			t.Errorf("a link under %s gave %v", host, resp.Header)
		}
	}
}

func TestEveryAnswerHasTheStrictHeaders(t *testing.T) {
	f := newFixture(t).withHistory()
	for _, page := range append([]string{"none", "session/none", "../"}, everyPage...) {
		req := f.request(http.MethodGet, f.base+page)
		req.Header.Set("Origin", "http://example.test")
		resp, body := f.fetch(f.client, req)
		header := resp.Header
		if slices.Contains(everyPage, page) && resp.StatusCode != http.StatusOK {
			t.Errorf("%s gave %d: %s", page, resp.StatusCode, body)
		}
		policy := header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", page, policy)
		}
		if header.Get("Referrer-Policy") != "no-referrer" || header.Get("X-Content-Type-Options") != "nosniff" || header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s has %v", page, header)
		}
		if isAsset := strings.HasPrefix(page, "assets/"); !isAsset && header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s may be cached", page)
		}
	}
}

func TestASecondStartLinksToTheRunningServer(t *testing.T) {
	f := newFixture(t)
	second, err := Start(t.Context(), f.Open(engine.Options{}), 0)
	f.Check(err)
	link := second.Link()
	if second.IsOwn() || link == second.Link() {
		t.Fatal("it started another server, or repeats a link")
	}
	if resp, _ := f.fetch(newClient(), f.request(http.MethodGet, link)); resp.Request.URL.String() != f.base || resp.StatusCode != http.StatusOK {
		t.Errorf("its link gave %d at %s", resp.StatusCode, resp.Request.URL)
	}
	note := filepath.Join(f.Root(), "web.server")
	left, err := os.ReadFile(note)
	f.Check(err)
	if info, _ := os.Stat(note); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key's file has the mode %v", info.Mode())
	}

	f.stop()
	if _, err := os.Stat(note); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the key outlives its server: %v", err)
	}
	f.write(note, string(left)) // as a server that was killed leaves it
	third, err := Start(t.Context(), f.Engine, 0)
	f.Check(err)
	if !third.IsOwn() || third.claim.Key == second.claim.Key {
		t.Fatal("a dead server's note is believed")
	}
	third.listener.Close()
	third.claim.Release()
}

func TestThePagesChangeNothing(t *testing.T) {
	f := newFixture(t).withHistory()
	contents := func() map[string]string {
		all := map[string]string{}
		for _, path := range slices.Concat(f.Files(f.Root()), f.Files(f.Dir)) {
			text, _ := os.ReadFile(path) // Windows refuses the lock
			all[path] = string(text)
		}
		return all
	}
	f.Check(f.SetMode(t.Context(), "manual")) // or the server's own catching up would note when it looked
	before := contents()
	for _, page := range everyPage {
		f.page(http.StatusOK, page)
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodOptions} {
			if resp, _ := f.fetch(f.client, f.request(method, f.base+page)); resp.StatusCode != http.StatusMethodNotAllowed {
				t.Errorf("%s %s gave %d", method, page, resp.StatusCode)
			}
		}
	}
	if !maps.Equal(before, contents()) {
		t.Error("the data root or the home has changed")
	}
}

func TestThePagesNeverRevealCredentials(t *testing.T) {
	const token = "ghp_" + "Zk3vQ9mXw7RtB2nLp5HsD8fJc4YgA6eUo1Ti"
	f := newFixture(t)
	f.Transcript("a").User("deploy with "+token).Run("echo "+token, token, true)
	f.Refresh()
	for _, page := range []string{"", "session/a?reveal=1", "search?q=deploy", "search?q=ghp_.*&mode=pattern", "search?q=" + token, "session/a?find=" + token, "activity?model=" + token} {
		if body := f.page(http.StatusOK, page); strings.Contains(body, token[4:12]) {
			t.Errorf("%s shows it", page)
		}
	}
}

func TestBlameReadsOnlyWhatGitTracksInAKnownProject(t *testing.T) {
	f := newFixture(t).withHistory()
	const private = "not for the page"
	shop, unknown := filepath.Join(f.Dir, "shop"), f.Repository("unknown", "")
	for _, path := range []string{"shop/.env", "outside.txt", "unknown/a.txt", "elsewhere/inner.txt"} {
		f.write(filepath.Join(f.Dir, path), private)
	}
	f.Git(unknown, "add", ".")
	f.write(filepath.Join(shop, "swapped.txt"), "tracked")
	f.write(filepath.Join(shop, "moved", "inner.txt"), "tracked")
	if err := os.Symlink(".env", filepath.Join(shop, "link")); err != nil {
		t.Skip(err)
	}
	f.Git(shop, "add", "link", "swapped.txt", "moved")
	f.Git(shop, "commit", "-m", "More")
	f.Check(errors.Join(os.Remove(filepath.Join(shop, "swapped.txt")), os.Symlink(".env", filepath.Join(shop, "swapped.txt"))))
	f.Check(errors.Join(os.RemoveAll(filepath.Join(shop, "moved")), os.Symlink("../elsewhere", filepath.Join(shop, "moved"))))

	asked := [][2]string{{unknown, "a.txt"}, {"unknown", "a.txt"}, {f.Dir, "outside.txt"}, {"tides", "a.txt"}}
	for _, file := range []string{".env", "link", "swapped.txt", "moved/inner.txt", "../outside.txt", "cart/../.env", ".git/config", "cart", "*", filepath.Join(shop, ".env")} {
		asked = append(asked, [2]string{"shop", file})
	}
	for _, pair := range asked {
		if body := f.page(http.StatusNotFound, "blame?"+url.Values{"project": {pair[0]}, "file": {pair[1]}}.Encode()); strings.Contains(body, private) {
			t.Errorf("%v was read", pair)
		}
	}
	if list := f.page(http.StatusOK, "files?project=shop"); strings.Contains(list, ".env") || !strings.Contains(list, "cart/total.go") {
		t.Errorf("the files are %s", list)
	}
}
