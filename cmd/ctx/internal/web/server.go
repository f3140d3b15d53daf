// Package web is ctx in a browser: pages that search history, read a session,
// blame a file and plot activity, and the HTML form of an export.
//
// A request passes the guard (guard.go) and reaches the handler of its page, which
// calls the engine and fills a template. Package markup turns stored text into
// HTML, and the scripts in assets swap parts of a page that the same templates render.
// Nothing here runs before Start or Export is called.
package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"

	"ctx/engine"
)

// catchUpEvery is how often new history is looked for while a page is in use.
const catchUpEvery = time.Second

// Server is a data root's server: this process's, or one that was running already.
type Server struct {
	// DataRoot is named in the commands that the pages offer. It is empty for the default one.
	DataRoot string

	engine   *engine.Engine
	claim    engine.ServerClaim
	listener net.Listener  // nil if the server is another process's
	answered chan struct{} // tells upkeep of a request
}

// Start listens on a loopback port, or on any if port is 0, unless the root has a server already.
func Start(ctx context.Context, e *engine.Engine, port int) (*Server, error) {
	s := &Server{engine: e.Masked(), answered: make(chan struct{}, 1)}
	// A root that cannot be read is an error of the command, not of each page.
	if _, err := s.engine.ListSessionsContext(ctx, engine.ListRequest{Limit: 1}); err != nil {
		return nil, err
	}
	var err error
	s.claim, err = s.engine.ClaimServer(ctx, func() (engine.Server, error) {
		listener, err := net.Listen("tcp4", net.JoinHostPort(loopback, strconv.Itoa(port)))
		if err != nil {
			return engine.Server{}, fmt.Errorf("%w; --port 0 takes any free port", err)
		}
		s.listener = listener
		server := engine.Server{Port: listener.Addr().(*net.TCPAddr).Port}
		rand.Read(server.Key[:])
		return server, nil
	})
	if err != nil && s.listener != nil {
		s.listener.Close()
	}
	return s, err
}

// IsOwn reports that this process is the one to call Serve.
func (s *Server) IsOwn() bool { return s.listener != nil }

// Port returns the port that the server listens on.
func (s *Server) Port() int { return s.claim.Port }

// Link returns a new link that lets one browser in.
func (s *Server) Link() string {
	return fmt.Sprintf("http://%s:%d/?token=%s", loopback, s.claim.Port, newToken(s.claim.Key[:], time.Now()))
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	defer s.claim.Release()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	guard := newGuard(s.claim.Key[:])
	pages := newSite(s.engine, guard.base, s.DataRoot).routes()
	server := &http.Server{
		Handler: guard.protect(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			pages.ServeHTTP(w, r)
			select {
			case s.answered <- struct{}{}:
			default: // upkeep has yet to take the last one
			}
		})),
		BaseContext:                  func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout:            10 * time.Second,
		DisableGeneralOptionsHandler: true,                       // which would answer without the guard
		ErrorLog:                     log.New(io.Discard, "", 0), // it could quote a query
	}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		s.upkeep(ctx)
		grace, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if server.Shutdown(grace) != nil { // a browser keeps spare connections open
			server.Close()
		}
	}()
	err := server.Serve(s.listener)
	stop()
	<-finished
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// upkeep does what no request should wait for. It gives back the memory that each has
// mapped, and has new history imported while someone is looking.
func (s *Server) upkeep(ctx context.Context) {
	ticker := time.NewTicker(catchUpEvery)
	defer ticker.Stop()
	for visited := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-s.answered:
			visited = true
			s.engine.ReleasePages(ctx)
		case <-ticker.C:
			if visited {
				_, _ = s.engine.CatchUp(ctx) // the health page tells what cannot be imported
			}
			visited = false
		}
	}
}
