package retry

import (
	"context"
	"fmt"
)

// Flow runs steps in order and ends at the first that fails, with a
// [*FlowError]. Each step does its own retrying, so only the current step ever
// repeats, and each has a fresh budget.
func Flow(ctx context.Context, steps ...Operation) error {
	for i, step := range steps {
		err := ctx.Err()
		if err == nil {
			err = step(ctx)
		}
		if err != nil {
			return &FlowError{Done: i, Err: err}
		}
	}
	return nil
}

// FlowError says how far a [Flow] got. To resume, run steps[Done:].
type FlowError struct {
	Done int // how many steps finished
	Err  error
}

func (e *FlowError) Error() string { return fmt.Sprintf("step %d: %v", e.Done+1, e.Err) }

func (e *FlowError) Unwrap() error { return e.Err }
