//go:build !unix

package edit

import "io/fs"

func owner(fs.FileInfo) (user, group int) { return 0, 0 }

// IsHardLinked is always false: a FileInfo here does not carry the number of links.
func IsHardLinked(fs.FileInfo) bool { return false }
