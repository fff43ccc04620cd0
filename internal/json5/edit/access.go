package edit

import (
	"errors"
	"os"
	"path/filepath"
)

// copyAccess gives a private file the owner, group, access list and mode of another, and reports whether it now has all four.
// It never opens the file to anyone who could not use the other.
func copyAccess(from, to string) bool {
	info, err := os.Stat(from)
	if err != nil {
		return false
	}
	user, group := owner(info)
	if os.Chown(to, -1, group) != nil {
		return false
	}
	attributes := copyAttributes(from, to)
	if attributes != nil && !errors.Is(attributes, errors.ErrUnsupported) {
		return false
	}
	return errors.Join(os.Chmod(to, info.Mode()), os.Chown(to, user, -1), attributes) == nil
}

// giveToFolderOwner hands a new private file or folder to the owner of its folder, who could not use it otherwise.
// If that cannot be done, it removes it again.
func giveToFolderOwner(path string) error {
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	const root = 0 // who can use any file
	if user, group := owner(folder); user != root && user != os.Geteuid() && os.Chown(path, user, group) != nil {
		return errors.Join(errors.New("its folder belongs to another user, who could not read it: run this as that user"), os.Remove(path))
	}
	return nil
}

// HasMoreReaders reports whether anyone may be able to read the file at path who cannot read the one at than.
// Where it cannot tell, it says so too.
func HasMoreReaders(path, than string) bool {
	open, errOpen := accessTo(path)
	closed, errClosed := accessTo(than)
	switch {
	case errOpen != nil || errClosed != nil:
		return !errors.Is(errOpen, os.ErrNotExist) || !errors.Is(errClosed, os.ErrNotExist) // two unsaved files have no readers
	case closed.world && closed.list == "":
	case open.user != closed.user, open.world && !closed.world, open.list != closed.list && (open.groupReads || open.world):
		return true
	case open.groupReads && (!closed.groupReads || open.group != closed.group):
		return true
	}
	return !open.isBehind(closed.folders)
}

// access is who may read a file.
type access struct {
	user, group       int
	groupReads, world bool
	list              string
	// folders are those above the file that not everyone may enter.
	folders map[string]os.FileInfo
}

func accessTo(path string) (access, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	info, errStat := os.Stat(path)
	if err != nil || errStat != nil {
		return access{}, errors.Join(err, errStat)
	}
	a := access{groupReads: info.Mode()&0o040 != 0, world: info.Mode()&0o004 != 0, list: accessList(path), folders: map[string]os.FileInfo{}}
	a.user, a.group = owner(info)
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if folder, err := os.Stat(filepath.Dir(path)); err == nil && folder.Mode()&0o001 == 0 {
			a.folders[filepath.Dir(path)] = folder
		}
	}
	return a, nil
}

// isBehind reports whether none of folders keeps out anyone who can read the file.
func (a access) isBehind(folders map[string]os.FileInfo) bool {
	for path, folder := range folders {
		user, _ := owner(folder)
		if a.folders[path] == nil && (a.groupReads || a.world || a.user != user) {
			return false
		}
	}
	return true
}
