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

// TransportError is what Go's HTTP client returns for a fault, or nil for an HTTP answer.
func TransportError(kind fault.Kind) error {
	switch kind {
	case fault.Reset:
		return &net.OpError{Op: "read", Err: syscall.ECONNRESET}
	case fault.Refused:
		return &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	case fault.NotFound:
		return &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}
	case fault.TryAgain:
		return &net.OpError{Op: "dial", Err: &net.DNSError{IsTemporary: true}}
	case fault.TimedOut:
		return &net.OpError{Op: "read", Err: syscall.ETIMEDOUT}
	case fault.SocketClosed:
		return io.EOF
	case fault.EOF:
		return io.ErrUnexpectedEOF
	case fault.ConnectTimeout:
		return &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}
	case fault.NetUnreachable:
		return &net.OpError{Op: "dial", Err: syscall.ENETUNREACH}
	case fault.HostUnreachable:
		return &net.OpError{Op: "dial", Err: syscall.EHOSTUNREACH}
	case fault.NetDown:
		return &net.OpError{Op: "dial", Err: syscall.ENETDOWN}
	case fault.BrokenPipe:
		return &net.OpError{Op: "write", Err: syscall.EPIPE}
	case fault.Timeout, fault.HeadersTimeout:
		return &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}
	case fault.FetchFailed:
		return &net.OpError{Op: "write", Err: errors.New("fetch failed")}
	default:
		return nil
	}
}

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
