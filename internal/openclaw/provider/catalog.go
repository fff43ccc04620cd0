package provider

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// Catalog is what a release has built in. Only the APIs, which every model needs, are decoded at once.
type Catalog struct {
	// Exact says that it was recorded from the target itself.
	Exact bool

	row, apis map[string]gjson.Result
}

// CatalogOf returns the target's catalog, or its nearest neighbour's.
func CatalogOf(target release.Target) Catalog {
	return remembered(&knownCatalogs, target.Version, func() Catalog {
		row, isExact := catalogs.row("catalog", target)
		members := row.Map()
		return Catalog{isExact, members, members["apis"].Map()}
	})
}

func (c Catalog) entry(list, key string) gjson.Result {
	return c.row[list].Get(gjson.Escape(key))
}

func (c Catalog) lists(list, item string) bool {
	return slices.ContainsFunc(c.row[list].Array(), func(listed gjson.Result) bool { return listed.Str == item })
}

// Default returns the model that answers when a config names none.
func (c Catalog) Default() string { return c.row["default"].Str }

// Providers lists the providers that are bundled, or that an official plugin supplies.
func (c Catalog) Providers() []string {
	var ids []string
	for key := range c.row["apis"].ForEach {
		if !strings.Contains(key.Str, "/") {
			ids = append(ids, key.Str)
		}
	}
	return ids
}

// API returns the API of one of [Catalog.Providers] for a model. It is empty where the release's package does not show it.
func (c Catalog) API(provider, model string) (api API, listed bool) {
	if own, isOwn := c.apis[provider+"/"+model]; isOwn {
		return API(own.Str), true
	}
	usual, listed := c.apis[provider]
	return API(usual.Str), listed
}

// Alias returns the alias that a model gets if agents.defaults.models lists it without one, or "".
func (c Catalog) Alias(model string) string {
	for alias, named := range c.row["aliases"].ForEach {
		if named.Str == model {
			return alias.Str
		}
	}
	return ""
}

// Aliased returns the model that gets an alias, or "".
func (c Catalog) Aliased(alias string) string { return c.entry("aliases", alias).Str }

// ModelID returns the id that a provider makes of one as it is written: anthropic's opus has a longer name.
func (c Catalog) ModelID(provider, id string) string {
	if full := c.entry("names", provider+"/"+strings.ToLower(id)); full.Exists() {
		return full.Str
	}
	if prefix := c.entry("prefixes", provider); prefix.Exists() && !strings.Contains(id, "/") {
		return prefix.Str + "/" + id
	}
	return id
}

// IsProgram reports whether a provider is another program that OpenClaw runs, such as claude-cli.
func (c Catalog) IsProgram(provider string) bool { return c.lists("programs", provider) }

// IsLegacy reports whether a provider is a route that the release no longer has, and that `openclaw doctor --fix` rewrites.
func (c Catalog) IsLegacy(provider string) bool { return c.lists("legacy", provider) }

// AgentParams stands, in [Catalog.LeavesCodex], for an agent's or a model's params.
const AgentParams = "agent params"

// LeavesCodex reports whether a key of models.providers.openai moves its models from Codex to the built-in runtime.
func (c Catalog) LeavesCodex(key string) bool { return c.lists("leaveCodex", key) }
