package wholeschema

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/js"
	"github.com/retrylint/retrylint/internal/openclaw/keys"
	"github.com/retrylint/retrylint/internal/text/suggest"
)

// hasForeignPlugin reports whether the config loads or names a plugin that the release does not ship.
// Such a plugin can add a channel, or replace the schema of a built-in one.
func (k *checker) hasForeignPlugin() bool {
	for id := range k.config.Plugins() {
		if !k.table.HasChannel(id) && !k.table.BundlesPlugin(id) {
			return true
		}
	}
	return len(k.config.Root.Get("plugins", "load", "paths").Items()) > 0
}

// assumesStockPlugin reports whether f is called certain although a plugin could replace its channel's
// schema. Nobody does that to Telegram or Discord, and many who use them have some other plugin.
func (f Finding) assumesStockPlugin() bool {
	return len(f.Path) > 1 && f.Path[0] == "channels" && (f.Path[1] == "telegram" || f.Path[1] == "discord")
}

// channels weighs the findings under channels, and adds those about their ids.
func (k *checker) channels() {
	written := k.config.Root.Get("channels")
	members := written.Members()
	if len(members) == 0 {
		return
	}
	foreign := k.hasForeignPlugin()
	for i := range k.findings {
		f := &k.findings[i]
		inChannel := len(f.Path) > 1 && f.Path[0] == "channels" && keys.IsChannelID(f.Path[1])
		number, _ := f.Value.AsNumber()
		switch {
		case !inChannel || !f.Refused():
		case f.Kind == OutOfRange && !js.IsFinite(number):
			f.Doubt = NotFinite
		case foreign && !f.assumesStockPlugin():
			f.Doubt = ForeignPlugin
		}
	}

	section, _ := k.table.Root.Named("channels")
	if _, open := section.Others(); !open {
		return
	}
	builtIn, plugins := k.table.Channels(), k.config.Plugins()
	for i, m := range members {
		if !keys.IsChannelID(m.Key) || slices.Contains(builtIn, m.Key) || plugins.Has(m.Key) {
			continue
		}
		k.path = []string{"channels", m.Key}
		f := k.report(UnknownChannel, &members[i], m.Value, section)
		f.Span, f.Parent = m.KeySpan, written
		switch meant, misspelt := Misspells(m.Key, builtIn); {
		case foreign || !misspelt || m.Key != strings.TrimSpace(m.Key): // OpenClaw trims an id
			f.Doubt = ForeignPlugin
		case strings.EqualFold(m.Key, meant) && !k.table.Has(keys.KnownChannels):
			f.Doubt = Tolerated
		}
	}
}

// Misspells returns the built-in id that id is plainly a slip for. It is stricter than
// a suggestion, since a short name one letter from a built-in one may be a plugin's.
func Misspells(id string, builtIn []string) (meant string, ok bool) {
	const distinctive = 5
	meant, ok = suggest.Closest(id, builtIn)
	return meant, ok && (len(meant) >= distinctive || suggest.Fold(id) == meant)
}
