package explain

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

// Locate returns the logs that the gateway of c has written from since on, oldest first. If since is zero,
// it is set to a day before they end.
func Locate(c *config.Config, dirs []string, since time.Time) (paths []string, from time.Time, err error) {
	family, isDated := "openclaw", true
	if logs.ErasOf(target.Of(c).Version) != logs.Before8 {
		family += profileSuffix(c.Profile()) // before, all profiles shared a log
	}
	named := c.Loader().Env.ExpandHome(c.Substitute(c.Root.Get("logging", "file").AsString()))
	if named != "" {
		// A name that ends in a date moves on from day to day.
		family, isDated = logFamily(strings.Replace(filepath.Base(named), "YYYY-MM-DD", time.DateOnly, 1))
		dirs = []string{filepath.Dir(named)}
	}
	var found logSet
	if isDated {
		found, named = datedLogs(dirs, family), filepath.Join(dirs[0], family+"-DATE.log")
	} else {
		found.add(named)
	}
	if since.IsZero() && !found.end.IsZero() {
		since = found.end.Add(-24 * time.Hour)
	}
	for i, log := range found.files {
		if log.end.IsZero() || !log.end.Before(since) || i == len(found.files)-1 {
			paths = append(paths, log.path)
		}
	}
	if len(paths) > 0 {
		return paths, since, nil
	} else if _, err := os.Stat(named); err == nil {
		return nil, since, fmt.Errorf("the log %s is empty", named)
	}
	return nil, since, fmt.Errorf("there is no log at %s", named)
}

// logSet is one gateway's logs, oldest first. An end is zero if no last lines say when it was.
type logSet struct {
	files []logFile
	end   time.Time
}

type logFile struct {
	path string
	end  time.Time
}

// datedLogs returns a family's logs from the directory that has the newest.
func datedLogs(dirs []string, family string) (newest logSet) {
	for _, dir := range dirs {
		var own logSet
		entries, _ := os.ReadDir(dir) // in order of name, and so of date
		for _, entry := range entries {
			if found, isDated := logFamily(entry.Name()); isDated && found == family {
				own.add(filepath.Join(dir, entry.Name()))
			}
		}
		if len(newest.files) == 0 || own.end.After(newest.end) {
			newest = own
		}
	}
	return newest
}

// add adds a log after the files that OpenClaw's rotateLogFile has made of it, from NAME.5.log to NAME.1.log.
// It leaves out those that are missing or blank, and keeps one that cannot be read, so that its error is told.
func (s *logSet) add(path string) {
	extension := filepath.Ext(path)
	for _, number := range [...]string{".5", ".4", ".3", ".2", ".1", ""} {
		name := strings.TrimSuffix(path, extension) + number + extension
		if text, err := tail(name); text != "" || os.IsPermission(err) && number == "" {
			end := logs.LastTime(text).Date()
			s.files, s.end = append(s.files, logFile{name, end}), cmp.Or(end, s.end)
		}
	}
}

// tail returns the last lines of a regular file, or nothing if the whole of it is blank.
func tail(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text := make([]byte, min(info.Size(), 64<<10))
	if _, err = file.ReadAt(text, info.Size()-int64(len(text))); int64(len(text)) == info.Size() {
		text = bytes.Trim(text, " \r\n\x00")
	}
	return string(text), err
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
	if profile == "" {
		return ""
	}
	profile = strings.NewReplacer("-", "--", "_", "-0").Replace(profile)
	return "-" + strings.ToLower(regexp.MustCompile(`[A-Z]`).ReplaceAllString(profile, "-1$0"))
}
