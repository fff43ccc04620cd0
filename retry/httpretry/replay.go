package httpretry

import (
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
)

// withoutReplay returns a request that net/http cannot send a second time. It
// does that, unseen, when a reused connection breaks, although the server may
// have read the request.
func withoutReplay(req *http.Request) *http.Request {
	if hasBody(req) {
		once := req.WithContext(req.Context())
		once.GetBody = nil
		return once
	}
	if !netHTTPReplays(req) {
		return req
	}
	guard := new(replayGuard)
	return req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		GotConn:              guard.gotConn,
		WroteHeaderField:     guard.wroteHeaderField,
		GotFirstResponseByte: guard.answered,
	}))
}

// netHTTPReplays reports whether [http.Transport] would send req again by itself, going by the rule that it documents.
func netHTTPReplays(req *http.Request) bool {
	switch req.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return true
	}
	_, keyed := req.Header["Idempotency-Key"]
	_, xKeyed := req.Header["X-Idempotency-Key"]
	return keyed || xKeyed
}

// replayGuard stops the replay of a request that has no body, by closing the
// connection under it. net/http has no switch for this, and a stand-in body
// would show on the wire.
type replayGuard struct {
	mu         sync.Mutex
	conn       net.Conn
	unanswered bool
}

func (g *replayGuard) gotConn(info httptrace.GotConnInfo) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.conn = info.Conn
}

// Host is the first field of HTTP/1, whose connection is this request's alone.
// HTTP/2 has no such field.
func (g *replayGuard) wroteHeaderField(name string, _ []string) {
	if name != "Host" {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.unanswered && g.conn != nil {
		_ = g.conn.Close()
	}
	g.unanswered = true
}

// answered lets a transport that first fetches a token, say, go on to the request itself.
func (g *replayGuard) answered() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unanswered = false
}
