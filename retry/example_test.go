package retry_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/retrylint/retrylint/retry"
)

func ExampleRetrier_Do() {
	policy := retry.Policy{Attempts: 3, MinDelayMs: 2, MaxDelayMs: 100}
	r := retry.Retrier{
		Attempts: policy.Attempts,
		Delay:    policy.Delay,
		OnEvent:  func(e retry.Event) { fmt.Println(e.Attempt, e.Decision, e.Wait) },
	}
	err := r.Do(context.Background(), func(context.Context) error { return errors.New("busy") })
	fmt.Println(err, errors.Is(err, retry.ErrExhausted))
	// Output:
	// 1 retrying 2ms
	// 2 retrying 4ms
	// 3 exhausted 0s
	// retry: attempt 3: busy (attempts used up) true
}

func ExampleFlow() {
	r := retry.Retrier{Attempts: 2}
	step := func(name string, result error) retry.Operation {
		return func(ctx context.Context) error {
			return r.Do(ctx, func(context.Context) error {
				fmt.Println("sending", name)
				return result
			})
		}
	}
	err := retry.Flow(context.Background(), step("photo", nil), step("text", errors.New("busy")), step("poll", nil))
	if stopped, ok := errors.AsType[*retry.FlowError](err); ok {
		fmt.Println("steps done:", stopped.Done)
	}
	// Output:
	// sending photo
	// sending text
	// sending text
	// steps done: 1
}
