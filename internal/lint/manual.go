package lint

import (
	"cmp"
	_ "embed"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/target"
)

//go:embed rules.txt
var rulesText string

// Rule is what the manual says of a rule. The texts are Markdown.
type Rule struct {
	Name     string
	Severity Severity
	What     string
	Why      string
	// Example is a config that breaks the rule on ExampleOn, by default the documented policy.
	Example, ExampleOn string
	// ExampleSettings is the agent's settings.json, if the example needs one.
	ExampleSettings string
	Repair          string
}

// Rules returns every rule: errors, then warnings, then notes.
func Rules() []*Rule {
	var all []*Rule
	for _, r := range rules() {
		_, paragraph, _ := strings.Cut(rulesText, "rule: "+r.name+"\n")
		paragraph, _, _ = strings.Cut(paragraph, "\n\n")
		fields := map[string][]string{}
		for line := range strings.SplitSeq(paragraph, "\n") {
			field, text, _ := strings.Cut(line, ": ")
			fields[field] = append(fields[field], text)
		}
		prose := func(field string) string { return strings.Join(fields[field], " ") }
		all = append(all, &Rule{
			Name: r.name, Severity: r.severity, What: prose("what"), Why: prose("why"), Repair: prose("repair"),
			Example: strings.Join(fields["example"], "\n"), ExampleOn: prose("on"), ExampleSettings: prose("settings"),
		})
	}
	return all
}

// Lookup returns the rule of that name.
func Lookup(name string) (*Rule, error) {
	i, err := indexOf(name)
	if err != nil {
		return nil, err
	}
	return Rules()[i], nil
}

// ExampleSettingsPath is where a rule's ExampleSettings stands, beside its Example.
const ExampleSettingsPath = "agents/main/agent/settings.json"

// ByItsStamp is the ExampleOn of a rule whose example names its own release.
const ByItsStamp = "the release that its stamp leads to"

// ExampleTarget returns the release on which the rule's example, once loaded, breaks it.
func (r *Rule) ExampleTarget(c *config.Config) (release.Target, error) {
	if r.ExampleOn == ByItsStamp {
		return target.Of(c), nil
	}
	return release.Parse(cmp.Or(r.ExampleOn, release.Documented), release.FromFlag)
}

// LoadExample loads the config that breaks the rule.
func (r *Rule) LoadExample() (*config.Config, error) {
	const main = "openclaw.json"
	if r.ExampleSettings == "" {
		return config.Loader{}.Load(&syntax.File{Name: main, Text: r.Example})
	}
	files := map[string]string{main: r.Example, ExampleSettingsPath: r.ExampleSettings, "workspace/.openclaw/settings.json": ""}
	return config.Loader{}.WithTexts(files).LoadFile(main)
}
