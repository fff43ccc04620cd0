package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/json5/syntax"
	"github.com/retrylint/retrylint/internal/openclaw/channel"
	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/internal/text/safetext"
)

// DefaultAccountID is the id of the account that needs no entry.
const DefaultAccountID = "default"

// Accounts resolves one channel's accounts as one release does.
type Accounts struct {
	config  *Config
	traits  release.Traits
	chat    channel.ID
	section *syntax.Node
	// entries holds, for each id, the entry that OpenClaw finds for it.
	entries map[string]*syntax.Member
	// bindings count only on a channel whose accounts are routed.
	bindings []binding
	// secret holds the ids that were made of a name which could be a token.
	secret map[string]bool
}

type binding struct{ agent, account string }

// Accounts returns the accounts of a chat channel.
func (c *Config) Accounts(chat channel.ID, traits release.Traits) *Accounts {
	a := &Accounts{
		config: c, traits: traits, chat: chat, section: c.Root.Get("channels", string(chat)),
		entries: map[string]*syntax.Member{}, secret: map[string]bool{},
	}
	members := a.written()
	for i, m := range members {
		id := FoldID(m.Key)
		if chat.Accounts().Routed && traits.Has(release.NormalisedAccountKeys) && id != "" {
			id = spellID(m.Key)
			if !traits.Has(release.SkipsUnspellableAccountKeys) {
				id = NormalID(m.Key)
			}
		}
		if a.entries[id] == nil || m.Key == id {
			a.entries[id] = &members[i]
		}
		a.noteName(m.Key)
	}
	for _, b := range c.Root.Get("bindings").Items() {
		account := c.text(b.Get("match", "accountId"))
		a.noteName(account)
		if chat.Accounts().Routed && strings.EqualFold(c.text(b.Get("match", "channel")), string(chat)) && account != "" && account != "*" {
			a.bindings = append(a.bindings, binding{c.agentID(b.Get("agentId")), NormalID(account)})
		}
	}
	return a
}

func (a *Accounts) noteName(name string) {
	if id := spellID(name); id != "" && safetext.Key(name) == safetext.Hidden {
		a.secret[id] = true
	}
}

// Shown returns the id of the account of that name, fit to print. An id is
// hidden if the name that it was made of is, though it may no longer look like a token.
func (a *Accounts) Shown(name string) string {
	id := NormalID(name)
	if a.secret[id] || safetext.Key(name) == safetext.Hidden {
		return safetext.Hidden
	}
	return safetext.Key(id)
}

func (a *Accounts) written() []syntax.Member { return a.section.Get("accounts").Members() }

// NormalID returns the id that OpenClaw makes of an account's name.
func NormalID(name string) string { return cmp.Or(spellID(name), DefaultAccountID) }

// spellID is "" for a name of which nothing usable is left.
func spellID(name string) string {
	id := PlainID(name)
	if id == "__proto__" || id == "constructor" || id == "prototype" {
		return ""
	}
	return id
}

// PlainID cuts a name down to the letters and the length that OpenClaw allows an id. It can be "".
func PlainID(name string) string {
	const longest = 64
	outside := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '-' }
	id := FoldID(name)
	if id != "" && (strings.ContainsFunc(id, outside) || id[0] == '-' || id[0] == '_' || len(id) > longest) {
		id = strings.Trim(strings.Join(strings.FieldsFunc(id, outside), "-"), "-")
		id = id[:min(len(id), longest)]
	}
	return id
}

// Entry returns the entry that is read for the account of that name, or nil.
func (a *Accounts) Entry(name string) *syntax.Member { return a.entries[NormalID(name)] }

// InForce returns the block that governs an account: its own, which replaces
// the channel's whole, or else the channel's. Its Member is nil if there is neither.
func (a *Accounts) InForce(name string) Block {
	if entry := a.Entry(name); entry != nil && entry.Value.Member(BlockKey) != nil {
		return Block{Member: entry.Value.Member(BlockKey), Channel: a.chat, Account: entry}
	}
	return a.ChannelBlock()
}

// ChannelBlock returns the channel's own block, whose Member is nil if it has none.
func (a *Accounts) ChannelBlock() Block {
	return Block{Member: a.section.Member(BlockKey), Channel: a.chat}
}

// Get returns a setting of an account, or else of the channel.
func (a *Accounts) Get(name, key string) *syntax.Node {
	if entry := a.Entry(name); entry != nil {
		return cmp.Or(entry.Value.Get(key), a.section.Get(key))
	}
	return a.section.Get(key)
}

// Sets reports whether the channel or any of its accounts has a key.
func (a *Accounts) Sets(key string) bool {
	return a.section.Get(key) != nil || slices.ContainsFunc(a.written(), func(m syntax.Member) bool { return m.Value.Get(key) != nil })
}

// IDs returns every account's id, in OpenClaw's order.
func (a *Accounts) IDs() []string {
	ids := a.listed()
	for i, name := range ids {
		ids[i] = NormalID(name)
	}
	ids = append(ids, a.Default())
	slices.SortFunc(ids, localeOrder)
	return slices.Compact(ids)
}

// listed returns the names that the default is picked from: ids on Telegram, keys as written on Discord.
func (a *Accounts) listed() []string {
	var names []string
	for _, m := range a.written() {
		if m.Key != "" && a.chat.Accounts().Routed {
			names = append(names, NormalID(m.Key))
		} else if m.Key != "" {
			names = append(names, m.Key)
		}
	}
	for _, b := range a.bindings {
		names = append(names, b.account)
	}
	if a.traits.Has(release.TokenListsDefaultAccount) && a.hasChannelToken() {
		names = append(names, DefaultAccountID)
	}
	return names
}

// Default returns the id of the account that a send naming none uses.
func (a *Accounts) Default() string {
	picked := a.pick()
	needsToken := a.chat.Accounts().Routed && !a.traits.Has(release.PicksAccountWithoutToken)
	if needsToken && (a.hasChannelToken() || a.entryHasToken(DefaultAccountID) || !a.entryHasToken(picked)) {
		return DefaultAccountID
	}
	return picked
}

func (a *Accounts) pick() string {
	if agent, hasDefault := a.config.DefaultAgent(); hasDefault {
		for _, b := range a.bindings {
			if b.agent == agent.ID {
				return b.account
			}
		}
	}
	names := a.listed()
	wanted := spellID(a.config.text(a.section.Get("defaultAccount")))
	switch {
	case wanted != "" && slices.ContainsFunc(names, func(name string) bool { return NormalID(name) == wanted }):
		return wanted
	case len(names) == 0 || slices.Contains(names, DefaultAccountID):
		return DefaultAccountID
	}
	return NormalID(slices.MinFunc(names, localeOrder))
}

func (a *Accounts) hasChannelToken() bool {
	variable := a.config.Variable(strings.ToUpper(string(a.chat)) + "_BOT_TOKEN")
	return a.hasToken(a.section) || strings.TrimSpace(variable.Value) != ""
}

func (a *Accounts) entryHasToken(id string) bool {
	// Tokens are found under any spelling of the key, even where the block is not.
	return slices.ContainsFunc(a.written(), func(m syntax.Member) bool { return m.Key != "" && NormalID(m.Key) == id && a.hasToken(m.Value) })
}

func (a *Accounts) hasToken(holder *syntax.Node) bool {
	return slices.ContainsFunc(a.chat.Accounts().TokenKeys, func(key string) bool {
		return holder.Get(key).Kind() == syntax.Object || strings.TrimSpace(holder.Get(key).AsString()) != ""
	})
}

// localeOrder sorts as JavaScript's localeCompare does for the characters of
// account names: blind to case, with punctuation before digits before letters.
func localeOrder(a, b string) int {
	const punctuation = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
	weigh := func(r rune) rune {
		if i := strings.IndexRune(punctuation, r); i >= 0 {
			return rune(i)
		}
		return r
	}
	return cmp.Or(cmp.Compare(strings.Map(weigh, strings.ToLower(a)), strings.Map(weigh, strings.ToLower(b))), cmp.Compare(b, a))
}
