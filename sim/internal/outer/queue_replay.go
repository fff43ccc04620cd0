package outer

import "slices"

// Proof is what the queue makes of a failed attempt. Each channel has its own way of reading errors.
type Proof int

// The proofs, after OpenClaw's isProvenDeliveryNotSentError.
const (
	// NoProof leaves open whether the attempt has arrived.
	NoProof Proof = iota
	// Unsent proves that it never left.
	Unsent
	// Replayable has a send that ends in it replayed, whatever its earlier attempts. From one of those, it proves nothing.
	Replayable
	// Overlooked goes unnoticed as the last, after attempts that never left. Such a replay can post the reply twice.
	Overlooked
	// Permanent says that no replay can succeed.
	Permanent
)

// isReplayable reports whether the queue would repeat the current send, which has failed in these attempts.
func (d *Delivery) isReplayable(attempts []error) bool {
	earlier, last := attempts[:len(attempts)-1], d.Judge(attempts[len(attempts)-1], d.Sends)
	mayHaveLeft := slices.ContainsFunc(earlier, func(err error) bool { return d.Judge(err, d.Sends) != Unsent })
	return last == Replayable || !mayHaveLeft && (last == Unsent || last == Overlooked && len(earlier) > 0)
}
