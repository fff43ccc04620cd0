package models

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/bearing"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/openclaw/provider"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// Provider is how a model is reached.
type Provider struct {
	ID string
	// Its API is empty for a plugin's provider whose API the release's package does not show.
	provider.Access
	// IsCustom says that models.providers gives its address, so that it needs no plugin.
	IsCustom bool
	// IsLegacy marks a route that the release no longer has, and that `openclaw doctor --fix` rewrites.
	IsLegacy bool
	// Profiles are its auth profiles, in the order that they are first tried. Each that is declared is taken to be stored.
	Profiles []Profile
	// Timeout is its timeoutSeconds, or nil.
	Timeout *syntax.Node
}

// Profile is an auth profile.
type Profile struct {
	ID string
	// Mode is "api_key", "token" or "oauth", or empty if only auth.order names the profile.
	Mode string
	At   syntax.Span
}

// byProvider looks up a key that is a provider's name, in any letter case.
func byProvider(object *syntax.Node, id string) *syntax.Node {
	for _, m := range object.Members() {
		if config.FoldID(m.Key) == id {
			return m.Value
		}
	}
	return nil
}

func (r Resolver) providerEntry(id string) *syntax.Node {
	return byProvider(r.config.Root.Get("models", "providers"), id)
}

// offered returns a model's item in its provider's entry, or nil.
func (r Resolver) offered(entry *syntax.Node, id string) *syntax.Node {
	for _, item := range entry.Get("models").Items() {
		if r.text(item.Get("id")) == id {
			return item
		}
	}
	return nil
}

// Provider returns the provider of a model. One that is not built in needs an entry in
// models.providers, or a plugin of its name. The error for any other is an [*UnknownProvider].
func (r Resolver) Provider(m Model) (Provider, error) {
	id := config.FoldID(m.Provider)
	entry := r.providerEntry(id)
	offered := r.offered(entry, m.ID)
	api, isListed := r.catalog.API(id, m.ID)
	p := Provider{ID: id, IsCustom: entry.Get("baseUrl") != nil, IsLegacy: entry == nil && r.catalog.IsLegacy(id)}
	p.InlineKey, p.NeverCools, p.Timeout = entry.Get("apiKey") != nil, id == "openrouter" || id == "kilocode", entry.Get(config.TimeoutKey)
	p.Host = hostOf(m, r.text(cmp.Or(offered.Get("baseUrl"), entry.Get("baseUrl"))))
	if !p.InlineKey || r.text(entry.Get("auth")) != "api-key" { // shouldPreferExplicitConfigApiKeyAuth
		p.Profiles, p.IsOrdered = r.profiles(id)
	}
	switch {
	case p.IsLegacy, id == defaultProvider && r.hasLogin(id):
		api = provider.ChatGPT
	case api == "" && p.IsCustom:
		api = provider.OpenAICompletions
	case !isListed && entry == nil && m.Unset() == "" && !r.config.Plugins().Has(id) && !keys.For(r.target).KnowsProvider(id):
		return Provider{}, r.unknownProvider(m)
	}
	p.API = cmp.Or(provider.API(r.text(cmp.Or(offered.Get("api"), entry.Get("api")))), api)
	return p, nil
}

// Unmodelled returns why a setting of the agent, the model or its provider makes a simulation doubtful, or "".
func (r Resolver) Unmodelled(agent config.Agent, m Model) string {
	return cmp.Or(
		bearing.Unmodelled(bearing.Agent, agent.Entry, r.config.Root.Get("agents", "defaults")),
		bearing.Unmodelled(bearing.Model, r.settingsOf(agent, m)...),
		bearing.Unmodelled(bearing.Provider, r.providerEntry(m.Provider)),
		bearing.Unmodelled(bearing.Auth, r.config.Root.Get("auth")),
	)
}

// UnknownProvider is the error for a model whose provider neither the release nor the config has.
type UnknownProvider struct {
	Model Model
	// Meant is the provider that was evidently meant, or "".
	Meant string
}

func (e *UnknownProvider) Error() string {
	place, advice := "", "it is not built in, and models.providers does not say which api it speaks"
	if e.Model.At.File != nil {
		place = config.Place(e.Model.At) + ": "
	}
	if e.Meant != "" {
		advice = fmt.Sprintf("did you mean %s?", safetext.Key(e.Meant))
	}
	return fmt.Sprintf("%sthere is no provider %s: %s", place, safetext.Quoted(e.Model.Provider), advice)
}

func (r Resolver) unknownProvider(m Model) error {
	var ids []string
	for _, entry := range r.config.Root.Get("models", "providers").Members() {
		ids = append(ids, config.FoldID(entry.Key))
	}
	meant, _ := suggest.Closest(m.Provider, append(ids, r.catalog.Providers()...))
	return &UnknownProvider{m, meant}
}

// hasLogin reports whether the first of a provider's profiles is a login or a token, and no key.
func (r Resolver) hasLogin(id string) bool {
	profiles, _ := r.profiles(id)
	return len(profiles) > 0 && (profiles[0].Mode == "oauth" || profiles[0].Mode == "token")
}

// modes are the kinds of auth profile, the preferred one last.
var modes = []string{"api_key", "token", "oauth"}

func (r Resolver) mode(profile *syntax.Node) string {
	if mode := r.text(profile.Get("mode")); slices.Contains(modes, mode) {
		return mode
	}
	return ""
}

// profiles follows auth.order. Without one, OpenClaw takes auth.profiles: logins, then tokens, then keys.
func (r Resolver) profiles(id string) (profiles []Profile, isOrdered bool) {
	declared := r.config.Root.Get("auth", "profiles")
	order := byProvider(r.config.Root.Get("auth", "order"), id)
	if order.Kind() != syntax.Array {
		for _, m := range declared.Members() {
			if r.id(m.Value.Get("provider")) == id {
				profiles = append(profiles, Profile{ID: m.Key, Mode: r.mode(m.Value), At: m.KeySpan})
			}
		}
		slices.SortStableFunc(profiles, func(a, b Profile) int { return slices.Index(modes, b.Mode) - slices.Index(modes, a.Mode) })
		return profiles, false
	}
	index, seen := syntax.Index{}, map[string]bool{"": true}
	for _, item := range order.Items() {
		p, owner := Profile{ID: r.text(item), At: item.Span}, id
		if m := index.Member(declared, p.ID); m != nil {
			p.Mode, owner = r.mode(m.Value), r.id(m.Value.Get("provider"))
		}
		if owner == id && !seen[p.ID] {
			profiles = append(profiles, p)
		}
		seen[p.ID] = true
	}
	return profiles, true
}

// hostOf tells where a model runs, as OpenClaw's resolveRuntimeModelLocality does.
func hostOf(m Model, baseURL string) provider.Host {
	isOwnServer := m.Provider != "ollama-cloud" && slices.ContainsFunc([]string{"ollama", "lmstudio", "vllm", "sglang", "llama-cpp"},
		func(server string) bool { return strings.HasPrefix(m.Provider+"-", server+"-") })
	var host string
	if parsed, err := url.Parse(baseURL); err == nil {
		host = strings.ToLower(parsed.Hostname())
	}
	address, _ := netip.ParseAddr(host)
	switch {
	case strings.HasSuffix(m.ID, ":cloud") || strings.HasSuffix(m.ID, "-cloud"):
		return provider.Hosted
	case isOwnServer && baseURL == "", host == "localhost", strings.HasSuffix(host, ".local"),
		address.IsLoopback(), address.IsPrivate(), address.IsUnspecified(), netip.MustParsePrefix("100.64.0.0/10").Contains(address):
		return provider.Local
	case isOwnServer, host == "host.docker.internal", strings.HasSuffix(host, ".orb.internal"):
		return provider.SelfHosted
	}
	return provider.Hosted
}
