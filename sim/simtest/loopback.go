package simtest

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"

	"github.com/retrylint/retrylint/internal/fault"
)

// Start serves the script on a loopback port, until the caller closes it. Of
// the transport faults a listener can play only ECONNRESET, socket-closed and
// timeout. A script with another is refused.
func (s *Server) Start() (*httptest.Server, error) {
	for _, step := range s.cursor.Steps {
		playable := step.Status != 0 || step.Kind == fault.Reset || step.Kind == fault.SocketClosed || step.Kind == fault.Timeout
		if !playable {
			return nil, fmt.Errorf("a listener cannot play %s: make the Server the client's Transport", step.Label)
		}
	}
	return httptest.NewServer(http.HandlerFunc(s.serve)), nil
}

func (s *Server) serve(w http.ResponseWriter, req *http.Request) {
	answer, err := s.receive(req)
	if err != nil || answer.Status == 0 {
		_ = s.stall(req, answer, nil)
		hangUp(w, answer.Kind == fault.Reset)
		return
	}
	resp := s.response(answer)
	defer resp.Body.Close()
	maps.Copy(w.Header(), resp.Header)
	w.WriteHeader(resp.StatusCode)
	_, _ = io.Copy(w, resp.Body)
}

func hangUp(w http.ResponseWriter, reset bool) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	if tcp, ok := conn.(*net.TCPConn); ok && reset {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
