// Package archive reads and writes the files in testdata/recorded, which hold
// each case once, and each result once for all the releases that share it.
//
// The first line lists the releases, in version order. Every other line is a
// case: its id, its inputs, and under "want" each result, keyed by the releases
// that gave it. A..B stands for all the listed releases from A to B.
//
//	{"releases":["2026.7.1","2026.7.35","2026.8.1","2026.9.6"]}
//	{"id":"a","script":"502","want":{"2026.7.1 2026.9.6":{...},"2026.7.35..2026.8.1":{...}}}
package archive

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Fields are the members of a JSON object.
type Fields map[string]json.RawMessage

// Case is one set of inputs, and what each release made of it.
type Case struct {
	ID     string
	Inputs Fields
	Wants  map[string]json.RawMessage // by release
}

// Archive is the recordings of one area.
type Archive struct{ Cases []*Case }

// Load reads an archive.
func Load(path string) (*Archive, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	var header struct{ Releases []string }
	if err := decoder.Decode(&header); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var a Archive
	for decoder.More() {
		c, err := decodeCase(decoder, header.Releases)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(a.Cases)+2, err)
		}
		a.Cases = append(a.Cases, c)
	}
	return &a, nil
}

func decodeCase(decoder *json.Decoder, releases []string) (*Case, error) {
	c := &Case{Wants: map[string]json.RawMessage{}}
	if err := decoder.Decode(&c.Inputs); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(c.Inputs["id"], &c.ID); err != nil {
		return nil, fmt.Errorf("id: %w", err)
	}
	var shared Fields
	if err := json.Unmarshal(c.Inputs["want"], &shared); err != nil {
		return nil, fmt.Errorf("want: %w", err)
	}
	delete(c.Inputs, "id")
	delete(c.Inputs, "want")
	for ranges, want := range shared {
		for span := range strings.FieldsSeq(ranges) {
			ends := strings.Split(span, "..")
			from, to := slices.Index(releases, ends[0]), slices.Index(releases, ends[len(ends)-1])
			if from < 0 || to < from {
				return nil, fmt.Errorf("%s is not a range of the releases on line 1", span)
			}
			for _, release := range releases[from : to+1] {
				c.Wants[release] = want
			}
		}
	}
	return c, nil
}

// Releases returns the releases that have a result for any case, oldest first.
func (a *Archive) Releases() []string {
	held := map[string]json.RawMessage{}
	for _, c := range a.Cases {
		maps.Copy(held, c.Wants)
	}
	return slices.SortedFunc(maps.Keys(held), release.Compare)
}

// Save writes the archive. Equal recordings give equal bytes.
func (a *Archive) Save(path string) error {
	releases := a.Releases()
	header, err := json.Marshal(map[string][]string{"releases": releases})
	if err != nil {
		return err
	}
	text := bytes.NewBuffer(append(header, '\n'))
	for _, c := range a.Cases {
		fmt.Fprintf(text, `{%s,"want":{%s}}`+"\n", c.members(), c.sharedWants(releases))
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}

func (c *Case) members() string {
	members := []string{fmt.Sprintf(`"id":%q`, c.ID)}
	for _, name := range slices.Sorted(maps.Keys(c.Inputs)) {
		members = append(members, fmt.Sprintf("%q:%s", name, c.Inputs[name]))
	}
	return strings.Join(members, ",")
}

func (c *Case) sharedWants(releases []string) string {
	var wants []string
	ranges := map[string][]string{}
	for from := 0; from < len(releases); {
		want, to := string(c.Wants[releases[from]]), from
		for to+1 < len(releases) && string(c.Wants[releases[to+1]]) == want {
			to++
		}
		if want != "" && ranges[want] == nil {
			wants = append(wants, want)
		}
		ranges[want] = append(ranges[want], strings.Join(slices.Compact([]string{releases[from], releases[to]}), ".."))
		from = to + 1
	}
	for i, want := range wants {
		wants[i] = fmt.Sprintf("%q:%s", strings.Join(ranges[want], " "), want)
	}
	return strings.Join(wants, ",")
}

// Flat returns the case as a recorder reads and prints it: its inputs,
// "openclaw" and, if the release has been recorded, that release's "want".
func (c *Case) Flat(release string) []byte {
	line := fmt.Appendf(nil, `{%s,"openclaw":%q`, c.members(), release)
	if want := c.Wants[release]; want != nil {
		line = fmt.Appendf(line, `,"want":%s`, want)
	}
	return append(line, '}')
}
