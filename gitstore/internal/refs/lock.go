package refs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const (
	lockSuffix = ".lock"
	// A lock that is staleAfter old is taken for that of a dead process, and removed.
	staleAfter = 5 * time.Second
	maxWait    = time.Minute
	maxPause   = 100 * time.Millisecond
)

// locked runs work while holding name's lock. stillHeld turns false before anyone may break the lock,
// as they would if this machine went to sleep.
func (s Store) locked(ctx context.Context, name string, work func(stillHeld func() bool) error) error {
	lock := name + lockSuffix
	taken, err := s.acquire(ctx, lock)
	if err != nil {
		return err
	}
	// The monotonic clock stops during sleep, and the wall clock can be set back.
	held := func() time.Duration { return max(time.Since(taken), time.Since(taken.Round(0))) }
	err = work(func() bool { return held() < staleAfter/2 })
	if held() < staleAfter {
		s.release(lock)
	}
	return err
}

// release tries twice, since a lock left behind makes everyone wait.
func (s Store) release(lock string) {
	if err := s.Dir.Remove(lock); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.Dir.Discard(lock)
	}
}

func (s Store) tryLock(lock string) error {
	return s.Dir.InFolder(path.Dir(lock), func() error {
		file, err := s.Dir.NewFile(lock)
		if err == nil {
			_ = file.Close() // nothing was written
		}
		return err
	})
}

func (s Store) acquire(ctx context.Context, lock string) (time.Time, error) {
	var holder, breaker seenLock // the lock, and the one that breakLock takes
	start := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, maxPause) {
		now := time.Now()
		if err := s.tryLock(lock); !errors.Is(err, fs.ErrExist) {
			return now, err
		}
		if now.Sub(start) > maxWait {
			return now, fmt.Errorf("%s has been in the way for a minute; remove it if no git command is running", lock)
		}
		if holder.isStale(s, lock) && s.breakLock(lock, holder.info, &breaker) {
			continue
		}
		select {
		case <-ctx.Done():
			return now, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// seenLock is a lock file, and the time by our clock when it was made.
type seenLock struct {
	info disk.Info
	made time.Time
}

// isStale never compares our clock with the filesystem's.
func (w *seenLock) isStale(s Store, lock string) bool {
	info, err := s.Dir.Lstat(lock)
	if err != nil {
		return false
	}
	if info != w.info {
		w.info, w.made = info, time.Now()
		if now, err := s.Dir.Now(); err == nil {
			w.made = time.Now().Add(-max(0, now.Sub(time.Unix(0, info.ModTime))))
		}
	}
	return time.Since(w.made) >= staleAfter
}

// breakLock takes a second lock, so that of two breakers the slower cannot remove the faster one's new lock.
func (s Store) breakLock(lock string, stale disk.Info, breaker *seenLock) bool {
	guard := lock + lockSuffix
	if err := s.tryLock(guard); err != nil {
		return breaker.isStale(s, guard) && s.Dir.Remove(guard) == nil
	}
	defer s.release(guard)
	info, err := s.Dir.Lstat(lock)
	return err == nil && info == stale && s.Dir.Remove(lock) == nil
}

// SweepLocks removes the lock of every ref. It is for the only writer of a repository, when it starts.
func (s Store) SweepLocks() error {
	s.Dir.Discard(packedRefs + lockSuffix)
	return s.walk("refs", func(name string) {
		if strings.HasSuffix(name, lockSuffix) {
			s.Dir.Discard(name)
		}
	})
}
