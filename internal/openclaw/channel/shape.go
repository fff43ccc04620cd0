package channel

import "fmt"

// The limits of a [Shape].
const (
	MaxChunks    = 50
	MaxStreamsMs = 30 * 60_000
)

// Shape is the kind of reply that a bot gives. The zero value is a short text, written at once, to one person.
type Shape struct {
	// Chunks is how many messages the text fills, the last by half. One, or 0, is about 700 characters.
	Chunks int `json:"chunks"`
	// StreamsMs is how long the model takes to write it.
	StreamsMs int64 `json:"streams_ms"`
	// Media says that a file goes with it.
	Media bool `json:"media"`
	Group bool `json:"group"`
}

// IsShort reports whether the shape is the plainest one.
func (s Shape) IsShort() bool { return s.Chunks <= 1 && s.StreamsMs == 0 && !s.Media && !s.Group }

// Check returns an error for a shape that is past a limit.
func (s Shape) Check() error {
	switch {
	case s.Chunks < 0 || s.Chunks > MaxChunks:
		return fmt.Errorf("a reply has 1 to %d chunks, not %d", MaxChunks, s.Chunks)
	case s.StreamsMs < 0 || s.StreamsMs > MaxStreamsMs:
		return fmt.Errorf("a reply streams for at most %d min", MaxStreamsMs/60_000)
	}
	return nil
}
