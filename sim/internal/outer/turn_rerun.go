package outer

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/retrylint/retrylint/internal/openclaw/release"
	"github.com/retrylint/retrylint/sim/internal/wire"
)

// runAgain pauses if the chat is to start the turn again, and reports whether it is.
func (t *turnRun) runAgain(err error) bool {
	if !t.FromChat || errors.Is(err, errTurnEnds) {
		return false
	}
	switch pauses := t.OverloadRerunsMs; {
	case !t.notAllOverloads && t.overloadReruns < len(pauses):
		t.overloadReruns++
		if t.stage.Logs() {
			t.stage.Then(wire.Recovery, fmt.Sprintf("the chat runs the turn again, %d of %d", t.overloadReruns, len(pauses)))
		}
		t.pause(pauses[t.overloadReruns-1], "recovery: a pause that doubles, since every model was overloaded")
	case !t.ranAgain && t.earnsRerun():
		t.ranAgain = true
		t.stage.Then(wire.Recovery, "the chat runs the turn again")
		t.pause(release.RerunMs, "recovery: a fixed pause before the one further run")
	default:
		return false
	}
	return true
}

// pause counts from now, which is after the last answer if the call ran out of time in the SDK's wait.
func (t *turnRun) pause(ms int64, arithmetic string) {
	t.stage.Clock().Reset(t.sinceCall)
	t.stage.Pause(wire.Recovery, t.sinceCall, ms, arithmetic)
}

// earnsRerun reports whether the turn has ended as OpenClaw's isTransientHttp in runAgentTurnWithFallback requires.
func (t *turnRun) earnsRerun() bool {
	switch t.Rerun {
	case release.AfterOpenAIError:
		if len(t.chain) > 1 || t.last.Reply == nil || !t.model.Protocol.LeadsWithStatus || t.last.HTML || t.last.After.InStream() {
			return false
		}
		return t.last.Status == http.StatusInternalServerError || t.last.Status == http.StatusBadGateway
	case release.AfterTimeout:
		// With no fallback to hand it to, a silence is shown to the user at once.
		return t.ending == release.Timeout && (t.hasFallbacks() || !t.last.silent)
	default:
		return false
	}
}
