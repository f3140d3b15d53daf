package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	loopback   = "127.0.0.1"
	cookieName = "ctx"
	// contentPolicy lets a page use this server's own files, and nothing inline.
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	refusal = "This link has been used, or is not one that ctx gave out.\nRun `ctx web` for a fresh one."
)

// guard lets in only a browser that has opened a link.
//
// It asks for two secrets. A cookie alone would not do, since browsers send it to
// every port of a host. A path alone would not, since it shows in the address bar and the history.
type guard struct {
	tokens tokens
	base   string // the random path that all pages are under, between slashes
	cookie string
}

func newGuard(key []byte) *guard {
	return &guard{tokens: tokens{key: key, spent: map[string]bool{}}, base: "/" + strings.ToLower(rand.Text()) + "/", cookie: rand.Text()}
}

// protect serves pages under the random path, and exchanges a link's token for the cookie.
func (g *guard) protect(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("X-DNS-Prefetch-Control", "off")
		header.Set("Cache-Control", "no-store") // or history would outlive a forget on the browser's disk
		switch {
		case !isLoopback(r.Host):
			http.Error(w, "ctx answers only at localhost, 127.0.0.1 and [::1].", http.StatusForbidden)
		case r.Method == http.MethodGet && r.URL.Path == "/" && g.tokens.spend(r.URL.Query().Get("token"), time.Now()):
			g.admit(w, r)
		case !g.knows(r):
			http.Error(w, refusal, http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "These pages change nothing.", http.StatusMethodNotAllowed)
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

// isLoopback refuses a name that another site could point here. The port may be any, as through `ssh -L`.
func isLoopback(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return name == loopback || name == "localhost" || name == "::1"
}

// admit sends the browser on by a path alone, which keeps the host and port that it came by.
func (g *guard) admit(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: cookieName, Value: g.cookie, Path: g.base, HttpOnly: true, SameSite: http.SameSiteStrictMode})
	// After a click in another site's page, such as a terminal in a browser, a redirect would carry no strict cookie.
	if r.Header.Get("Sec-Fetch-Site") == "cross-site" {
		w.Header().Set("Refresh", "0; url="+g.base)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		return
	}
	http.Redirect(w, r, g.base, http.StatusSeeOther)
}

// knows reports a request with both secrets. Another port may have set a cookie of the same name, so any may be ours.
func (g *guard) knows(r *http.Request) bool {
	same := func(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
	return same(r.URL.Path[:min(len(r.URL.Path), len(g.base))], g.base) &&
		slices.ContainsFunc(r.CookiesNamed(cookieName), func(c *http.Cookie) bool { return same(c.Value, g.cookie) })
}
