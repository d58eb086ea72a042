package providers

import (
	"context"
	"time"
)

// Streams is a provider with streams that consumer groups read, and with channels of messages.
type Streams interface {
	// PendingEntries lists what a group has been given and has not acknowledged, oldest first. The
	// columns are id, consumer, idle ms, deliveries and fields, which is null for a deleted entry.
	PendingEntries(ctx context.Context, key, group string) (*Result, error)
	// StreamStatement does no I/O.
	StreamStatement(action StreamAction) Statement
}

// StreamOp is what a [StreamAction] does.
type StreamOp int

// The operations. Each says which fields it reads beside Key.
const (
	// Acknowledge ends the wait of Group for IDs.
	Acknowledge StreamOp = iota
	// Claim gives IDs of Group to Consumer, but for those that have been idle for less than Idle.
	Claim
	// TrimToLength keeps the newest Length entries, and TrimBefore those from Time on.
	TrimToLength
	TrimBefore
	// Publish sends Message to the channel that Key names.
	Publish
)

// StreamAction is one write to a stream or a channel.
type StreamAction struct {
	Op                            StreamOp
	Key, Group, Consumer, Message string
	IDs                           []string
	Idle                          time.Duration
	Length                        int64
	Time                          time.Time
}
