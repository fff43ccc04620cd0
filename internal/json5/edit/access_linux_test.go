package edit_test

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/edit"
)

const gatewayUser, member, staff = 4321, 4322, 4400

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// enterSharedFolder works in a folder that other users can reach, which only root can arrange.
func enterSharedFolder(t *testing.T, files map[string]string) {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	testkit.Lay(t, ".", files)
	if err := os.Chown(".", gatewayUser, staff); err != nil {
		t.Skip("only root can give a file away:", err)
	}
	must(t, os.Chmod(".", 0o770), os.Chmod(filepath.Dir(dir), 0o755))
}

// asMember runs f as a user who shares only a group with the files' owner.
func asMember(t *testing.T, f func() error) error {
	t.Helper()
	must(t, syscall.Setegid(staff), syscall.Seteuid(member))
	defer func() { must(t, syscall.Seteuid(0), syscall.Setegid(0)) }()
	return f()
}

func wantAccess(t *testing.T, path string, user uint32, mode fs.FileMode) {
	t.Helper()
	var stat syscall.Stat_t
	must(t, syscall.Stat(path, &stat))
	if stat.Uid != user || stat.Gid != staff || fs.FileMode(stat.Mode).Perm() != mode {
		t.Errorf("%s is %d:%d %o, want %d:%d %o", path, stat.Uid, stat.Gid, stat.Mode, user, staff, mode)
	}
}

func TestRootLeavesFilesAndFoldersToTheirUser(t *testing.T) {
	enterSharedFolder(t, map[string]string{"theirs": "old"})
	must(t, os.Chown("theirs", gatewayUser, staff), os.Chmod("theirs", 0o640))
	_, err := edit.WriteWithCopies(".old", change("theirs"), creation("a/b/new"))
	must(t, err)
	for path, mode := range map[string]fs.FileMode{"theirs": 0o640, "theirs.old": 0o640, "a": 0o700, "a/b": 0o700, "a/b/new": 0o600} {
		wantAccess(t, path, gatewayUser, mode)
	}
}

func TestAGroupMemberKeepsTheOwnerOrIsRefused(t *testing.T) {
	enterSharedFolder(t, map[string]string{"theirs": "old"})
	must(t, os.Chown("theirs", gatewayUser, staff), os.Chmod("theirs", 0o660))
	must(t, asMember(t, func() error { return edit.Write(change("theirs")) }))
	wantAccess(t, "theirs", gatewayUser, 0o660)

	err := asMember(t, func() error { return edit.Write(creation("a/new")) })
	left, _ := os.ReadDir(".")
	if err == nil || !strings.Contains(err.Error(), "another user") || len(left) != 1 || testkit.Read(t, "theirs") != "fixed" {
		t.Errorf("got %v, and the folder holds %v", err, left)
	}
}

const accessList = "system.posix_acl_access"

// letRead gives path an access list of that name by which only its owner and user may read it.
func letRead(t *testing.T, path, name string, user uint32) string {
	t.Helper()
	const version, nobody = 2, ^uint32(0)
	const owner, named, group, mask, others = 0x01, 0x02, 0x04, 0x10, 0x20
	list := binary.LittleEndian.AppendUint32(nil, version)
	for _, entry := range [][3]uint32{{owner, 6, nobody}, {named, 4, user}, {group, 0, nobody}, {mask, 4, nobody}, {others, 0, nobody}} {
		list = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(list, entry[0]|entry[1]<<16), entry[2])
	}
	if err := syscall.Setxattr(path, name, list, 0); err != nil {
		t.Skip("this file system has no access lists:", err)
	}
	return string(list)
}

func TestAccessListsAreNeitherLostNorGained(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Lay(t, ".", map[string]string{"listed": "old", "plain": "old"})
	list := letRead(t, "listed", accessList, gatewayUser)
	letRead(t, ".", "system.posix_acl_default", member)
	_, err := edit.WriteWithCopies(".old", change("listed"), change("plain"))
	must(t, err)
	for path, want := range map[string]string{"listed": list, "listed.old": list, "plain": "", "plain.old": ""} {
		got := make([]byte, 256)
		size, _ := syscall.Getxattr(path, accessList, got)
		if string(got[:max(0, size)]) != want {
			t.Errorf("%s has the list %x, want %x", path, got[:max(0, size)], want)
		}
	}
}

func TestAFailedWriteLeavesAHardLinkedFileWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Lay(t, ".", map[string]string{"one": "old"})
	var limit syscall.Rlimit
	must(t, os.Link("one", "other"), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	for _, room := range []uint64{1, 4} { // less than the old text, and less than the new
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: limit.Max}))
		err := edit.Write(change("one"))
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		if got := testkit.Read(t, "other"); err == nil || got != "old" {
			t.Errorf("with room for %d bytes: %v, and the file holds %q", room, err, got)
		}
	}
}

func TestHasMoreReaders(t *testing.T) {
	t.Chdir(t.TempDir())
	modes := map[string]fs.FileMode{"own": 0o600, "own2": 0o600, "group": 0o640, "world": 0o644, "listed": 0o600, "shut/world": 0o644}
	for name, mode := range modes {
		testkit.Lay(t, ".", map[string]string{name: ""})
		must(t, os.Chmod(name, mode))
	}
	must(t, os.Chmod("shut", 0o700))
	letRead(t, "listed", accessList, member)
	for _, c := range []struct {
		path, than string
		want       bool
	}{
		{"world", "own", true}, {"group", "own", true}, {"world", "group", true}, {"listed", "own", true}, {"listed", "group", true},
		{"group", "listed", true}, {"world", "shut/world", true}, {"absent", "world", true},
		{"own", "own2", false}, {"own", "world", false}, {"own", "group", false}, {"group", "world", false}, {"own", "listed", false},
		{"shut/world", "world", false}, {"own", "shut/world", false},
	} {
		if got := edit.HasMoreReaders(c.path, c.than); got != c.want {
			t.Errorf("%s against %s: got %t", c.path, c.than, got)
		}
	}
}
