//go:build !linux

package edit

import "errors"

func accessList(string) string { return "" }

// copyAttributes cannot read access lists here, so files are written in place, which keeps them.
func copyAttributes(_, _ string) error { return errors.ErrUnsupported }
