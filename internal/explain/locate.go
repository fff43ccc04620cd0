package explain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/target"
)

// DefaultDirs are where OpenClaw logs unless the config says: its own directory or, if it cannot have that, the user's.
func DefaultDirs() []string {
	return []string{"/tmp/openclaw", filepath.Join(os.TempDir(), "openclaw-"+strconv.Itoa(os.Getuid())), filepath.Join(os.TempDir(), "openclaw")}
}

// Locate returns the log that OpenClaw is writing, or wrote last.
func Locate(c *config.Config, profile string, dirs []string) (string, error) {
	family := "openclaw"
	if logs.ErasOf(target.Of(c).Version) != logs.Before8 {
		family += profileSuffix(profile) // before, all profiles shared a log
	}
	if named := c.Substitute(c.Root.Get("logging", "file").AsString()); named != "" {
		named = c.Loader().Env.ExpandHome(named)
		// A name that ends in a date moves on from day to day.
		var dated bool
		family, dated = logFamily(strings.Replace(filepath.Base(named), "YYYY-MM-DD", time.DateOnly, 1))
		if !dated {
			return named, nil
		}
		dirs = []string{filepath.Dir(named)}
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // in order of name, and so of date
		for _, entry := range slices.Backward(entries) {
			if found, dated := logFamily(entry.Name()); dated && found == family {
				return filepath.Join(dir, entry.Name()), nil
			}
		}
	}
	return "", fmt.Errorf("there is no log at %s: name one, or pipe it in, as in `journalctl --user -u openclaw-gateway | retrylint explain -`",
		filepath.Join(dirs[0], family+"-DATE.log"))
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
	suffix := []rune{'-'}
	for _, c := range profile {
		switch {
		case c == '-':
			suffix = append(suffix, '-', '-')
		case c == '_':
			suffix = append(suffix, '-', '0')
		case unicode.IsUpper(c):
			suffix = append(suffix, '-', '1', unicode.ToLower(c))
		default:
			suffix = append(suffix, c)
		}
	}
	return string(suffix)
}
