package explain

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/logs"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Seen is a cause as an item, whose topic is its [logs.Cause], with the provider or chat channel where it was seen.
type Seen struct {
	item.Item
	Channel string
}

// LiveCauses returns the causes in the logs that this machine's gateway writes, the worst and the ongoing first, or nil
// if there is no log. It runs no replay, and lines that nothing knows share one cause. The error, one line that is safe
// to print, says why the causes are missing or may be out of date.
func LiveCauses(c *config.Config, o Options) ([]Seen, error) {
	paths, since, err := Locate(c, DefaultDirs(), o.Since)
	if err != nil {
		return nil, errors.New(safetext.Escape(err.Error()))
	}
	o.Since, o.Keep, o.Each = since, 0, nil
	x := New(c, o)
	for _, path := range paths {
		file, problem := os.Open(path)
		if problem == nil {
			problem = x.Read(safetext.Escape(path), file)
			file.Close()
		}
		if problem != nil {
			err = Unreadable(safetext.Escape(path), problem)
		}
	}
	causes, unknown := []Seen{}, 0
	report := x.Report()
	if err == nil && !report.end.IsZero() && o.Now.Sub(report.end) > 24*time.Hour {
		err = errors.New("nothing has been logged since " + report.end.Format("2006-01-02 15:04"))
	}
	if report.stop != nil {
		causes = append(causes, Seen{Item: *report.stop})
	}
	for _, cause := range report.Causes {
		if cause.Shape == "" {
			causes = append(causes, Seen{cause.Item(), string(cause.Channel)})
		} else {
			unknown += cause.Count
		}
	}
	if unknown > 0 {
		causes = append(causes, Seen{Item: item.Item{
			Kind: item.Incident, Severity: item.Note, Topic: item.Topic(logs.UnknownCause),
			Text: "the log has " + human.Count(unknown, "other failure line"), Command: "retrylint explain",
		}})
	}
	return causes, err
}

// Unreadable returns the error for a log that could not be read to its end.
func Unreadable(name string, why error) error {
	if withPath, ok := errors.AsType[*fs.PathError](why); ok {
		why = withPath.Err
	}
	return fmt.Errorf("cannot read %s: %w", name, why)
}

// ParseSince reads how long before now, as in 90m or 2d, or a date or a time in now's zone.
func ParseSince(text string, now time.Time) (time.Time, error) {
	var days int
	if _, err := fmt.Sscanf(text+"\n", "%dd\n", &days); err == nil && days >= 0 {
		return now.AddDate(0, 0, -days), nil
	}
	if ms, err := human.ParseMs(text); err == nil && text[len(text)-1] > '9' {
		return now.Add(-time.Duration(ms) * time.Millisecond), nil
	}
	layouts := []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	at, err := time.ParseInLocation("2006-01-02 15:04", now.Format(time.DateOnly)+" "+text, now.Location())
	if err != nil {
		return at, errors.New("write how long ago (90m, 6h, 2d), or a time (22:30, 2026-09-06, 2026-09-06T22:30)")
	}
	if at.After(now) {
		at = at.AddDate(0, 0, -1)
	}
	return at, nil
}
