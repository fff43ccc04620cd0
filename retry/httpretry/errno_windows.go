package httpretry

import "syscall"

// Winsock has numbers of its own, and package syscall does not name this one.
const wsaConnectionRefused = syscall.Errno(10061)

var (
	refusedErrors = []error{syscall.ECONNREFUSED, wsaConnectionRefused}
	resetErrors   = []error{syscall.ECONNRESET, syscall.WSAECONNRESET}
)
