package wholeschema

import (
	"slices"
	"strconv"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/config"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// beyondTable applies the rules that tie one key to another.
func (k *checker) beyondTable() {
	// A rule reads a section only if its values are of the right types, and known.
	unsound := map[string]bool{}
	for _, f := range k.findings {
		if len(f.Path) > 0 && f.Kind != UnknownKey && f.Kind != UnknownChannel {
			unsound[f.Path[0]] = true
		}
	}
	start := len(k.findings)
	if agents, known := k.listedAgents(); known && !unsound["agents"] {
		k.ownership(agents)
		k.rosterIDs(agents)
		for _, a := range agents {
			k.execMode(a.Entry, a.Path)
		}
		if !unsound["bindings"] {
			k.bindings(agents)
		}
	}
	if !unsound["gateway"] {
		k.tailscale()
		k.staleEvents()
	}
	if !unsound["tools"] {
		k.execMode(k.config.Root, nil)
	}
	if !unsound["models"] {
		k.providers()
	}
	if !unsound["channels"] {
		k.directMessages("telegram")
		k.directMessages("discord")
	}
	// A user's own schema says nothing of these rules, so they are a neighbour's.
	for i := start; k.table.Own && i < len(k.findings); i++ {
		if f := &k.findings[i]; f.Refused() {
			f.Doubt = OtherRelease
		}
	}
}

// breach reports a broken rule at m, which path leads to.
func (k *checker) breach(kind Kind, m *syntax.Member, path []string, problem, repair string) *Finding {
	k.path = path
	f := k.report(kind, m, m.Value, k.table.Root)
	f.problem, f.Repair = problem, repair
	return f
}

func (k *checker) tailscale() {
	gateway := k.config.Root.Get("gateway")
	mode, _ := k.text(gateway.Get("tailscale", "mode"))
	bind, _ := k.text(gateway.Get("bind"))
	if k.table.Has(keys.Tailscale) && slices.Contains([]string{"serve", "funnel"}, mode) && slices.Contains([]string{"lan", "auto", "tailnet"}, bind) {
		k.breach(Tailscale, gateway.Member("bind"), []string{"gateway", "bind"},
			"gateway.bind must be loopback while Tailscale serves or funnels the gateway",
			`write "loopback", or set gateway.tailscale.mode to "off"`)
	}
}

func (k *checker) staleEvents() {
	const threshold, interval, defaultMinutes = "channelStaleEventThresholdMinutes", "channelHealthCheckMinutes", 5
	gateway := k.config.Root.Get("gateway")
	staleAfter, hasThreshold := gateway.Get(threshold).AsNumber()
	checkedEvery, hasInterval := gateway.Get(interval).AsNumber()
	if !hasInterval {
		checkedEvery = defaultMinutes
	}
	if k.table.Has(keys.StaleEvents) && hasThreshold && staleAfter < checkedEvery {
		k.breach(Conflict, gateway.Member(threshold), []string{"gateway", threshold},
			"gateway."+threshold+" must be at least gateway."+interval,
			"raise it, or lower "+interval+", which is "+strconv.Itoa(defaultMinutes)+" unless it is set")
	}
}

// execMode checks tools.exec in the root or in an agent, which path leads to.
func (k *checker) execMode(owner *syntax.Node, path []string) {
	exec := owner.Get("tools", "exec")
	mode := exec.Member("mode")
	if mode != nil && (exec.Get("security") != nil || exec.Get("ask") != nil) && k.table.Has(keys.ExecMode) {
		path = slices.Concat(path, []string{"tools", "exec", "mode"})
		k.breach(Conflict, mode, path, safetext.Path(path)+" cannot stand beside security or ask", "remove either mode, or both security and ask")
	}
}

func (k *checker) providers() {
	if !k.table.Has(keys.Provider) {
		return
	}
	providers := k.config.Root.Get("models", "providers").Members()
	for i, m := range providers {
		for _, key := range []string{"baseUrl", "models"} {
			if m.Value.Get(key) == nil && !k.table.KnowsProvider(config.FoldID(m.Key)) {
				k.breach(Provider, &providers[i], []string{"models", "providers", m.Key, key},
					"the provider "+safetext.Key(m.Key)+" is not built in, so it needs "+key,
					"give it both baseUrl and models; an empty array of models will do")
			}
		}
	}
}

// directMessages checks that a channel's dmPolicy lets somebody in. Accounts bring
// lists of their own, so a channel that has any is left alone.
func (k *checker) directMessages(id string) {
	channel := k.config.Root.Get("channels", id)
	if channel.Get("accounts") != nil || channel.Get("dm", "allowFrom") != nil {
		return
	}
	allowed := channel.Get("allowFrom").Items()
	mayBeEveryone := func(n *syntax.Node) bool {
		text, known := k.text(n)
		return !known || config.FoldID(text) == "*"
	}
	var problem, repair string
	switch policy, _ := k.text(channel.Get("dmPolicy")); {
	case policy == "open" && !slices.ContainsFunc(allowed, mayBeEveryone):
		problem, repair = `is open, but allowFrom lacks "*"`, `add "*" to allowFrom if everyone may write to the bot`
	case policy == "allowlist" && len(allowed) == 0:
		problem, repair = "asks for a list, but allowFrom names nobody", "list the senders in allowFrom"
	default:
		return
	}
	path := []string{"channels", id, "dmPolicy"}
	k.breach(OpenDMs, channel.Member("dmPolicy"), path, safetext.Path(path)+" "+problem, repair).Doubt = Tolerated
}
