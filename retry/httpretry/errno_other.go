//go:build !windows

package httpretry

import "syscall"

var (
	refusedErrors = []error{syscall.ECONNREFUSED}
	resetErrors   = []error{syscall.ECONNRESET}
)
