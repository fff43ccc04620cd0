package fates

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

var (
	//go:embed fates.jsonl
	aloneText string
	//go:embed neighbours.jsonl
	besideText string

	alone  = sync.OnceValue(func() table { return readTable(aloneText) })
	beside = sync.OnceValue(func() table { return readTable(besideText) })
)

// table is a file whose first line lists releases. Each other line is a row that they all share, or else names those that have it.
// A row is decoded when it is first asked for, since decoding all would take longer than a whole check.
type table struct {
	releases  []Release
	bySection map[string][]lazyRow
}

type lazyRow struct {
	// path is the row's path, or its situation.
	path   string
	decode func() *anyRow
}

type anyRow struct {
	Row
	Outcome
	Then   Then        `json:"then"`
	Beside []Neighbour `json:"beside"`
	In     []Release   `json:"in"`
}

func readTable(text string) table {
	header, rows, _ := strings.Cut(text, "\n")
	t := table{decode[struct{ Releases []Release }](header).Releases, map[string][]lazyRow{}}
	for line := range strings.Lines(rows) {
		path := gjson.Get(line, "path").Str
		if path == "" {
			path = gjson.Get(line, "situation").Str
		}
		section, _, _ := strings.Cut(path, ".")
		t.bySection[section] = append(t.bySection[section], lazyRow{path, sync.OnceValue(func() *anyRow { return decode[*anyRow](line) })})
	}
	return t
}

// decode reads a line of our own tables, all of which a test decodes.
func decode[T any](line string) (value T) {
	if err := json.Unmarshal([]byte(line), &value); err != nil {
		panic(err)
	}
	return value
}

// at returns r's rows for path and for what is above it.
func (t table) at(r Release, path []string) (rows []*anyRow) {
	if len(path) == 0 || !slices.Contains(t.releases, r) {
		return nil
	}
	for _, lazy := range t.bySection[path[0]] {
		if isPrefix(lazy.path, path) && (lazy.decode().In == nil || slices.Contains(lazy.decode().In, r)) {
			rows = append(rows, lazy.decode())
		}
	}
	return rows
}

func isPrefix(pattern string, path []string) bool {
	for part := range strings.SplitSeq(pattern, ".") {
		if len(path) == 0 || part != Wildcard && part != path[0] {
			return false
		}
		path = path[1:]
	}
	return true
}
