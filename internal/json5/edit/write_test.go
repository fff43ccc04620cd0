package edit_test

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/edit"
	"github.com/retrylint/retrylint/internal/json5/syntax"
)

func change(name string) edit.Change {
	return edit.Change{File: &syntax.File{Name: name, Path: name, Text: "old"}, Text: "fixed"}
}

func creation(name string) edit.Change {
	return edit.Change{File: &syntax.File{Name: name, Path: name}, Text: "made", New: true}
}

func TestWritingIsAllOrNone(t *testing.T) {
	t.Chdir(t.TempDir())
	// No temporary file can be made beside this one, even by root: its name would be too long.
	long := strings.Repeat("n", 255)
	testkit.Lay(t, ".", map[string]string{"first": "old", "edited": "newer", "locked": "old", long: "old"})
	if err := os.Chmod("locked", 0o444); err != nil {
		t.Fatal(err)
	}
	for want, last := range map[string]edit.Change{
		"edited has changed": change("edited"), "locked is read-only": change("locked"), "nothing was changed": change(long),
		"absent is not a regular file": change("absent"), "edited has been created": creation("edited"),
	} {
		err := edit.Write(change("first"), creation("new"), last)
		_, missing := os.Stat("new")
		if err == nil || !strings.Contains(err.Error(), want) || testkit.Read(t, "first") != "old" || missing == nil {
			t.Errorf("%s: got %v; the first file holds %q", want, err, testkit.Read(t, "first"))
		}
	}
}

func TestWritingKeepsAHardLinkAndMakesFolders(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links and modes")
	}
	t.Chdir(t.TempDir())
	testkit.Lay(t, ".", map[string]string{"one": "old"})
	if err := errors.Join(os.Link("one", "other"), edit.Write(change("one"), creation("a/b/new"))); err != nil {
		t.Fatal(err)
	}
	if got := testkit.Read(t, "other"); got != "fixed" {
		t.Errorf("the other name holds %q", got)
	}
	if info, err := os.Stat("a/b/new"); err != nil || info.Mode().Perm() != 0o600 || testkit.Read(t, "a/b/new") != "made" {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestACopyNeverReplacesAnother(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Lay(t, ".", map[string]string{"one": "old", "one.old": "older"})
	copies, err := edit.WriteWithCopies(".old", change("one"), creation("new"))
	if err != nil || len(copies) != 1 || copies[0] != "one.old.2" {
		t.Fatalf("got %v, %v", copies, err)
	}
	if got := testkit.Read(t, "one") + testkit.Read(t, "one.old.2") + testkit.Read(t, "one.old"); got != "fixedoldolder" {
		t.Errorf("got %q", got)
	}
}
