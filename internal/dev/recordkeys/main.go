//go:build dev

// Recordkeys adds releases to the tables in internal/openclaw/keys. It distils what a release prints,
// tests the result against that release, loosens it where the release accepts more, and says what
// changed since the release before. Run it in the repository's root. See docs/config.md.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/dev/keytable"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/keys/keyschema"
)

const (
	releasesFile = "internal/openclaw/keys/releases.txt"
	shapesFile   = "internal/openclaw/keys/shapes.txt"
)

func main() {
	untested := flag.Bool("untested", false, "only distil, so that the keys can be tried on other releases first; "+
		"such a table gives no errors")
	cache := flag.String("cache", "", "keep what each release prints in this `directory`")
	onlyRules := flag.Bool("rules", false, "keep the table, and probe only the rules beyond it")
	only := flag.String("only", "", "with -rules, probe only these `rules`, separated by commas")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() == 0 {
		log.Fatal("usage: recordkeys [-untested] [-cache DIRECTORY] [-rules [-only RULE,...]] RELEASE...")
	}
	for _, release := range flag.Args() {
		var err error
		if *onlyRules {
			err = recordRules(release, strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }))
		} else {
			err = record(release, *cache, !*untested)
		}
		if err != nil {
			log.Fatalf("keys on %s: %v", release, err)
		}
	}
}

func record(release, cache string, test bool) error {
	draft, input, err := distil(release, cache)
	if err != nil {
		return err
	}
	others, err := readDrafts()
	others = slices.DeleteFunc(others, func(d keytable.Draft) bool { return d.Release == release })
	if err == nil && test {
		err = verify(&draft, input, others)
	}
	if err != nil {
		return err
	}
	drafts := slices.Concat(others, []keytable.Draft{draft})
	reportChanges(keys.Read(keytable.Write(drafts...)), release)
	return save(drafts)
}

func save(drafts []keytable.Draft) error {
	for i := range drafts {
		if err := setStartRules(&drafts[i]); err != nil {
			return err
		}
	}
	releases, shapes := keytable.Write(drafts...)
	return errors.Join(os.WriteFile(releasesFile, []byte(releases), 0o644), os.WriteFile(shapesFile, []byte(shapes), 0o644))
}

func readDrafts() ([]keytable.Draft, error) {
	releases, releasesErr := os.ReadFile(releasesFile)
	shapes, shapesErr := os.ReadFile(shapesFile)
	var drafts []keytable.Draft
	for _, t := range keys.Read(string(releases), string(shapes)) {
		drafts = append(drafts, keytable.DraftOf(t))
	}
	return drafts, errors.Join(releasesErr, shapesErr)
}

// distil returns the table that a release prints, and the keys that its validator has, printed or not.
func distil(release, cache string) (draft keytable.Draft, input *keytable.Node, err error) {
	text, err := describe(release, cache)
	if err != nil {
		return draft, nil, err
	}
	file, fault := syntax.Parse(&syntax.File{Name: release, Text: string(text)})
	if fault != nil {
		return draft, nil, errors.New("the recorder did not print JSON")
	}
	description := file.Root.Get("want")
	printed, unknown, err := keyschema.Distil(description.Get("printed"))
	if err != nil {
		return draft, nil, err
	}
	if len(unknown) > 0 {
		return draft, nil, fmt.Errorf("teach keyschema.Distil the keywords %v", unknown)
	}
	validated, _, err := keyschema.Distil(description.Get("input"))
	if err != nil {
		return draft, nil, err
	}
	keyschema.AddAgentList(printed)
	root, input := keytable.NodeOf(printed.Shape()), keytable.NodeOf(validated.Shape())
	// Older releases print the channels in place of these two.
	for name, key := range input.Keys["channels"].Keys {
		if channels := root.Keys["channels"]; !keys.IsChannelID(name) && channels.Keys[name] == nil {
			channels.Keys[name] = key
		}
	}
	names := func(list string) []keys.Value { return description.Get(list).Decode().([]keys.Value) }
	return keytable.Draft{Release: release, Root: root, Plugins: names("plugins"), Providers: names("providers")}, input, nil
}

func describe(release, cache string) ([]byte, error) {
	if cache == "" {
		return ask(release, question{Ask: "describe"})
	}
	path := filepath.Join(cache, release+".json")
	if text, err := os.ReadFile(path); err == nil {
		return text, nil
	}
	text, err := describe(release, "")
	if err != nil {
		return nil, err
	}
	return text, os.WriteFile(path, text, 0o644)
}

// question is a line of input to testdata/recorder/keys.mjs.
type question struct {
	Ask    string `json:"ask"`
	Config string `json:"config,omitempty"`
}

func ask(release string, questions ...question) ([]byte, error) {
	var lines bytes.Buffer
	for _, q := range questions {
		if err := json.NewEncoder(&lines).Encode(q); err != nil {
			return nil, err
		}
	}
	recorder := exec.Command("testdata/recorder/record", "keys", release, "-")
	recorder.Stdin, recorder.Stderr = &lines, os.Stderr
	return recorder.Output()
}

// reportChanges names the keys that a release gained and lost.
func reportChanges(tables []*keys.Table, release string) {
	i := slices.IndexFunc(tables, func(t *keys.Table) bool { return t.Release == release })
	if i == 0 {
		return
	}
	before, now := tables[i-1], tables[i]
	list := func(verb string, has, lacks *keys.Table) {
		var paths []string
		walk(keytable.NodeOf(lacks.Root), []*keytable.Node{keytable.NodeOf(has.Root)}, func(s site) {
			for _, name := range s.foreignKeys() {
				if len(lacks.At(append(slices.Clip(s.path), name)...)) == 0 {
					paths = append(paths, s.name(name))
				}
			}
		})
		const shown = 20
		fmt.Printf("keys on %s: %s %d since %s %v\n", release, verb, len(paths), before.Release, paths[:min(len(paths), shown)])
	}
	list("gained", now, before)
	list("lost", before, now)
}
