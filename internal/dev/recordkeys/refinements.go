//go:build dev

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/dev/archive"
	"github.com/retrylint/retrylint/internal/dev/keytable"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/wholeschema"
)

const startsFile = "testdata/recorded/starts.jsonl"

func isAboutStart(r wholeschema.Refinement) bool {
	return r.Field("rule") != "" && r.Field("keeps") == ""
}

// refinementTrials returns, for each rule of refinements.txt, its examples at each of its places that the table has.
func refinementTrials(d keytable.Draft) map[keys.Rule][]trial {
	d.Rules = nil
	table, trials := d.Table(), map[keys.Rule][]trial{}
	walk(d.Root, nil, func(s site) {
		for r := range wholeschema.Refinements() {
			if s.Kind != keys.Object || r.Field("keeps") == "" || !slices.ContainsFunc(strings.Fields(r.Field("at")), s.isAt) {
				continue
			}
			examples := func(field string) (questions []question) {
				for decoder := json.NewDecoder(strings.NewReader(r.Field(field))); decoder.More(); {
					object := s.Sample().(map[string]keys.Value)
					if object["color"] != nil {
						object["color"] = "#336699" // the older releases want one of a browser profile, and in this form
					}
					if err := decoder.Decode(&object); err != nil {
						panic(fmt.Sprintf("%s: %v", r.Field("rule"), err))
					}
					if text := s.config(object); !refuses(table, text) {
						questions = append(questions, question{"validate", text})
					}
				}
				return questions
			}
			if t := (trial{s.name(), examples("breaks"), examples("keeps")}); len(t.breaks) > 0 {
				trials[keys.Rule(r.Field("rule"))] = append(trials[keys.Rule(r.Field("rule"))], t)
			}
		}
	})
	return trials
}

func (s site) isAt(pattern string) bool {
	return slices.EqualFunc(strings.Split(pattern, "."), s.path, func(step, key string) bool {
		return step == "*" && (key == anyName || key == "0") || slices.Contains(strings.Split(step, "|"), key)
	})
}

// startRules returns the rules about a start that a release has. Each goes by the
// latest release up to it on which its case was recorded, or else by the oldest.
func startRules(version string) ([]keys.Rule, error) {
	starts, err := archive.Load(startsFile)
	if err != nil {
		return nil, err
	}
	var found []keys.Rule
	for r := range wholeschema.Refinements() {
		if !isAboutStart(r) {
			continue
		}
		i := slices.IndexFunc(starts.Cases, func(c *archive.Case) bool { return c.ID == r.Field("breaks") && len(c.Wants) > 0 })
		if i < 0 {
			return nil, fmt.Errorf("%s has no recording of %s", startsFile, r.Field("breaks"))
		}
		recorded := slices.SortedFunc(maps.Keys(starts.Cases[i].Wants), release.Compare)
		nearest := recorded[0]
		for _, each := range recorded {
			if release.Compare(each, version) <= 0 {
				nearest = each
			}
		}
		var want struct{ Gateway string }
		if err := json.Unmarshal(starts.Cases[i].Wants[nearest], &want); err != nil {
			return nil, err
		}
		if want.Gateway != "starts" {
			found = append(found, keys.Rule(r.Field("rule")))
		}
	}
	return found, nil
}

// setStartRules gives a draft the rules about a start that the recordings show, and no others of that kind.
func setStartRules(d *keytable.Draft) error {
	found, err := startRules(d.Release)
	for r := range wholeschema.Refinements() {
		if rule := keys.Rule(r.Field("rule")); isAboutStart(r) {
			setRule(d, rule, slices.Contains(found, rule))
		}
	}
	return err
}
