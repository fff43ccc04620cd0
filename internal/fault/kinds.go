package fault

import "slices"

// Kind is an answer's name in a script, or Status for a number.
type Kind string

// The kinds.
const (
	Status         Kind = ""
	OK             Kind = "ok"
	ParseError     Kind = "parse-error"
	Reset          Kind = "ECONNRESET"
	Refused        Kind = "ECONNREFUSED"
	NotFound       Kind = "ENOTFOUND"
	TryAgain       Kind = "EAI_AGAIN"
	TimedOut       Kind = "ETIMEDOUT"
	SocketClosed   Kind = "socket-closed"
	ConnectTimeout Kind = "connect-timeout"
	Timeout        Kind = "timeout"
	FetchFailed    Kind = "fetch-failed"

	NetUnreachable  Kind = "ENETUNREACH"
	HostUnreachable Kind = "EHOSTUNREACH"
	NetDown         Kind = "ENETDOWN"
	BrokenPipe      Kind = "EPIPE"
	// HeadersTimeout is the HTTP client's error alone. The silence that leads to it is [Timeout].
	HeadersTimeout Kind = "UND_ERR_HEADERS_TIMEOUT"

	// EOF is a model's stream that ends before its answer does.
	EOF Kind = "eof"

	// ToolCall is how a model answers before a step that follows a tool. No script names it.
	ToolCall Kind = "tool call"

	// Restart is no answer: the gateway stops, and starts again.
	Restart Kind = "restart"
)

// The codes by which logs show two of the kinds.
const (
	connectTimeoutCode = "UND_ERR_CONNECT_TIMEOUT"
	socketClosedCode   = "UND_ERR_SOCKET"
)

var names = []string{
	string(OK), string(ParseError), string(Reset), string(Refused), string(NotFound), string(TryAgain), string(TimedOut), string(SocketClosed),
	string(ConnectTimeout), string(Timeout), string(FetchFailed), string(Restart), string(NetUnreachable), string(HostUnreachable),
	string(NetDown), string(BrokenPipe), string(HeadersTimeout), string(EOF), connectTimeoutCode, socketClosedCode,
}

// Names returns every named answer.
func Names() []string { return slices.Clone(names) }

// KindOfCode returns the network fault that Node reports with a code such as EHOSTUNREACH or UND_ERR_SOCKET.
func KindOfCode(code string) (kind Kind, known bool) {
	switch kind = Kind(code); kind {
	case connectTimeoutCode:
		return ConnectTimeout, true
	case socketClosedCode:
		return SocketClosed, true
	case Reset, Refused, NotFound, TryAgain, TimedOut, NetUnreachable, HostUnreachable, NetDown, BrokenPipe, HeadersTimeout:
		return kind, true
	default:
		return kind, false
	}
}

// NeverConnects reports whether the fault comes before there is a connection.
func (k Kind) NeverConnects() bool {
	return k == Refused || k == NotFound || k == TryAgain || k == ConnectTimeout || k.IsUnroutable()
}

// IsUnroutable reports whether the host has no way to the server's address.
func (k Kind) IsUnroutable() bool { return k == NetUnreachable || k == HostUnreachable || k == NetDown }

// statuses has those that go with a named answer. A network fault has none.
var statuses = map[Kind]int{OK: 200, ParseError: 400}
