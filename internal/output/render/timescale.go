package render

import (
	"fmt"
	"math"
	"slices"

	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// Scale maps time to a place from 0 to its width. It is linear between marks.
type Scale struct {
	// Marks are the moments at which something happens, in order.
	Marks  []int64
	places []float64
}

// NewScale fits requests and events to an axis. Unless linear is set, each stretch
// between two marks gets a minimum, and a share by the square root of its
// length: a 1 s retry stays visible beside a wait of 10 min.
func NewScale(width float64, linear bool, requests []sim.Request, events []sim.Event) Scale {
	marks := marksOf(requests, events)
	weights, total := make([]float64, len(marks)), 0.0
	for i := 1; i < len(marks); i++ {
		weights[i] = float64(marks[i] - marks[i-1])
		if !linear {
			weights[i] = math.Sqrt(weights[i])
		}
		total += weights[i]
	}
	stretches, least := float64(len(marks)-1), 0.0
	if !linear && stretches > 0 {
		least = min(width/25, width/stretches/2)
	}
	s := Scale{Marks: marks, places: make([]float64, len(marks))}
	for i := 1; i < len(marks); i++ {
		s.places[i] = s.places[i-1] + least + (width-float64(least*stretches))*weights[i]/total
	}
	return s
}

func marksOf(requests []sim.Request, events []sim.Event) []int64 {
	if len(requests) == 0 {
		return []int64{0}
	}
	var marks []int64
	var reach int64 // of jitter and hints, which may point past the last request
	for _, r := range requests {
		answered := r.AtMs + r.StallMs
		marks = append(marks, r.AtMs, answered, answered+r.WaitMs)
		reach = max(reach, answered+r.WaitMaxMs, answered+r.HintMs)
	}
	first, last := slices.Min(marks), slices.Max(marks)
	for _, e := range events {
		if e.Kind == sim.EventTurn {
			marks = append(marks, e.StartMs)
		}
		// An end that is far off runs out of the picture, and does not squeeze it.
		if e.Kind != sim.EventCooldown && e.EndMs > first && e.EndMs-first <= 2*(last-first) {
			marks = append(marks, max(first, e.StartMs), e.EndMs)
		}
	}
	if reach > slices.Max(marks) {
		marks = append(marks, reach)
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

// End is the last moment on the axis.
func (s Scale) End() int64 { return s.Marks[len(s.Marks)-1] }

// Place returns where a moment lies. One outside the scale lies at its edge.
func (s Scale) Place(ms int64) float64 {
	i, exact := slices.BinarySearch(s.Marks, ms)
	if exact || i == 0 {
		return s.places[i]
	}
	if i == len(s.Marks) {
		return s.places[i-1]
	}
	share := float64(ms-s.Marks[i-1]) / float64(s.Marks[i]-s.Marks[i-1])
	return s.places[i-1] + float64(share*(s.places[i]-s.places[i-1]))
}

// Tick is a label on the axis, which starts at Place.
type Tick struct {
	Place float64
	Label string
}

// Ticks labels as many marks as fit, given the width of a character.
func (s Scale) Ticks(charWidth float64) []Tick {
	var ticks []Tick
	free := 0.0
	for i, ms := range s.Marks {
		label := s.label(ms)
		if s.places[i] >= free && (len(ticks) == 0 || ticks[len(ticks)-1].Label != label) {
			ticks = append(ticks, Tick{s.places[i], label})
			free = s.places[i] + float64(float64(len(label)+2)*charWidth)
		}
	}
	return ticks
}

// label writes a moment in the one style that suits the whole axis: seconds, m:ss or h:mm:ss.
func (s Scale) label(ms int64) string {
	const tenMinutes, hour = 600_000, 3_600_000
	switch end := s.End(); {
	case end >= hour:
		return fmt.Sprintf("%d:%02d:%02d", ms/hour, ms/60_000%60, ms/1000%60)
	case end >= tenMinutes:
		return fmt.Sprintf("%d:%02d", ms/60_000, ms/1000%60)
	case end < 1000:
		return human.Number(float64(ms)/1000) + "s"
	}
	return human.Number(math.Round(float64(ms)/100)/10) + "s"
}
