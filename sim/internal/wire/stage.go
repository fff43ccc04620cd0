package wire

import (
	"context"
	"errors"
	"strings"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/retry"
	"github.com/retrylint/retrylint/sim/internal/clock"
)

// Story is a whole reply or a whole model turn: the layers around a [Client].
type Story struct {
	Play func(ctx context.Context, s Stage) error
	// Policy describes the loop that the user's settings govern.
	Policy retry.Policy
	// Checks has the [Client.Check] of each API that a turn's targets speak.
	Checks map[release.API]Check
}

// Stage is the [World] as a story sees it.
type Stage interface {
	World
	// Direct addresses the requests that follow.
	Direct(t *Target)
	// SendWithin makes a request. If the server stays silent, it gives up when w reads ms, and sets cut.
	SendWithin(w clock.Watch, ms int64) (reply *Reply, cut bool)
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
	// Model is provider/model. Profile is empty for a key that is not stored.
	Model, Profile string
	API            release.API
	IsFallback     bool
}

// Matches reports whether name is the target's provider or model.
func (t *Target) Matches(name string) bool {
	provider, _, _ := strings.Cut(t.Model, "/")
	return strings.EqualFold(name, provider) || strings.EqualFold(name, t.Model)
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
