// Package models resolves a config's models as a release does: an agent's chain, and each model's provider and runtime.
package models

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// Resolver reads a config's models as one release does.
type Resolver struct {
	config  *config.Config
	target  release.Target
	catalog provider.Catalog
}

// For returns the resolver for a config on a release. The documented policy gets the newest.
func For(c *config.Config, target release.Target) Resolver {
	return Resolver{c, target, provider.CatalogOf(target)}
}

// text returns a string as OpenClaw uses it, and "" for any other value.
func (r Resolver) text(n *syntax.Node) string {
	return strings.TrimSpace(r.config.Substitute(n.AsString()))
}

func (r Resolver) id(n *syntax.Node) string { return config.FoldID(r.text(n)) }

func (r Resolver) agentDefault(key string) *syntax.Node {
	return r.config.Root.Get("agents", "defaults", key)
}

// Model is a model as OpenClaw resolves its name.
type Model struct {
	Provider, ID string
	// At is where the name was written. It is zero if the config does not name the model.
	At syntax.Span
	// PinsProfile is set if the name ends in @PROFILE.
	PinsProfile bool
}

// Name is PROVIDER/ID.
func (m Model) Name() string { return m.Provider + "/" + m.ID }

// Unset returns the first ${VARIABLE} that is left in the name for want of a value, or "". OpenClaw takes it for a part of the name.
func (m Model) Unset() string {
	_, rest, found := strings.Cut(m.Name(), "${")
	variable, _, closed := strings.Cut(rest, "}")
	if !found || !closed {
		return ""
	}
	return "${" + strings.ToUpper(variable) + "}"
}

// Chain is the models that an agent tries, in order.
type Chain struct {
	// Models has the primary first, and no repeats. If the config names no primary, that is the release's default.
	Models []Model
	// Repeats are the fallbacks that were dropped, because they are already in the chain.
	Repeats []Model
	// Written has both, in the order of the config.
	Written []Model
	// Fallbacks is the list in force, or nil.
	Fallbacks *syntax.Node
	// Forgone is the default list, if the agent loses it by naming a model and no fallbacks.
	Forgone *syntax.Node

	names map[string]bool
}

// ChainOf returns a chain of these models.
func ChainOf(models ...Model) Chain {
	ch := Chain{names: map[string]bool{}}
	for _, m := range models {
		ch.Add(m)
	}
	return ch
}

// Add puts a model at the end of the chain, and reports whether it is new there.
func (ch *Chain) Add(m Model) bool {
	ch.Written = append(ch.Written, m)
	if ch.names[m.Name()] {
		ch.Repeats = append(ch.Repeats, m)
		return false
	}
	ch.Models, ch.names[m.Name()] = append(ch.Models, m), true
	return true
}

// HasFallbacks reports whether OpenClaw acts as if there were a fallback. It
// does so even if the list only repeats the primary.
func (ch Chain) HasFallbacks() bool { return len(ch.Fallbacks.Items()) > 0 }

// IsNamed reports whether the config names any of the models.
func (ch Chain) IsNamed() bool { return ch.Models[0].At.File != nil || ch.HasFallbacks() }

// Chain returns the agent's models.
func (r Resolver) Chain(agent config.Agent) Chain {
	own, shared, names := agent.Entry.Get("model"), r.agentDefault("model"), r.modelNames(agent)
	ch := ChainOf(names.primary(cmp.Or(r.primaryOf(own), r.primaryOf(shared))))
	switch ch.Fallbacks = shared.Get("fallbacks"); {
	case own.Get("fallbacks").Kind() == syntax.Array:
		ch.Fallbacks = own.Get("fallbacks")
	case r.primaryOf(own) != nil && ch.HasFallbacks():
		ch.Fallbacks, ch.Forgone = nil, ch.Fallbacks
	}
	for _, item := range ch.Fallbacks.Items() {
		if m, _ := names.resolve(r.text(item), ch.Models[0].Provider); m.ID != "" {
			m.At = item.Span
			ch.Add(m)
		}
	}
	return ch
}

// Model resolves a name that the user typed: PROVIDER/MODEL, or an alias from the config.
func (r Resolver) Model(agent config.Agent, name string) (Model, error) {
	m, qualified := r.modelNames(agent).resolve(name, "")
	if !qualified || m.Provider == "" || m.ID == "" {
		return Model{}, fmt.Errorf("%s is not a model: write PROVIDER/MODEL, or an alias from agents.defaults.models", safetext.Quoted(name))
	}
	return m, nil
}

// primaryOf returns the name in a model setting, which is a string or {primary, fallbacks}.
func (r Resolver) primaryOf(setting *syntax.Node) *syntax.Node {
	name := cmp.Or(setting.Get("primary"), setting)
	if r.text(name) == "" {
		return nil
	}
	return name
}

const (
	// defaultProvider is that of a primary whose name has none.
	defaultProvider = string(channel.OpenAI)
	anthropic       = string(channel.Anthropic)
)

// modelNames is what the config says about the names of models.
type modelNames struct {
	Resolver
	listed  []Model          // the keys of the `models` maps, the agent's own last
	aliases map[string]Model // by the alias in lower case
}

func (r Resolver) modelNames(agent config.Agent) modelNames {
	names := modelNames{Resolver: r, aliases: map[string]Model{}}
	shared := r.agentDefault("models").Members()
	for i, entry := range slices.Concat(shared, agent.Entry.Get("models").Members()) {
		m, _ := r.split(entry.Key, defaultProvider)
		names.listed = append(names.listed, m)
		written, given := r.id(entry.Value.Get("alias")), r.catalog.Alias(m.Name())
		_, taken := names.aliases[given]
		switch {
		case written != "":
			names.aliases[written] = m
		case given != "" && !taken && entry.Value.Get("alias") == nil && i < len(shared):
			names.aliases[given] = m
		}
	}
	return names
}

// resolve reads a model's name. One that is neither an alias nor qualified belongs to provider.
func (n modelNames) resolve(name, provider string) (m Model, qualified bool) {
	name, pinned := cutProfile(strings.TrimSpace(name))
	m, qualified = n.split(name, provider)
	if alias, found := n.aliases[strings.ToLower(name)]; found {
		m, qualified = alias, true
	} else if alias, found := n.aliases[strings.ToLower(m.ID)]; found && alias.Provider == m.Provider {
		m = alias
	}
	m.PinsProfile = pinned
	return m, qualified
}

// primary resolves the first model's name, which may be missing. Unlike a
// fallback, it takes the provider of the one configured model that has its id.
func (n modelNames) primary(name *syntax.Node) Model {
	offered := n.offeredModels()
	if name == nil {
		builtIn, _ := n.split(n.catalog.Default(), defaultProvider)
		if len(offered) == 0 || slices.Contains(offered, builtIn) {
			return builtIn
		}
		return offered[0]
	}
	m, qualified := n.resolve(n.text(name), defaultProvider)
	if claude, _ := n.split(n.catalog.Aliased(n.id(name)), ""); !qualified && claude.Provider == anthropic && !n.hasLogin(anthropic) {
		m, qualified = claude, true // with a key, applyAnthropicConfigDefaults lists the primary, which then gets its alias
	}
	m.At = name.Span
	if qualified {
		return m
	}
	var providers []string
	if n.hasAnthropicKey() { // which lists any bare primary as Anthropic's
		providers = append(providers, anthropic)
	}
	for _, known := range slices.Concat(n.listed, offered) {
		if strings.EqualFold(known.ID, m.ID) {
			providers = append(providers, known.Provider)
		}
	}
	if len(slices.Compact(providers)) == 1 {
		m.Provider = providers[0]
	}
	return m
}

func (r Resolver) hasAnthropicKey() bool {
	const variable = "${ANTHROPIC_API_KEY}"
	profiles, _ := r.profiles(anthropic)
	return !r.hasLogin(anthropic) &&
		(len(profiles) > 0 || r.providerEntry(anthropic).Get("apiKey") != nil || r.config.Substitute(variable) != variable)
}

// offeredModels returns those below models.providers.
func (r Resolver) offeredModels() []Model {
	var models []Model
	for _, p := range r.config.Root.Get("models", "providers").Members() {
		for _, entry := range p.Value.Get("models").Items() {
			models = append(models, Model{Provider: config.FoldID(p.Key), ID: r.text(entry.Get("id"))})
		}
	}
	return models
}

// split reads PROVIDER/ID, or an id alone, which belongs to provider.
func (r Resolver) split(name, provider string) (m Model, qualified bool) {
	if name == "openrouter:auto" || name == "openrouter:free" {
		return Model{Provider: "openrouter", ID: strings.Replace(name, ":", "/", 1)}, true
	}
	before, id, qualified := strings.Cut(name, "/")
	if qualified {
		provider = config.FoldID(before)
	} else {
		id = name
	}
	if provider == anthropic {
		id = strings.TrimPrefix(id, anthropic+"/")
	}
	return Model{Provider: provider, ID: r.catalog.ModelID(provider, strings.TrimSpace(id))}, qualified
}

// cutProfile drops a trailing @PROFILE. A date or a quantisation (@20251001, @q4_k_m, @4bit) is part of the id.
func cutProfile(name string) (model string, pinned bool) {
	start := strings.LastIndex(name, "/") + 1
	parts := strings.Split(name[start:], "@")
	kept := 1
	for kept < len(parts) && isVariant(strings.ToLower(parts[kept])) {
		kept++
	}
	return name[:start] + strings.Join(parts[:kept], "@"), kept < len(parts)
}

func isVariant(suffix string) bool {
	const dateDigits = 8
	bits, isBits := strings.CutSuffix(suffix, "bit")
	level, isLevel := strings.CutPrefix(strings.TrimPrefix(suffix, "i"), "q")
	level, _, _ = strings.Cut(level, "_")
	return len(suffix) == dateDigits && js.IsDigits(suffix) || isBits && js.IsDigits(bits) || isLevel && js.IsDigits(level)
}
