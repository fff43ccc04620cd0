package edit

import (
	"errors"
	"strings"
	"syscall"
)

const (
	accessListAttribute = "system.posix_acl_access"
	largestAttribute    = 64 << 10 // Linux's limit, for a value and for the list of names
)

// attribute returns an extended attribute of a file, or "".
func attribute(path, name string) string {
	value := make([]byte, largestAttribute)
	size, _ := syscall.Getxattr(path, name, value)
	return string(value[:max(0, size)])
}

func accessList(path string) string { return attribute(path, accessListAttribute) }

// copyAttributes gives a new file the extended attributes of another, which hold its access list and its security label.
func copyAttributes(from, to string) error {
	var err error
	if accessList(to) != "" { // inherited from its folder
		err = syscall.Removexattr(to, accessListAttribute)
	}
	names := make([]byte, largestAttribute)
	size, _ := syscall.Listxattr(from, names) // it fails where the file system has none
	for name := range strings.SplitSeq(string(names[:max(0, size)]), "\x00") {
		if name != "" {
			err = errors.Join(err, syscall.Setxattr(to, name, []byte(attribute(from, name)), 0))
		}
	}
	return err
}
