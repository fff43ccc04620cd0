package sim

import (
	"context"
	"fmt"
	"maps"
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/retrylint/retrylint/sim/internal/clock"
)

// Sample is how a scenario went over many seeds.
type Sample struct {
	Runs         int          `json:"runs"`
	Delivered    int          `json:"delivered"`
	Parked       int          `json:"parked,omitempty"`
	FellBack     int          `json:"fell_back,omitempty"`
	MayDuplicate int          `json:"may_duplicate"`
	EarlyRetry   int          `json:"early_retry"`
	ElapsedMs    Distribution `json:"elapsed_ms"`
	Requests     Distribution `json:"requests"`
}

// Distribution describes one measure. Min and Max are exact, and so is the rest
// up to 65,535; above that it is within 0.004%.
type Distribution struct {
	Min       int64 `json:"min"`
	P50       int64 `json:"p50"`
	P90       int64 `json:"p90"`
	P99       int64 `json:"p99"`
	Max       int64 `json:"max"`
	Histogram []Bin `json:"histogram"`
}

// Bin counts the runs from From to To, both included.
type Bin struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	Runs int   `json:"runs"`
}

// Sample plays the seeds from firstSeed on, on all cores. The result does not
// depend on the number of cores, nor the memory on the number of runs.
// For a reply, each seed also draws the phase of the queue's looks.
func (s *Simulator) Sample(ctx context.Context, firstSeed uint64, runs int) (*Sample, error) {
	if runs < 1 {
		return nil, fmt.Errorf("a sample needs at least one run, not %d", runs)
	}
	t, workers := tally{Sample: Sample{Runs: runs}}, min(runs, runtime.GOMAXPROCS(0))
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			const batch = 256 // so that the workers seldom meet at the tally
			var results []Result
			w := s.newWorld(clock.NewPoint(s.watches), true)
			for i := worker; i < runs && ctx.Err() == nil; i += workers {
				if err := w.run(Seed(firstSeed + uint64(i))); err != nil {
					return err
				}
				if results = append(results, w.result); len(results) == batch || i+workers >= runs {
					t.add(results)
					results = results[:0]
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	t.ElapsedMs, t.Requests = t.elapsed.distribution(runs), t.requests.distribution(runs)
	return new(t.Sample), nil
}

type tally struct {
	mu sync.Mutex
	Sample
	elapsed, requests counts
}

func (t *tally) add(results []Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	count := func(total *int, applies bool) {
		if applies {
			*total++
		}
	}
	for _, r := range results {
		count(&t.Delivered, r.Outcome == Delivered)
		count(&t.Parked, r.Outcome == Parked)
		count(&t.FellBack, r.FellBack)
		count(&t.MayDuplicate, r.MayDuplicate)
		count(&t.EarlyRetry, r.EarlyRetry)
		t.elapsed.add(r.ElapsedMs)
		t.requests.add(int64(r.RequestCount))
	}
}

// counts keeps 16 significant bits of each value, which bounds its size.
type counts struct {
	runs        map[int64]int
	least, most int64
}

func (c *counts) add(value int64) {
	if c.runs == nil {
		c.runs, c.least = map[int64]int{}, value
	}
	c.least, c.most = min(c.least, value), max(c.most, value)
	dropped := max(0, bits.Len64(uint64(value))-16)
	c.runs[value>>dropped<<dropped]++
}

func (c *counts) distribution(total int) Distribution {
	const bins = 10
	d := Distribution{Min: c.least, Max: c.most}
	width := (c.most-c.least)/bins + 1
	for from := c.least; from <= c.most; from += width {
		d.Histogram = append(d.Histogram, Bin{From: from, To: min(from+width-1, c.most)})
	}
	below := 0
	for _, rounded := range slices.Sorted(maps.Keys(c.runs)) {
		value, runs := max(rounded, c.least), c.runs[rounded]
		d.Histogram[(value-c.least)/width].Runs += runs
		for i, percentile := range []*int64{&d.P50, &d.P90, &d.P99} {
			if below*100 < total*[]int{50, 90, 99}[i] {
				*percentile = value
			}
		}
		below += runs
	}
	return d
}
