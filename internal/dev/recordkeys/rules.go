//go:build dev

package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/retrylint/retrylint/internal/dev/keytable"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
)

// rules holds, for each rule, configs that break it in each way. A release has the rule if it refuses them all.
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
	keys.Tailscale: {
		`{gateway:{bind:"lan",tailscale:{mode:"serve"}}}`, `{gateway:{bind:"auto",tailscale:{mode:"serve"}}}`,
		`{gateway:{bind:"tailnet",tailscale:{mode:"funnel"}}}`,
	},
	keys.Provider:      {`{models:{providers:{a:{models:[]}}}}`, `{models:{providers:{a:{baseUrl:"https://a.example"}}}}`},
	keys.KnownChannels: {`{channels:{telegran:{}}}`, `{channels:{Telegram:{}}}`},
	keys.ExecMode: {
		`{tools:{exec:{mode:"full",security:"full"}}}`, `{tools:{exec:{mode:"full",ask:"off"}}}`,
		`{agents:{list:[{id:"a",tools:{exec:{mode:"full",security:"full",ask:"off"}}}]}}`,
		`{agents:{entries:{a:{tools:{exec:{mode:"full",ask:"off"}}}}}}`,
	},
	keys.StaleEvents: {
		`{gateway:{channelStaleEventThresholdMinutes:4}}`, `{gateway:{channelStaleEventThresholdMinutes:9,channelHealthCheckMinutes:10}}`,
	},
}

// controls holds configs that just keep a rule whose keys some releases lack. A release that has the rule accepts them all.
var controls = map[keys.Rule][]string{
	keys.ExecMode:    {`{tools:{exec:{security:"full",ask:"off"}},agents:{list:[{id:"a",tools:{exec:{mode:"full"}}}]}}`},
	keys.StaleEvents: {`{gateway:{channelStaleEventThresholdMinutes:5}}`, `{gateway:{channelStaleEventThresholdMinutes:1,channelHealthCheckMinutes:0}}`},
}

func ruleQuestions(which []keys.Rule) []question {
	var questions []question
	for _, rule := range which {
		for _, text := range slices.Concat(rules[rule], controls[rule]) {
			questions = append(questions, question{"load", text})
		}
	}
	return questions
}

// decideRules gives d those of the rules that the verdicts show, and leaves its other rules as they are.
func decideRules(d *keytable.Draft, which []keys.Rule, verdicts map[question]verdict) {
	accepted := func(text string) bool { return verdicts[question{"load", text}].Valid }
	refused := func(text string) bool { return !accepted(text) }
	var found []keys.Value
	for _, rule := range slices.Sorted(maps.Keys(rules)) {
		has := slices.Contains(d.Rules, keys.Value(string(rule)))
		if slices.Contains(which, rule) {
			has = !slices.ContainsFunc(rules[rule], accepted) && !slices.ContainsFunc(controls[rule], refused)
		}
		if has {
			found = append(found, string(rule))
		}
	}
	d.Rules = found
}

// recordRules probes only some rules, on a release that has a table.
func recordRules(release string, names []string) error {
	var which []keys.Rule
	for _, name := range names {
		if rules[keys.Rule(name)] == nil {
			return fmt.Errorf("there is no rule %q", name)
		}
		which = append(which, keys.Rule(name))
	}
	drafts, err := readDrafts()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(drafts, func(d keytable.Draft) bool { return d.Release == release })
	if i < 0 {
		return errors.New("it has no table: record it without -rules")
	}
	verdicts, err := judge(release, ruleQuestions(which))
	if err != nil {
		return err
	}
	decideRules(&drafts[i], which, verdicts)
	fmt.Printf("keys on %s: rules %v\n", release, drafts[i].Rules)
	return save(keytable.Write(drafts...))
}
