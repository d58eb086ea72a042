package sidebar

import (
	"context"
	"runtime/debug"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
)

// ReadFirst makes the reading that the connection starts with.
func (v *View) ReadFirst() { v.read("Reading", v.env.Conn.ReadFirst) }

// ReadAgain reads as far as the last reading reached.
func (v *View) ReadAgain() {
	v.unfinished = false
	v.read("Reading", v.env.Conn.Refresh)
}

// ScanAll reads every key.
func (v *View) ScanAll() {
	v.unfinished = true // until a whole reading comes
	v.read("Scanning keys", func(ctx context.Context, progress providers.Progress) (*inventory.Inventory, error) {
		return v.env.Conn.ScanAll(ctx, providers.ScanOptions{Progress: progress})
	})
}

// Unreachable reports whether the last reading found no server.
func (v *View) Unreachable() bool { return v.unreachable }

// Retry reads again if the last reading found no server.
func (v *View) Retry() {
	if v.unreachable && !v.reading.Busy() {
		v.ReadAgain()
	}
}

func (v *View) read(label string, read func(context.Context, providers.Progress) (*inventory.Inventory, error)) {
	work := func(job *jobs.Job) (*inventory.Inventory, error) { return read(job, job.Report) }
	jobs.Start(v.env.Jobs, &v.reading, label, work, func(inv *inventory.Inventory, err error) {
		if inv != nil && inv.KeysSeen > manyKeys {
			v.env.Jobs.Go(keepHeapTight)
		}
		v.unreachable = providers.CodeOf(err) == providers.CodeConnection
		if providers.CodeOf(err) == providers.CodeStopped {
			v.env.Say("Stopped. The explorer shows what was read.")
		} else if err != nil {
			v.problem.Set(workbench.Message(err) + " F5 tries again.")
		}
		if err == nil {
			v.count()
		}
		v.catchUp()
		v.refreshHeader()
	})
	v.refreshHeader()
}

// count asks how many keys a partial reading is a part of, and reads the rest if that burdens nobody.
func (v *View) count() {
	conn := v.env.Conn
	if inv := conn.Inventory(); inv == nil || inv.Complete {
		v.unfinished = false
		return
	}
	count := func(job *jobs.Job) (int64, error) { return conn.CountKeys(job), nil }
	jobs.Start(v.env.Jobs, &v.counting, "", count, func(total int64, _ error) {
		v.total = total
		if !v.unfinished && !v.reading.Busy() && conn.ScansUnasked(total) {
			v.ScanAll()
		}
		v.refreshHeader()
	})
}

// manyKeys is where a reading becomes most of the heap.
const manyKeys = 200_000

// keepHeapTight gives back what a scan has left over, and keeps garbage from growing
// as large as the reading. That holds few pointers, so collecting often is cheap.
func keepHeapTight() {
	debug.SetGCPercent(25)
	debug.FreeOSMemory()
}

// InventoryChanged shows the connection's latest reading.
func (v *View) InventoryChanged() {
	v.types = map[string]inventory.ValueType{}
	v.problem.Set("")
	v.stale = v.filtering() && v.env.Conn.Can.Keys && (v.building.Busy() || v.reading.Busy())
	if !v.stale {
		v.rebuild(false)
	}
	if !v.reading.Busy() {
		v.count()
	}
	v.refreshHeader()
}

func (v *View) catchUp() {
	if v.stale {
		v.stale = false
		v.rebuild(false)
	}
}
