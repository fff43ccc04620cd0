package lint

var ruleRepeatedFallback = Rule{
	Name:     "repeated-fallback",
	Severity: Warning,
	What:     "A fallback that is the primary, or an earlier fallback, under the same name or an alias.",
	Why: "Each model is tried once, so the repeat is dropped. If it was the only fallback, OpenClaw still acts as if it had one: " +
		"it gives up sooner on a rate limit or an overload, and has nowhere to go.",
	Example: `{ agents: { defaults: { model: { primary: "openai/gpt-4.1", fallbacks: ["openai/gpt-4.1"] } } } }`,
	Repair:  "Remove it, or name another model.",
	check: func(p *pass) {
		for _, chain := range p.modelChains() {
			for _, repeat := range chain.Repeats {
				f := at(repeat.At, chain.fallbacksPath, "", "remove it, or name another model")
				switch {
				case len(chain.Models) == 1:
					f.Text = "this fallback is the primary, so there is none, yet OpenClaw gives up as early as if there were"
				case repeat.Name() == chain.Models[0].Name():
					f.Text = "this fallback is the primary, which is not tried again"
				default:
					f.Text = "this fallback is already in the list, and is not tried again"
				}
				p.report(f)
			}
		}
	},
}
