package wire

import (
	"context"
	"errors"
	"strings"

	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/text/safetext"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
)

// Whole is a whole reply or a whole model turn: the layers around a [Client].
type Whole struct {
	// One of these is set: Converse for model turns, which it begins, and Play for the rest.
	Play     func(ctx context.Context, s Stage) error
	Converse func(s Stage) Conversation
	// Policy describes the loop that the user's settings govern.
	Policy retry.Policy
	// Checks has the [Client.Check] of each of a turn's models, or else the one.
	Checks []Check
}

// Conversation plays model turns, one after another.
type Conversation interface {
	// Rewind forgets them all, for another run.
	Rewind()
	Play(ctx context.Context) error
	// PrimaryDueMs returns how long it is until a turn would send a request to the primary. It needs a point clock.
	PrimaryDueMs() int64
}

// Stage is the [World] as a [Whole] sees it.
type Stage interface {
	World
	// Direct addresses the requests that follow.
	Direct(t *Target)
	// SendWithin makes a request. If the server stays silent, it gives up when w reads ms.
	SendWithin(w clock.Watch, ms int64) *Reply
	// AllowanceResetMs asks ChatGPT how long it is until t's allowance is reset. It is 0 if there is some left.
	AllowanceResetMs(t *Target) int64
	// BeginSend starts a flow of a reply, for the first time or again.
	BeginSend(layer Layer, steps []Step, queued bool)
	// Phase starts w, which times a period, at whichever point of it the run is given.
	Phase(w clock.Watch, periodMs int64)
	// Pause has layer wait until w reads ms.
	Pause(layer Layer, w clock.Watch, ms int64, arithmetic string)

	// TakeRestart uses up a restart, if the script has one due.
	TakeRestart() bool
	// Outage gives the length of the latest outage, which [clock.Outage] times,
	// and whether it is still in force with a restart to follow.
	Outage() (ms int64, restartFollows bool)

	// Logs reports whether words are wanted. The two methods below do nothing otherwise.
	Logs() bool
	// Then adds to what became of the last answer.
	Then(layer Layer, action string)
	Note(n Note)
}

// Target is where a turn's request goes.
type Target struct {
	// Model is provider/model. Profile is zero for a key that is not stored.
	Model, Profile safetext.Name
	// Place is the model's in the chain, where the primary's is 0.
	Place int
}

// Meets reports whether a step's on= and profile= let it answer a request to t.
func (t *Target) Meets(step *fault.Step) bool {
	return t.IsNamed(step.On) && (step.Profile == "" || step.Profile == ProfileName(t.Profile.Real()))
}

// IsNamed reports whether on is t's model or provider, as it really is or as it is shown. An empty one names all.
func (t *Target) IsNamed(on string) bool {
	names := func(model string) bool {
		provider, _, _ := strings.Cut(model, "/")
		return strings.EqualFold(on, provider) || strings.EqualFold(on, model)
	}
	return on == "" || names(t.Model.Real()) || names(t.Model.String())
}

// ProfileName returns what profile= calls a profile: its id without the provider, up to any @.
func ProfileName(id string) string {
	name, _, _ := strings.Cut(id[strings.LastIndexByte(id, ':')+1:], "@")
	return name
}

// NoteKind says what a [Note] is of. The names are part of the JSON output.
type NoteKind string

// The kinds.
const (
	Cooldown NoteKind = "cooldown"
	Skipped  NoteKind = "skipped"
	Window   NoteKind = "window"
	Restart  NoteKind = "restart"
)

// Note is something that happens beside the requests, from now on for LastsMs.
type Note struct {
	Kind           NoteKind
	Model, Profile string
	LastsMs        int64
	Text           string
}

// ErrParked is the error of a reply that waits for the gateway's next start.
var ErrParked = errors.New("parked until a restart")

// Loss is the error of a reply that is given up. The values are part of the JSON output.
type Loss string

// The losses.
const (
	Unproven    Loss = "unproven"
	BudgetSpent Loss = "budget"
	InPreview   Loss = "preview"
	Unqueued    Loss = "unqueued"
	PartSent    Loss = "part-sent"
)

func (l Loss) Error() string { return "lost: " + string(l) }
