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
	op     []byte
	values *Values
	undo   *Undo
	// undoRoom is how much more the undo may take.
	undoRoom int64
}

func newTx(snapshot *Snapshot, undoBytes int64) *Tx {
	tx := &Tx{Snapshot: snapshot, values: snapshot.Values(), undo: &Undo{}, undoRoom: undoBytes}
	var start []byte
	if snapshot.End() == 0 {
		start = []byte(snapshot.Format.header())
	}
	start = append(start, make([]byte, snapshot.Format.frameSize())...)
	tx.record, tx.payload = pending{parts: [][]byte{start}, size: int64(len(start))}, len(start)
	return tx
}

// Put gives a value to the key of old, which is its state in the snapshot.
func (tx *Tx) Put(old Slot, value string) error {
	return tx.change(old, Entry{Key: old.Key, Value: value, Exists: true})
}

// Delete removes the key of old, which is its state in the snapshot. As in
// LibreDB, it is recorded even if the key does not exist.
func (tx *Tx) Delete(old Slot) error { return tx.change(old, Entry{Key: old.Key}) }

func (tx *Tx) change(old Slot, op Entry) error {
	if tx.payloadSize()+op.Size() > math.MaxUint32 {
		return providers.Errorf(providers.CodeTooLarge, "One LibreDB commit holds at most 4 GiB, so nothing was written. Split the work into smaller parts.")
	}
	tx.op = appendOp(tx.op[:0], op)
	if err := tx.record.add(tx.op); err != nil {
		return err
	}
	tx.undoRoom -= UndoCost(old)
	if tx.undoRoom < 0 {
		tx.undo = nil
		return nil
	}
	before, err := tx.values.Entry(old)
	tx.undo.add(before, op)
	return err
}

func (tx *Tx) payloadSize() int64 { return tx.record.size - int64(tx.payload) }

// sealed returns the bytes to append.
func (tx *Tx) sealed() *pending {
	frame := tx.record.parts[0][tx.payload-tx.Format.frameSize():]
	tx.Format.putFrame(frame, tx.payloadSize(), tx.record.checksum(tx.payload))
	return &tx.record
}
