package archive

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Where the archives and their index lie, below the repository's root.
const (
	Dir       = "testdata/recorded"
	IndexFile = "internal/openclaw/release/releases.json"
)

// Index returns the text that [IndexFile] should have: each release that an archive holds, and the archives that hold it.
// A release keeps the build hash that the file gives it now, unless builds has another.
func Index(root string, builds map[string]string) ([]byte, error) {
	var before []release.Served
	if err := decodeFirst(filepath.Join(root, IndexFile), &before); err != nil {
		return nil, err
	}
	hashes := map[string]string{}
	for _, s := range before {
		hashes[s.Version] = s.Build
	}
	maps.Copy(hashes, builds)

	paths, err := filepath.Glob(filepath.Join(root, Dir, "*.jsonl"))
	if err != nil {
		return nil, err
	}
	areas := map[string][]string{}
	for _, path := range paths {
		var header struct{ Releases []string }
		if err := decodeFirst(path, &header); err != nil {
			return nil, err
		}
		for _, version := range header.Releases {
			areas[version] = append(areas[version], strings.TrimSuffix(filepath.Base(path), ".jsonl"))
		}
	}

	var lines [][]byte
	for _, version := range slices.SortedFunc(maps.Keys(areas), release.Compare) {
		line, err := json.Marshal(release.Served{Version: version, Build: hashes[version], Recorded: areas[version]})
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return fmt.Appendf(nil, "[\n%s\n]\n", bytes.Join(lines, []byte(",\n"))), nil
}

// decodeFirst reads the first JSON value in a file.
func decodeFirst(path string, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := json.NewDecoder(file).Decode(into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
