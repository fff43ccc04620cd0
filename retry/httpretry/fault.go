// Package httpretry holds what retrying any HTTP service needs: telling
// network faults apart, and sending a request again whole.
package httpretry

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/retry"
)

// ClassifyTransport judges an error from an [net/http.Client]. Network faults
// are retried. Anything else, such as a bad URL or an untrusted certificate,
// is permanent.
func ClassifyTransport(err error) retry.Verdict {
	unsent := func(reason string) retry.Verdict {
		return retry.Verdict{Retry: true, Unprocessed: true, Reason: reason}
	}
	unanswered := func(reason string) retry.Verdict { return retry.Verdict{Retry: true, Reason: reason} }

	op, isNetwork := errors.AsType[*net.OpError](err)
	connecting := isNetwork && (op.Op == "dial" || op.Op == "proxyconnect")
	_, isDNS := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return retry.Verdict{Reason: "canceled"}
	case isDNS:
		return unsent("name lookup failed")
	case connecting && op.Timeout():
		return unsent("connect timeout")
	case connecting && isAny(err, refusedErrors):
		return unsent("connection refused")
	case connecting:
		return unsent("could not connect")
	case timedOut(err):
		return unanswered("timeout")
	case isAny(err, resetErrors):
		return unanswered("connection reset")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return unanswered("connection closed")
	case isNetwork:
		return unanswered("network fault")
	case closedByPeer(err):
		return unanswered("connection closed")
	}
	return retry.Verdict{Reason: "not a network fault"}
}

func isAny(err error, targets []error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func timedOut(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout() || errors.Is(err, context.DeadlineExceeded)
}

// closedByPeer goes by text because net/http does not export these errors.
func closedByPeer(err error) bool {
	phrases := []string{"server closed idle connection", "server sent GOAWAY", "client connection lost", "stream error: stream ID"}
	return err != nil && slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(err.Error(), p) })
}
