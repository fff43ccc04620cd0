// Package simtest plays the simulator's scripts, such as "503@20s" or
// "429:retry_after=2x3", against a client of your own.
package simtest

import (
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/sim"
	"github.com/retrylint/retrylint/sim/internal/clock"
	"github.com/retrylint/retrylint/sim/internal/server"
)

// Server answers each request, whatever its URL, with the next step of a
// script. When the script runs out, requests succeed. It is safe for concurrent
// use.
//
// As an [http.RoundTripper] it needs no network, plays every fault, and under
// testing/synctest takes no time. [Server.Start] puts it on a real socket.
type Server struct {
	// Success is the body of a 2xx answer. For a chat service it starts as the
	// least that reads as a sent message. Set it before the first request.
	Success string

	endpoint *server.Endpoint

	mu       sync.Mutex
	cursor   server.Cursor
	first    time.Time
	requests []Request
}

// Request is one that a [Server] has met.
type Request struct {
	// At is the time since the first request.
	At                 time.Duration
	Method, Path, Body string
	// Answer is as a timeline shows it, such as "429:retry_after=2" or "ok".
	Answer string
}

// New returns a server that answers as channel's service does. A step that
// cannot be played is a [*sim.ScriptError].
func New(channel sim.Channel, text string) (*Server, error) {
	if _, err := sim.New(sim.Scenario{Channel: channel, Script: text}); err != nil {
		return nil, err
	}
	steps, _ := fault.Parse(text)
	for _, step := range steps {
		if step.Kind == fault.Restart || step.On != "" || step.Profile != "" || step.After != fault.Early {
			const message = "only the simulator has a gateway to restart, or models, profiles and phases to tell apart"
			return nil, &sim.ScriptError{Script: text, Start: step.Start, End: step.End, Message: message}
		}
	}
	service, success := serviceOf(channel)
	leaveToClient := func(*http.Response, time.Time) error { return nil }
	return &Server{
		Success:  success,
		endpoint: server.NewEndpoint(service, steps, leaveToClient),
		cursor:   server.Cursor{Steps: steps, Clock: clock.NewPoint(clock.Watches{})},
	}, nil
}

// Requests lists those met so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// RoundTrip implements [http.RoundTripper]. A connect-timeout stalls for 10
// seconds and a timeout for 5 minutes (10 at a model provider), unless the
// request's context ends first.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	answer, err := s.receive(req)
	if err != nil {
		return nil, err
	}
	if failure := server.TransportError(answer.Kind); failure != nil {
		return nil, s.stall(req, answer, failure)
	}
	resp := s.response(answer)
	resp.Request = req
	return resp, nil
}

// receive reads req, and takes its answer from the script.
func (s *Server) receive(req *http.Request) (fault.Answer, error) {
	var body []byte
	if req.Body != nil {
		defer req.Body.Close()
		var err error
		if body, err = io.ReadAll(req.Body); err != nil {
			return fault.Answer{}, err
		}
	}
	if err := req.Context().Err(); err != nil {
		return fault.Answer{}, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if len(s.requests) == 0 {
		s.first = now
	}
	at := now.Sub(s.first)
	s.cursor.Clock.PassUntil(clock.Total, at.Milliseconds())
	reply, _ := s.cursor.Answer(s.endpoint, nil)
	s.requests = append(s.requests, Request{At: at, Method: req.Method, Path: req.URL.Path, Body: string(body), Answer: reply.Label})
	return reply.Answer, nil
}

// stall returns failure once it is due, or the context's error.
func (s *Server) stall(req *http.Request, answer fault.Answer, failure error) error {
	const sdkDeadline = 10 * time.Minute
	ms, _ := s.endpoint.Stall(answer.Kind, sdkDeadline.Milliseconds())
	select {
	case <-time.After(time.Duration(ms) * time.Millisecond):
		return failure
	case <-req.Context().Done():
		return req.Context().Err()
	}
}
