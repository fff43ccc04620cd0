package clock

// Zone follows every draw at once. It holds, for each pair of stopwatches, a
// bound on their difference: the zones of timed automata. When the answer to
// [Zone.Before] depends on the draws, it picks one answer and narrows itself to
// match. Repeating the run until [Zone.NextPath] is false visits every answer,
// so no draw can lead outside the readings seen.
type Zone struct {
	most    [watches][watches]int64 // most[a][b] >= a - b
	choices []bool
	made    int
}

// NextPath winds the zone back for another run, and reports whether one is needed.
func (z *Zone) NextPath() bool {
	z.most, z.made = [watches][watches]int64{}, 0
	for last := len(z.choices) - 1; last >= 0; last-- {
		if z.choices[last] {
			z.choices = append(z.choices[:last], false)
			return true
		}
	}
	return false
}

// Reset implements [Clock].
func (z *Zone) Reset(w Watch) {
	for other := range watches {
		z.most[w][other], z.most[other][w] = z.most[origin][other], z.most[other][origin]
	}
	z.most[w][w], z.most[w][origin], z.most[origin][w] = 0, 0, 0
}

// Pass implements [Clock].
func (z *Zone) Pass(s Span) {
	for w := Total; w < watches; w++ {
		z.most[w][origin] += s.Longest
		z.most[origin][w] -= s.Shortest
	}
}

// PassUntil implements [Clock]. Waiting changes no difference between
// stopwatches, so both outcomes fit one zone and no choice is needed.
func (z *Zone) PassUntil(w Watch, ms int64) {
	if least, _ := z.Read(w); least >= ms {
		return
	}
	for other := Total; other < watches; other++ {
		z.most[other][origin] = max(z.most[other][origin], z.most[other][w]+ms)
		z.most[origin][other] = min(z.most[origin][other], z.most[w][other]-ms)
	}
}

// Before implements [Clock].
func (z *Zone) Before(w Watch, ms int64) bool {
	if least, most := z.Read(w); most < ms || least >= ms {
		return most < ms
	}
	if z.made == len(z.choices) {
		z.choices = append(z.choices, true)
	}
	before := z.choices[z.made]
	z.made++
	if before {
		z.narrow(w, origin, ms-1)
	} else {
		z.narrow(origin, w, -ms)
	}
	return before
}

// narrow adds the fact a - b <= bound, and all that follows from it.
func (z *Zone) narrow(a, b Watch, bound int64) {
	for from := range watches {
		for to := range watches {
			z.most[from][to] = min(z.most[from][to], z.most[from][a]+bound+z.most[b][to])
		}
	}
}

// Read implements [Clock].
func (z *Zone) Read(w Watch) (least, most int64) { return -z.most[origin][w], z.most[w][origin] }
