package libredb

import (
	"context"
	"fmt"
	"slices"
	"time"

	"keyplan/providers"
	"keyplan/providers/libredb/store"
)

const (
	// pollInterval paces following. A poll is a few stats, and unlike a watch it
	// works on network drives and outlives the file.
	pollInterval = 200 * time.Millisecond
	// maxUpdateKeys is how many changed keys an update lists.
	maxUpdateKeys = 1000
)

func (p *provider) Status() providers.Status {
	snapshot := p.file.Last()
	status := providers.Status{Address: p.file.Path(), Version: "LibreDB " + snapshot.Format.String()}
	if snapshot.Tail > 0 {
		status.Notices = append(status.Notices, tornTail(snapshot)+" It is ignored, and the file is unchanged.")
	}
	if holder := p.holder.Load(); holder.Lock != "" {
		status.Locked = true
		status.Notices = append(status.Notices, fmt.Sprintf("Locked by %s. Reading works; writes fail until the lock is released.", holder))
	}
	return status
}

func tornTail(snapshot *store.Snapshot) string {
	cause := "a commit that was never finished"
	if snapshot.Format == store.Legacy {
		cause += ", or in this legacy file, a damaged length that hides later commits"
	}
	return fmt.Sprintf("The file ends in a torn tail of %s at offset %d: %s.", count(snapshot.Tail, "byte"), snapshot.End(), cause)
}

// lookAtLock returns who holds the lock, and remembers it for Status.
func (p *provider) lookAtLock() store.Holder {
	holder := p.file.Holder()
	p.holder.Store(&holder)
	return holder
}

// Follow reports the changes since the file was opened, so none falls between a
// reading and the start of following.
func (p *provider) Follow(ctx context.Context, changed func(providers.Update)) {
	f := follower{provider: p, mark: p.opened, notices: p.Status().Notices}
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if update, news := f.poll(ctx); news && ctx.Err() == nil {
			changed(update)
		}
	}
}

// follower is what one caller of Follow has been told.
type follower struct {
	provider *provider
	mark     store.Mark
	notices  []string
	failure  string
}

func (f *follower) poll(ctx context.Context) (update providers.Update, news bool) {
	snapshot, err := f.provider.file.Read(ctx)
	if err != nil {
		news, f.failure = err.Error() != f.failure, err.Error()
		return providers.Update{Err: err}, news
	}
	written, listed := f.provider.file.OutsideWrites(f.mark, snapshot, maxUpdateKeys)
	if !listed || f.failure != "" || slices.ContainsFunc(written, store.Reserved) {
		update.Everything = true
	} else {
		update.Keys = written
	}
	f.provider.lookAtLock()
	notices := f.provider.Status().Notices
	news = update.Everything || len(update.Keys) > 0 || !slices.Equal(notices, f.notices)
	f.mark, f.notices, f.failure = snapshot.Mark(), notices, ""
	return update, news
}
