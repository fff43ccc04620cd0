//go:build dev

// Record runs the cases in testdata/recorded through real OpenClaw releases,
// stores the results, lists them in releases.json and reports what changed.
// Run it in the repository's root. See docs/adding-a-release.md.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/retrylint/retrylint/internal/dev/archive"
)

// allAreas is in the order of their needs: the migration is tried on the keys that a release has lost.
const allAreas = "config,telegram,discord,models,delivery,delivery-shapes,delivery-discord-shapes,delivery-slack,delivery-whatsapp," +
	"catalog,chains,wordings,recovery,starts,key-table,keys,migration-table,upgrade-files,log-statements"

// tableRecorder returns the command for an area that is a table and has no cases, or else nil.
// Such a command stores its results and reports the changes by itself.
func tableRecorder(area, release string) *exec.Cmd {
	switch area {
	case "key-table":
		return exec.Command("go", "run", "-tags", "dev", "./internal/dev/recordkeys", release)
	case "log-statements":
		return exec.Command("node", "testdata/recorder/logs-statements.mjs", release)
	case "migration-table":
		return exec.Command("testdata/recorder/upgrade", release)
	}
	return nil
}

// cannotDrive is the status with which a recorder says that a release is beyond it.
const cannotDrive = 3

func main() {
	areas := flag.String("area", allAreas, "the areas to record, separated by commas")
	add := flag.String("add", "", "first take in this `file` of cases, or of a recorder's output")
	only := flag.String("only", "", "run only the cases whose id matches this `pattern`")
	missing := flag.Bool("missing", false, "run only the cases that have no result for the release")
	flag.Parse()
	log.SetFlags(0)

	ids, err := regexp.Compile(*only)
	switch {
	case err != nil:
		log.Fatal(err)
	case *add != "" && strings.Contains(*areas, ","):
		log.Fatal("-add needs one -area")
	case *add == "" && flag.NArg() == 0:
		log.Fatal("usage: record [-area AREA,...] [-add FILE] [-only PATTERN] [-missing] RELEASE...")
	case *add != "":
		if err := addFile(*areas, *add); err != nil {
			log.Fatal(err)
		}
	}
	var failures []error
	for _, release := range flag.Args() {
		for area := range strings.SplitSeq(*areas, ",") {
			err := record(area, release, func(c *archive.Case) bool {
				return ids.MatchString(c.ID) && (!*missing || c.Wants[release] == nil)
			})
			exit, exited := errors.AsType[*exec.ExitError](err)
			switch {
			case exited && exit.ExitCode() == cannotDrive:
				fmt.Printf("%s on %s: cannot be driven\n", area, release)
			case err != nil:
				failures = append(failures, fmt.Errorf("%s on %s: %w", area, release, err))
			}
		}
	}
	if err := errors.Join(append(failures, writeIndex(flag.Args()))...); err != nil {
		log.Fatal(err)
	}
}

// embeddedAreas gives the recorder of each area whose archive the product itself reads.
var embeddedAreas = map[string]string{"catalog": "chains", "wordings": "recovery"}

func pathOf(area string) string {
	if embeddedAreas[area] != "" {
		return "internal/openclaw/provider/" + area + ".jsonl"
	}
	return archive.Dir + "/" + area + ".jsonl"
}

func addFile(area, path string) error {
	lines, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	_, err = store(area, bytes.NewReader(lines))
	return err
}

// store reads the archive afresh, since a recording takes long enough for another to have ended.
func store(area string, lines io.Reader) (*archive.Archive, error) {
	a, err := archive.Load(pathOf(area))
	if errors.Is(err, fs.ErrNotExist) {
		a, err = &archive.Archive{}, nil
	}
	if err != nil {
		return nil, err
	}
	changes, err := a.Merge(lines)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		fmt.Printf("%s on %s: %s is not what was recorded before\n  was %s\n  now %s\n", area, c.Release, c.ID, c.Was, c.Now)
	}
	return a, a.Save(pathOf(area))
}

func record(area, release string, chosen func(*archive.Case) bool) error {
	table := tableRecorder(area, release)
	if table != nil {
		// It builds the product, which must know of the release by now.
		if err := writeIndex([]string{release}); err != nil {
			return err
		}
		table.Stdout, table.Stderr = os.Stdout, os.Stderr
		return table.Run()
	}
	a, err := archive.Load(pathOf(area))
	if err != nil {
		return err
	}
	var cases, results bytes.Buffer
	for _, c := range a.Cases {
		if chosen(c) {
			fmt.Fprintf(&cases, "%s\n", c.Flat(release))
		}
	}
	if cases.Len() == 0 {
		return nil
	}
	recorder := exec.Command("testdata/recorder/record", cmp.Or(embeddedAreas[area], area), release, "-")
	recorder.Stdin, recorder.Stdout, recorder.Stderr = &cases, &results, os.Stderr
	if err := recorder.Run(); err != nil {
		return err
	}
	a, err = store(area, &results)
	if err != nil {
		return err
	}
	report(area, release, a)
	return nil
}
