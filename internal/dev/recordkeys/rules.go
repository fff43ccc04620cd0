//go:build dev

package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/dev/keytable"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

// rules holds, for each rule that is code, configs that break it in each way.
var rules = map[keys.Rule][]string{
	keys.Ownership: {
		`{agents:{list:[{id:"a"},{id:"b"}]}}`, `{agents:{entries:{a:{},b:{}}}}`, `{agents:{list:[{id:"a",default:true},{id:"b",default:true}]}}`,
		`{agents:{ownership:"explicit",list:[{id:"a",default:true}]}}`, `{agents:{ownership:"explicit"}}`,
	},
	keys.Roster: {
		`{agents:{list:[{id:"A"}]}}`, `{agents:{list:[{id:"a b"}]}}`, `{agents:{list:[],entries:{a:{}}}}`,
		`{agents:{list:[{id:"a",default:true},{id:"a",workspace:"/b",agentDir:"/b"}]}}`,
	},
	keys.Binding: {
		`{agents:{list:[{id:"a"}]},bindings:[{agentId:"b",match:{channel:"telegram"}}]}`,
		`{agents:{list:[{id:"a"}]},bindings:[{agentId:"Main",match:{channel:"telegram"}}]}`,
	},
	keys.ImplicitMain: {`{bindings:[{agentId:"b",match:{channel:"telegram"}}]}`},
	keys.AgentTargets: {`{agents:{defaults:{heartbeat:{agentId:"b"}}}}`, `{agents:{defaults:{systemAgent:{agentId:"b"}}}}`,
		`{talk:{agentId:"b"}}`},
	keys.Broadcast:     {`{agents:{list:[{id:"a"}]},broadcast:{"+15550100":["b"]}}`},
	keys.BroadcastMain: {`{broadcast:{"+15550100":["b"]}}`},
	keys.AgentFolders:  {`{agents:{list:[{id:"a",default:true,agentDir:"/a"},{id:"b",agentDir:"/a"}]}}`},
	keys.Provider:      {`{models:{providers:{a:{models:[]}}}}`, `{models:{providers:{a:{baseUrl:"https://a.example"}}}}`},
	keys.KnownChannels: {`{channels:{telegran:{}}}`, `{channels:{Telegram:{}}}`},
}

// controls holds configs that just keep a rule whose keys some releases lack.
var controls = map[keys.Rule][]string{
	keys.AgentTargets: {`{agents:{defaults:{heartbeat:{agentId:"main"},systemAgent:{agentId:"main"}}},talk:{agentId:"main"}}`},
}

// trial is a rule put to the test at one place. It counts if the release accepts every config that keeps the rule.
type trial struct {
	place         string
	breaks, keeps []question
}

func trialsOf(d keytable.Draft) map[keys.Rule][]trial {
	loads := func(texts []string) (questions []question) {
		for _, text := range texts {
			questions = append(questions, question{"load", text})
		}
		return questions
	}
	trials := refinementTrials(d)
	for rule, texts := range rules {
		trials[rule] = []trial{{"the top level", loads(texts), loads(controls[rule])}}
	}
	return trials
}

// probeRules finds out which rules a release has, which keys it marks sensitive, and which web searches it ships.
// It has a rule if it refuses every config that breaks it, in each trial that counts. If only names any rules, all else is left as it is.
func probeRules(d *keytable.Draft, only []string) error {
	trials, names := trialsOf(*d), question{Ask: "names"}
	questions := []question{names}
	if len(only) > 0 {
		maps.DeleteFunc(trials, func(rule keys.Rule, _ []trial) bool { return !slices.Contains(only, string(rule)) })
		questions = nil
	}
	for _, rule := range slices.Sorted(maps.Keys(trials)) {
		for _, t := range trials[rule] {
			questions = slices.Concat(questions, t.breaks, t.keeps)
		}
	}
	verdicts, err := judge(d.Release, questions)
	if err != nil {
		return err
	}
	if len(only) == 0 {
		d.Rules, d.Sensitive, d.Searches = nil, verdicts[names].Sensitive, verdicts[names].Searches
	}
	accepted := func(q question) bool { return verdicts[q].Valid }
	for _, rule := range slices.Sorted(maps.Keys(trials)) {
		var refusedAt, acceptedAt []string
		for _, t := range trials[rule] {
			switch {
			case slices.ContainsFunc(t.keeps, func(q question) bool { return !accepted(q) }):
				fmt.Printf("keys on %s: %s cannot be tried at %s\n", d.Release, rule, t.place)
			case slices.ContainsFunc(t.breaks, accepted):
				acceptedAt = append(acceptedAt, t.place)
			default:
				refusedAt = append(refusedAt, t.place)
			}
		}
		if refusedAt != nil && acceptedAt != nil {
			fmt.Printf("keys on %s: %s is left out, as it holds at %v and not at %v\n", d.Release, rule, refusedAt, acceptedAt)
		}
		setRule(d, rule, refusedAt != nil && acceptedAt == nil)
	}
	fmt.Printf("keys on %s: rules %v\n", d.Release, d.Rules)
	return nil
}

// setRule adds a rule to a draft or removes it, and keeps the list sorted.
func setRule(d *keytable.Draft, rule keys.Rule, has bool) {
	d.Rules = slices.DeleteFunc(d.Rules, func(name keys.Value) bool { return name == string(rule) })
	if has {
		d.Rules = append(d.Rules, string(rule))
	}
	slices.SortFunc(d.Rules, func(a, b keys.Value) int { return strings.Compare(a.(string), b.(string)) })
}

// recordRules probes only the rules of a release that has a table.
func recordRules(release string, only []string) error {
	drafts, err := readDrafts()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(drafts, func(d keytable.Draft) bool { return d.Release == release })
	if i < 0 {
		return errors.New("it has no table: record it without -rules")
	}
	if err := probeRules(&drafts[i], only); err != nil {
		return err
	}
	return save(drafts)
}
