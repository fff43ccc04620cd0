package lint

import (
	"slices"

	"github.com/retrylint/retrylint/internal/text/safetext"
)

var ruleAgentDropsFallbacks = Rule{
	Name:     "agent-drops-fallbacks",
	Severity: Warning,
	What:     "An agent that names its own model and no `fallbacks`, while `agents.defaults.model` has some.",
	Why:      "Such an agent does not inherit the default fallbacks. When its one model is down, the turn fails.",
	Example: "{ agents: {\n  defaults: { model: { primary: \"anthropic/claude-sonnet-4-5\", fallbacks: [\"openai/gpt-4.1\"] } },\n" +
		"  entries: { coder: { model: \"anthropic/claude-opus-4-5\" } },\n} }",
	ExampleOn: "2026.9.6",
	Repair:    "Give the agent `model: { primary, fallbacks }`. Write `fallbacks: []` if it is meant to have none.",
	check: func(p *pass) {
		for _, chain := range p.modelChains() {
			if chain.Forgone == nil {
				continue
			}
			p.report(at(chain.agent.Entry.Member("model").KeySpan, slices.Concat(chain.agent.Path, []string{"model"}),
				"the agent "+safetext.Key(chain.agent.ID)+" has no fallbacks: naming its own model drops those of agents.defaults",
				"write model: { primary, fallbacks }, with an empty list if it is meant to have none"))
		}
	},
}
