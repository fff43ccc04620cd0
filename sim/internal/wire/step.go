package wire

// Step is an operation with the part of a message that it carries: one of a flow, or a request of a preview.
type Step struct {
	Operation Operation
	// Number is its place in a flow of so many Steps, from 1.
	Number, Steps int
	// From and To are the words that it holds, counted from the start of the text.
	From, To int
	// Preview says that it posts, edits or deletes a streamed preview.
	Preview bool
}

// HasText reports whether the step holds any words.
func (s Step) HasText() bool { return s.To > s.From }

// Repeats reports whether the two steps post any of the same words, or the same file.
func (s Step) Repeats(other Step) bool {
	return max(s.From, other.From) < min(s.To, other.To) || s.Operation == Media && other.Operation == Media && s.Number == other.Number
}

// Numbered makes a flow of steps.
func Numbered(steps ...Step) []Step {
	for i := range steps {
		steps[i].Number, steps[i].Steps = i+1, len(steps)
	}
	return steps
}
