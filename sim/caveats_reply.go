package sim

import (
	"github.com/retrylint/retrylint/internal/fault"
	"github.com/retrylint/retrylint/internal/openclaw/release"
)

// replyCaveats names what lies outside a whole reply, where it bears on this one.
func (s *Simulator) replyCaveats(t *Timeline) []string {
	var notes []string
	queue, isTelegram := s.target.Queue(), s.scenario.Channel == Telegram
	if isTelegram && queue.Previews(s.scenario.Streaming) && queue.Preview.Attempts > 1 && len(t.Requests) > 1 {
		notes = append(notes, "Not simulated: a text that streams for seconds spreads the preview's tries out.")
	}
	hitsNetwork := s.scripted(func(step fault.Step) bool { return step.Status == 0 && step.Kind != fault.Restart })
	if !isTelegram && hitsNetwork && (t.Outcome != Delivered || t.Sends > 1) && t.Policy.Attempts > 1 && s.target.Has(release.GatewayDownAttempts) {
		notes = append(notes, "Not simulated: while Discord's gateway socket is down, network faults get two more attempts in each send.")
	}
	return notes
}
