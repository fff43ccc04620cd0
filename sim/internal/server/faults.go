package server

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/retrylint/retrylint/internal/fault"
)

// How long Node's HTTP client waits, unless a deadline comes first.
const (
	connectLimitMs = 10_000
	headersLimitMs = 300_000
)

var transportErrors = map[fault.Kind]error{
	fault.Reset:           &net.OpError{Op: "read", Err: syscall.ECONNRESET},
	fault.Refused:         &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED},
	fault.NotFound:        &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}},
	fault.TryAgain:        &net.OpError{Op: "dial", Err: &net.DNSError{IsTemporary: true}},
	fault.TimedOut:        &net.OpError{Op: "read", Err: syscall.ETIMEDOUT},
	fault.SocketClosed:    io.EOF,
	fault.EOF:             io.ErrUnexpectedEOF,
	fault.ConnectTimeout:  &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded},
	fault.NetUnreachable:  &net.OpError{Op: "dial", Err: syscall.ENETUNREACH},
	fault.HostUnreachable: &net.OpError{Op: "dial", Err: syscall.EHOSTUNREACH},
	fault.NetDown:         &net.OpError{Op: "dial", Err: syscall.ENETDOWN},
	fault.BrokenPipe:      &net.OpError{Op: "write", Err: syscall.EPIPE},
	fault.Timeout:         &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded},
	fault.HeadersTimeout:  &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded},
	fault.FetchFailed:     &net.OpError{Op: "write", Err: errors.New("fetch failed")},
}

// TransportError is what Go's HTTP client returns for a fault, or nil for an HTTP answer.
func TransportError(kind fault.Kind) error { return transportErrors[kind] }

// Stall is how long the service keeps a client waiting, and whether the deadline ends that.
func (s Service) Stall(kind fault.Kind, deadlineMs int64) (ms int64, cut bool) {
	switch {
	case kind == fault.ConnectTimeout:
		ms = connectLimitMs
	case kind != fault.Timeout:
		return 0, false
	case s == Models:
		ms = deadlineMs
	default:
		ms = headersLimitMs
	}
	return min(ms, deadlineMs), deadlineMs <= ms
}
