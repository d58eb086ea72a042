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
	record  []byte
	payload int
	values  *Values
	undo    *Undo
	// undoRoom is how much more the undo may take.
	undoRoom int64
}

func newTx(snapshot *Snapshot, undoBytes int64) *Tx {
	tx := &Tx{Snapshot: snapshot, values: snapshot.Values(), undo: &Undo{}, undoRoom: undoBytes}
	if snapshot.End() == 0 {
		tx.record = []byte(snapshot.Format.header())
	}
	tx.record = append(tx.record, make([]byte, snapshot.Format.frameSize())...)
	tx.payload = len(tx.record)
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
	size := int64(len(tx.record)) + op.Size()
	if size-int64(tx.payload) > math.MaxUint32 {
		return providers.Errorf(providers.CodeTooLarge, "One LibreDB commit holds at most 4 GiB, so nothing was written. Split the work into smaller parts.")
	}
	if size > int64(cap(tx.record)) {
		room := max(size, int64(len(tx.record))*2)
		if err := afford(room); err != nil {
			return err
		}
		tx.record = append(allocate[byte](int(room))[:0], tx.record...)
	}
	tx.record = appendOp(tx.record, op)
	if tx.undoRoom -= UndoCost(old); tx.undoRoom < 0 {
		tx.undo = nil
		return nil
	}
	before, err := tx.values.Entry(old)
	tx.undo.add(before, op)
	return err
}

func (tx *Tx) empty() bool { return len(tx.record) == tx.payload }

// sealed returns the bytes to append.
func (tx *Tx) sealed() []byte {
	tx.Format.seal(tx.record[tx.payload-tx.Format.frameSize():])
	return tx.record
}
