package render

import (
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/sim"
)

// shapeWords describes a reply that is not short, to follow "has".
func shapeWords(s sim.Shape) string {
	return joinPhrases(human.Count(max(1, s.Chunks), "chunk"), phrase{s.StreamsMs > 0, "written in " + human.Spoken(s.StreamsMs)},
		phrase{s.Media, "with a file"}, phrase{s.Group, "to a group"})
}

// losses words the ways in which a reply can fail, given the word for losing all of it.
func losses(b sim.Bounds, lost string) string {
	switch {
	case b.CanLosePart && b.CanLoseAll && !b.CanPark:
		return "cut short or " + lost
	case b.CanLosePart:
		return "cut short"
	}
	return lost
}
