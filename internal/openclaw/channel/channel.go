// Package channel is the table of the services that OpenClaw sends requests to.
package channel

import (
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/retry/discord"
	"github.com/retrylint/retrylint/retry/telegram"
)

// ID is a channel's name, as a config and the command line spell it.
type ID string

// The channels.
const (
	Telegram  ID = "telegram"
	Discord   ID = "discord"
	Slack     ID = "slack"
	WhatsApp  ID = "whatsapp"
	Anthropic ID = "anthropic"
	OpenAI    ID = "openai"
)

// Kind is what a channel is for.
type Kind int

// The kinds.
const (
	Unknown Kind = iota
	Chat         // people talk to the bot there
	Model        // a model provider
)

// The single operations.
const (
	Message  = "message"
	Media    = "media"
	Reaction = "reaction"
	Poll     = "poll"
	Sticker  = "sticker"
	Turn     = "turn"
	Request  = "request"
)

// The operations that play a whole reply or turn. They cannot be steps of a flow.
const (
	Reply = "reply"
	Run   = "run"
)

// FlowPrefix begins an operation of several steps, as in flow:media,message.
const FlowPrefix = "flow:"

// IsFlow reports whether an operation is a flow.
func IsFlow(operation string) bool { return strings.HasPrefix(operation, FlowPrefix) }

type row struct {
	id    ID
	title string
	kind  Kind
	// policy is zero for a channel with no retry block.
	policy retry.Policy
	// area is that of the default operation, and shapes that of long, streamed, media and group replies, if it is another.
	area, shapes release.Area
	operations   []string
	// streams says that a config which names no streaming mode gets the release's.
	streams bool
	// routes says that it has several ways to the server, which rest after faults.
	routes   bool
	accounts Accounts
	// evidence says what its recordings lack, if they are thinner than the others'.
	evidence string
	logging  Logging
}

// Logging is what is known of a chat channel's lines in a gateway's log.
type Logging struct {
	// Recorded says that they were seen in real logs, and not only read in OpenClaw's source.
	Recorded bool
	// Hides is what leaves no line, on this channel alone.
	Hides string
}

// Accounts is how a chat channel finds its accounts.
type Accounts struct {
	// TokenKeys are those that can hold an account's token.
	TokenKeys []string
	// Routed says that bindings and tokens have a say in which is the default, and that keys count by their ids.
	Routed bool
}

var (
	sends = []string{Message, Media, Reaction, Poll, Sticker}
	// replies is for a channel whose single sends were not recorded.
	replies = []string{Reply}
	calls   = []string{Turn, Request}

	table = []row{
		{
			id: Telegram, title: "Telegram", kind: Chat, policy: telegram.DefaultPolicy(), area: release.Telegram, shapes: release.ReplyShapes,
			operations: sends, streams: true, routes: true, accounts: Accounts{TokenKeys: []string{"botToken", "tokenFile"}, Routed: true},
			logging: Logging{Recorded: true, Hides: "a poll of Telegram that times out or meets a 5xx"},
		},
		{
			id: Discord, title: "Discord", kind: Chat, policy: discord.DefaultPolicy(), area: release.Discord, shapes: release.DiscordShapes,
			operations: sends, accounts: Accounts{TokenKeys: []string{"token"}}, logging: Logging{Hides: "any retry or success on Discord"},
		},
		{
			id: Slack, title: "Slack", kind: Chat, area: release.Slack, operations: replies, accounts: Accounts{TokenKeys: []string{"botToken"}},
			evidence: "Slack's evidence is thinner: its reply function was recorded, but not its previews, and no whole gateway.",
		},
		{
			id: WhatsApp, title: "WhatsApp", kind: Chat, area: release.WhatsApp, operations: replies,
			evidence: "WhatsApp's evidence is thinner: its sends were recorded on a stand-in for the socket, and no whole gateway.",
		},
		{id: Anthropic, title: "Anthropic", kind: Model, area: release.ModelCalls, operations: calls},
		{id: OpenAI, title: "OpenAI", kind: Model, area: release.ModelCalls, operations: calls},
	}
)

func (id ID) row() *row {
	for i := range table {
		if table[i].id == id {
			return &table[i]
		}
	}
	return &row{title: string(id), operations: calls}
}

// All lists every channel.
func All() []ID {
	ids := make([]ID, len(table))
	for i, r := range table {
		ids[i] = r.id
	}
	return ids
}

// Names lists the name of every channel.
func Names() []string {
	names := make([]string, len(table))
	for i, r := range table {
		names[i] = string(r.id)
	}
	return names
}

// Chats lists the chat channels.
func Chats() []ID { return slices.DeleteFunc(All(), func(id ID) bool { return !id.IsChat() }) }

// WithBlock lists the channels that have a retry block.
func WithBlock() []ID { return slices.DeleteFunc(All(), func(id ID) bool { return !id.HasBlock() }) }

// Kind is [Unknown] for a name that is not in the table.
func (id ID) Kind() Kind { return id.row().kind }

// Title is the channel's name in a sentence.
func (id ID) Title() string { return id.row().title }

// IsChat reports whether the channel is a chat service, and no model provider.
func (id ID) IsChat() bool { return id.Kind() == Chat }

// HasBlock reports whether the channel has, or once had, a retry block.
func (id ID) HasBlock() bool { return id.row().policy != retry.Policy{} }

// DefaultPolicy returns the built-in settings of the retry block, or zero for a channel that has none.
func (id ID) DefaultPolicy() retry.Policy { return id.row().policy }

// Operations lists the single operations, the default first. A name that is not in the table is taken for a model provider's.
func (id ID) Operations() []string { return slices.Clone(id.row().operations) }

// DefaultOperation is the first of the channel's operations.
func (id ID) DefaultOperation() string { return id.row().operations[0] }

// WholeOperation is the operation that tells what becomes of a default one that fails: [Reply] or [Run].
func (id ID) WholeOperation() string {
	if id.IsChat() {
		return Reply
	}
	return Run
}

// StreamsByDefault reports whether a config that names no streaming mode gets the release's.
func (id ID) StreamsByDefault() bool { return id.row().streams }

// HasRoutes reports whether the channel has several ways to its server, which rest after faults.
func (id ID) HasRoutes() bool { return id.row().routes }

// Evidence returns a sentence on what the channel's recordings lack, or "" if they are as full as any.
func (id ID) Evidence() string { return id.row().evidence }

// Logging returns what is known of the channel's lines in a log.
func (id ID) Logging() Logging { return id.row().logging }

// Accounts returns how the channel finds its accounts.
func (id ID) Accounts() Accounts { return id.row().accounts }

// Area is the part of OpenClaw whose recordings speak for an operation, or for a flow.
func (id ID) Area(operation string) release.Area {
	switch {
	case operation == Run:
		return release.ModelTurns
	case operation == Reply && id.HasBlock():
		return release.Replies | id.row().area
	}
	return id.row().area
}

// ShapesArea is the further area, if any, that speaks for a reply which is more than a short text.
func (id ID) ShapesArea() release.Area { return id.row().shapes }

// KnowsReplies reports whether what becomes of a reply on the channel is known on a release.
// A channel with no retry block was recorded only under the queue that has a timer.
func (id ID) KnowsReplies(t release.Target) bool {
	queue := t.Queue()
	return queue != nil && (id.HasBlock() || !id.IsChat() || queue.TimerMs > 0)
}
