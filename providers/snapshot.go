package providers

import "time"

// Snapshot is a provider whose keys are as they were at one past moment. It refuses every write.
// The time that a key has left is counted from that moment, but a [Record] has its true expiry.
type Snapshot interface {
	// Origin does no I/O.
	Origin() Origin
}

// Origin is what is known of how a snapshot came to be.
type Origin struct {
	TakenAt time.Time
	// Damage says where and why reading stopped, or is "" if the keys are known to be all of them.
	Damage string
	// Suspect is true if the damage may also lie in the keys that were read.
	Suspect bool
}
