package explain

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/target"
)

// DefaultDirs are where OpenClaw logs unless the config says: its own directory or, if it cannot have that, the user's.
func DefaultDirs() []string {
	fallback := filepath.Join(os.TempDir(), "openclaw")
	return []string{"/tmp/openclaw", fallback + "-" + strconv.Itoa(os.Getuid()), fallback}
}

// Locate returns the logs that OpenClaw has written from since on, oldest first. If since is zero,
// it is set to a day before the newest log ends.
func Locate(c *config.Config, profile string, dirs []string, since time.Time) (paths []string, from time.Time, err error) {
	family, isDated := "openclaw", true
	if logs.ErasOf(target.Of(c).Version) != logs.Before8 {
		family += profileSuffix(profile) // before, all profiles shared a log
	}
	named := c.Loader().Env.ExpandHome(c.Substitute(c.Root.Get("logging", "file").AsString()))
	if named != "" {
		// A name that ends in a date moves on from day to day.
		family, isDated = logFamily(strings.Replace(filepath.Base(named), "YYYY-MM-DD", time.DateOnly, 1))
		dirs = []string{filepath.Dir(named)}
	}
	if isDated {
		paths, named = datedLogs(dirs, family), filepath.Join(dirs[0], family+"-DATE.log")
	} else {
		paths = withRotations(named)
	}
	if _, err := os.Stat(named); err == nil && len(paths) == 0 {
		return nil, since, fmt.Errorf("the log %s is empty", named)
	} else if len(paths) == 0 {
		return nil, since, fmt.Errorf("there is no log at %s", named)
	}
	newest := paths[len(paths)-1]
	if end := lastTime(newest); since.IsZero() && !end.IsZero() {
		since = end.Add(-24 * time.Hour)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		if path == newest {
			return false
		}
		end := lastTime(path)
		return !end.IsZero() && end.Before(since)
	}), since, nil
}

// datedLogs returns a family's logs, oldest first, from the directory that has the newest.
func datedLogs(dirs []string, family string) (paths []string) {
	for _, dir := range dirs {
		var own []string
		entries, _ := os.ReadDir(dir) // in order of name, and so of date
		for _, entry := range entries {
			if found, isDated := logFamily(entry.Name()); isDated && found == family {
				own = append(own, withRotations(filepath.Join(dir, entry.Name()))...)
			}
		}
		if len(own) > 0 && (len(paths) == 0 || lastTime(own[len(own)-1]).After(lastTime(paths[len(paths)-1]))) {
			paths = own
		}
	}
	return paths
}

// withRotations returns a log after the files that OpenClaw's rotateLogFile has made of it, from NAME.5.log to NAME.1.log.
// It leaves out those that are missing or empty.
func withRotations(path string) (paths []string) {
	extension := filepath.Ext(path)
	for _, number := range [...]string{".5", ".4", ".3", ".2", ".1", ""} {
		name := strings.TrimSuffix(path, extension) + number + extension
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() > 0 || number == "" && os.IsPermission(err) {
			paths = append(paths, name)
		}
	}
	return paths
}

// lastTime returns when a log ends, or zero if its last lines do not say.
func lastTime(path string) time.Time {
	file, err := os.Open(path)
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	tail := make([]byte, 64<<10)
	size, _ := file.Seek(0, io.SeekEnd)
	n, _ := file.ReadAt(tail, max(0, size-int64(len(tail))))
	return logs.LastTime(string(tail[:n])).Date()
}

// logFamily reads a name such as openclaw-work-2026-09-06.log.
func logFamily(name string) (family string, dated bool) {
	const ending = "-2006-01-02.log"
	cut := max(0, len(name)-len(ending))
	_, err := time.Parse(ending, name[cut:])
	return name[:cut], err == nil && strings.HasPrefix(name, "openclaw")
}

// profileSuffix spells a profile as OpenClaw does in a log's name, which must be unique where case is ignored.
func profileSuffix(profile string) string {
	if profile == "" || strings.EqualFold(profile, "default") {
		return ""
	}
	profile = strings.NewReplacer("-", "--", "_", "-0").Replace(profile)
	return "-" + strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(profile, "-1$0"))
}
