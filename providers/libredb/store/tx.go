package store

import (
	"math"

	"keyplan/providers"
)

// Tx collects the ops of one commit. Its snapshot is the database under the lock,
// and does not show those ops.
type Tx struct {
	*Snapshot
	// record starts with room for the frame, and before that the header of a new file.
	record  pending
	payload int
	// op is a buffer for encoding.
	op []byte
}

func newTx(snapshot *Snapshot) *Tx {
	tx := &Tx{Snapshot: snapshot}
	var start []byte
	if snapshot.End() == 0 {
		start = []byte(snapshot.Format.header())
	}
	start = append(start, make([]byte, snapshot.Format.frameSize())...)
	tx.record, tx.payload = pending{parts: [][]byte{start}, size: int64(len(start))}, len(start)
	return tx
}

// Add records an op. As in LibreDB, a deletion is recorded even if the key does not exist.
func (tx *Tx) Add(op Entry) error {
	if tx.payloadSize()+op.Size() > math.MaxUint32 {
		return providers.Errorf(providers.CodeTooLarge, "One LibreDB commit holds at most 4 GiB, so nothing was written. Split the work into smaller parts.")
	}
	tx.op = appendOp(tx.op[:0], op)
	return tx.record.add(tx.op)
}

func (tx *Tx) payloadSize() int64 { return tx.record.size - int64(tx.payload) }

// sealed returns the bytes to append.
func (tx *Tx) sealed() *pending {
	frame := tx.record.parts[0][tx.payload-tx.Format.frameSize():]
	tx.Format.putFrame(frame, tx.payloadSize(), tx.record.checksum(tx.payload))
	return &tx.record
}
