// Package termguard stops Bubble Tea's init from asking the terminal for its
// background colour, which stalls every command for five seconds on a terminal
// that does not answer.
//
// It imports only os, so Go initialises it before Bubble Tea, and it makes TERM
// dumb until main calls [Restore]. A test on a silent terminal guards that order.
package termguard

import "os"

var saved, wasSet = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Restore puts TERM back. Nothing may be styled before it.
func Restore() {
	if wasSet {
		_ = os.Setenv("TERM", saved)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
