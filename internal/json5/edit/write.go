package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/text/human"
)

// Change is a file and what it is to hold.
type Change struct {
	File *syntax.File
	Text string
	// New marks a file that does not exist yet. It and its new folders are private to the owner of the folder above them.
	New bool
}

// Write makes all of the changes, in order, or none. It keeps each file's links and who may use it,
// and refuses a file that is read-only or has changed since it was read.
func Write(changes ...Change) error {
	_, err := WriteWithCopies("", changes...)
	return err
}

// WriteWithCopies is [Write], but first saves each old file beside itself, with suffix added to its name
// and a number after that if the name is taken. It returns the paths of the copies. With no suffix there are none.
func WriteWithCopies(suffix string, changes ...Change) (copies []string, err error) {
	for _, c := range changes {
		if err := c.obstacle(); err != nil {
			return nil, fmt.Errorf("%s %w; nothing was written", c.File.Name, err)
		}
	}
	defer holdSignals()()
	for _, c := range changes {
		if suffix == "" || c.New {
			continue
		}
		path, err := c.saveCopy(suffix)
		if err != nil {
			removeAll(copies)
			return nil, fmt.Errorf("cannot save a copy of %s: %w; nothing was changed", c.File.Name, err)
		}
		copies = append(copies, path)
	}
	for i, c := range changes {
		err := c.make()
		if err == nil {
			continue
		}
		var stuck []string
		for ; i >= 0; i-- {
			if changes[i].undo() != nil {
				stuck = append(stuck, changes[i].File.Name)
			}
		}
		if len(stuck) > 0 {
			return copies, fmt.Errorf("cannot write %s: %w; %s could not be put back", c.File.Name, err, human.List(stuck))
		}
		removeAll(copies)
		return nil, fmt.Errorf("cannot write %s: %w; nothing was changed", c.File.Name, err)
	}
	return copies, nil
}

func removeAll(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path) // a spare copy does no harm
	}
}

// holdSignals keeps Ctrl-C and its like from ending the program until release is called, which delivers the first of them.
func holdSignals() (release func()) {
	held := make(chan os.Signal, 1)
	signal.Notify(held, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	return func() {
		signal.Stop(held)
		if len(held) > 0 {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Signal(<-held) // Windows cannot send one, and there the command runs to its end
		}
	}
}

// obstacle returns why the change cannot be made, as the rest of a sentence that starts with the file's name.
func (c Change) obstacle() error {
	const ownerMayWrite = 0o200
	info, err := os.Stat(c.File.Path)
	switch {
	case c.New && err == nil:
		return errors.New("has been created meanwhile")
	case c.New:
		return nil
	case err != nil || !info.Mode().IsRegular():
		return errors.New("is not a regular file")
	case !c.isAsRead():
		return errors.New("has changed since it was read")
	// Replacing a file needs only the right to write to its folder, so the file's own mode is checked here.
	case info.Mode()&ownerMayWrite == 0 || !opensForWriting(c.File.Path):
		return errors.New("is read-only")
	}
	return nil
}

func (c Change) isAsRead() bool {
	now, err := os.ReadFile(c.File.Path)
	return err == nil && string(now) == c.File.Text
}

func opensForWriting(path string) bool {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	return err == nil && f.Close() == nil
}

func (c Change) make() error {
	if !c.New {
		return replaceFile(c.File.Path, c.Text)
	}
	if err := makeFolder(filepath.Dir(c.File.Path)); err != nil {
		return err
	}
	if err := createFile(c.File.Path, c.Text); err != nil {
		return err
	}
	return giveToFolderOwner(c.File.Path)
}

func (c Change) undo() error {
	_, missing := os.Stat(c.File.Path)
	switch {
	case c.New && missing == nil:
		return os.Remove(c.File.Path)
	case c.New, c.isAsRead():
		return nil
	}
	return replaceFile(c.File.Path, c.File.Text)
}

// saveCopy writes the old text beside the file, and returns where. A copy that cannot be given the file's access stays private.
func (c Change) saveCopy(suffix string) (string, error) {
	original, err := filepath.EvalSymlinks(c.File.Path)
	if err != nil {
		return "", err
	}
	path, err := createNumbered(original+suffix, c.File.Text)
	if err == nil {
		copyAccess(original, path)
	}
	return path, err
}

// replaceFile renames a new file over the old one, so that nobody reads half of it. Where the new one
// could not stand in for the old, with its other names, its owner and its access list, it writes in place.
func replaceFile(path, text string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if IsHardLinked(info) {
		return overwrite(path, text, int(info.Size()))
	}
	fresh, err := createNumbered(path+".retrylint-tmp", text)
	if err != nil {
		return err
	}
	// A file that is mounted by itself, as in a container, cannot be renamed over.
	if copyAccess(path, fresh) && os.Rename(fresh, path) == nil {
		return nil
	}
	return errors.Join(os.Remove(fresh), overwrite(path, text, int(info.Size())))
}

// overwrite writes text over a file of size bytes. It first claims the room that it needs, with blanks, so that a full disk
// or a size limit is met while the old text is whole.
func overwrite(path, text string, size int) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	room := max(size, len(text))
	if _, err := f.WriteAt([]byte(strings.Repeat(" ", room-size)), int64(size)); err != nil {
		return errors.Join(err, f.Truncate(int64(size)))
	}
	if _, err := f.WriteString(text + strings.Repeat(" ", room-len(text))); err != nil {
		return err
	}
	return errors.Join(f.Truncate(int64(len(text))), f.Sync())
}

// createNumbered creates a private file at path or, if that is taken, at path.2, path.3 and so on. It returns which.
func createNumbered(path, text string) (string, error) {
	for n, free := 2, path; ; n, free = n+1, path+"."+strconv.Itoa(n) {
		if err := createFile(free, text); !errors.Is(err, fs.ErrExist) {
			return free, err
		}
	}
}

// createFile creates a private file, or leaves none.
func createFile(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// makeFolder makes a private folder, and those above it that are missing.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	return giveToFolderOwner(path)
}
