package edit_test

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/json5/edit"
)

// A child writes many files, and is told to stop as soon as the first has changed.
func TestASignalWaitsUntilAllIsWritten(t *testing.T) {
	const count, childMark = 200, "EDIT_TEST_CHILD"
	files := map[string]string{}
	var changes []edit.Change
	for i := range count {
		files[strconv.Itoa(i)], changes = "old", append(changes, change(strconv.Itoa(i)))
	}
	if os.Getenv(childMark) != "" {
		go func() {
			for testkit.Read(t, "0") == "old" {
				continue
			}
			_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
		}()
		must(t, edit.Write(changes...))
		select {} // the signal ends this
	}
	self, err := os.Executable()
	must(t, err)
	t.Chdir(t.TempDir())
	testkit.Lay(t, ".", files)
	child := exec.Command(self, "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	child.Env = append(os.Environ(), childMark+"=1")
	output, _ := child.CombinedOutput()
	if status := child.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGTERM {
		t.Errorf("it ended with %v: %s", child.ProcessState, output)
	}
	if got := testkit.Read(t, strconv.Itoa(count-1)); got != "fixed" {
		t.Errorf("the last file holds %q", got)
	}
}
