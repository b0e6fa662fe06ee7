package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const (
	// quietPeriod is how long a displaced file must stay unchanged before it is deleted. Even one that nobody has open may
	// still be reached, as by a container that has cached its name.
	quietPeriod = time.Minute
	// The newest displaced files get that long, as far as they fit in keptRoom, each counted as at least keptShare.
	keptRoom, keptShare = 2 << 20, 128 << 10
	// The others go once they are known to be closed, and any open that was under way at the swap has had openingTime.
	openingTime = 100 * time.Millisecond
	// Displaced files are looked at often while one has changed within restTime. Otherwise it is every restTime, and for
	// each lookShare no more than one.
	oftenLook, restTime, lookShare = 200 * time.Millisecond, time.Second, 10 * time.Millisecond
)

// LateWrite is a displaced file whose bytes are not those expected.
type LateWrite struct {
	// Slot names the displaced file, for good.
	Slot, Path string
	// Seen is what it should have held (the change's Old); Written is what it holds now.
	Seen, Written brain.File
	// IsOpen is set if a program is known to have had it open to write.
	IsOpen bool
}

// LateWrites lists, oldest first, the displaced files that hold something other than absorbed[Slot], or than Seen if
// there is no such entry, and puts their bytes into blobs. It costs a stat for each unchanged one. It deletes the displaced
// files that can get nothing new. watched names the slots that remain.
func (f *Folder) LateWrites(absorbed map[string]brain.ID, blobs brain.Blobs) (late []LateWrite, watched []string, err error) {
	v, err := f.openToWrite()
	if err != nil {
		return nil, nil, err
	}
	defer v.Close()
	now, finished, fromHereOn := f.options.Now(), false, f.staging.weight()
	for _, b := range f.staging.batches {
		finished = finished || len(b.Slots) == 0
		for _, s := range b.Slots {
			expected, found := absorbed[s.ID]
			if !found {
				expected = s.Old.ID
			}
			isSurplus := fromHereOn > keptRoom
			fromHereOn -= s.weight()
			if data, isLate := s.watch(v.Dir, expected, isSurplus, time.Unix(0, b.Started), now); isLate {
				if _, err := blobs.PutBlob(data); err != nil {
					return nil, nil, err
				}
				late = append(late, LateWrite{s.ID, s.Path, s.Old, v.version(s.holds, s.seen.Mode, s.Old), s.isOpen})
			}
			if s.suffix == "" {
				finished = true
			} else {
				watched = append(watched, s.ID)
			}
		}
	}
	if finished {
		// The caller forgets a slot that is not watched, so its file must never come back.
		if err := disk.IgnoreMissing(v.Sync(stagingPath)); err != nil {
			f.staging = nil
			return nil, nil, err
		}
		_ = f.staging.dropFinished(v) // tried again at the next call
	}
	return late, watched, nil
}

// NextLook returns how long LateWrites can be left uncalled.
func (f *Folder) NextLook() time.Duration {
	if f.staging == nil {
		return oftenLook
	}
	var wait time.Duration
	now := f.options.Now()
	for s := range f.staging.slots() {
		if wait += lookShare; s.holds.IsZero() || now.Sub(s.quietSince) < restTime {
			return oftenLook
		}
	}
	return min(max(wait, restTime), quietPeriod)
}

func (s *staging) weight() (sum int64) {
	for slot := range s.slots() {
		sum += slot.weight()
	}
	return sum
}

// weight goes by the file's size at the last look, or else by that of its replacement.
func (s *slot) weight() int64 { return max(cmp.Or(s.seen.Size, s.Size), keptShare) }

// watch looks at the displaced file once, and clears the suffix if it is finished with. After an error it stays watched.
func (s *slot) watch(dir disk.Dir, expected brain.ID, isSurplus bool, displacedAt, now time.Time) (data []byte, isLate bool) {
	if s.suffix == "" {
		return nil, false
	}
	name := staged(s.ID, s.suffix)
	data, err := s.refresh(dir, expected, displacedAt, now)
	if rested := s.quietSince; err == nil && s.holds == expected && s.mayGo(dir, isSurplus, now) {
		// A writer may have written and closed since the first look.
		if data, err = s.refresh(dir, expected, displacedAt, now); err == nil && s.holds == expected && s.quietSince.Equal(rested) {
			s.finishUnless(dir.Remove(name))
			return nil, false
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.suffix = ""
	case errors.Is(err, disk.ErrNotRegular), errors.Is(err, errTooLarge), errors.Is(err, fs.ErrPermission):
		s.finishUnless(s.returnToBrain(dir))
	}
	return data, err == nil && s.holds != expected
}

func (s *slot) mayGo(dir disk.Dir, isSurplus bool, now time.Time) bool {
	name, quiet := staged(s.ID, s.suffix), now.Sub(s.quietSince)
	if quiet >= quietPeriod {
		return !dir.InUse(name)
	}
	return isSurplus && quiet >= openingTime && disk.IsClosed(dir, name)
}

func (s *slot) finishUnless(err error) {
	if err == nil {
		s.suffix = ""
	}
}

// refresh reads the displaced file, unless it is sure to hold what is expected.
func (s *slot) refresh(dir disk.Dir, expected brain.ID, displacedAt, now time.Time) ([]byte, error) {
	name := staged(s.ID, s.suffix)
	if s.steady && s.holds == expected {
		if info, err := dir.Lstat(name); err != nil || stamp(info, expected) == stamp(s.seen, expected) {
			return nil, err
		}
	}
	data, info, err := readAsking(dir, name, func(open disk.File) { s.isOpen = disk.WriteUse(open) == disk.Open })
	if err != nil {
		return nil, err
	}
	id := brain.BlobID(data)
	if s.holds.IsZero() {
		s.quietSince = time.Unix(0, max(displacedAt.UnixNano(), info.ChangeTime))
	} else if stamp(info, id) != stamp(s.seen, s.holds) {
		s.quietSince = now
	}
	if s.quietSince.After(now) { // the clock went back
		s.quietSince = now
	}
	s.seen, s.holds, s.steady = info, id, isSteady(info, now)
	return data, nil
}

// returnToBrain moves back what history cannot take: a link, a folder, or a file too large or unreadable.
func (s *slot) returnToBrain(dir disk.Dir) error {
	name := staged(s.ID, s.suffix)
	if err := disk.MkdirAll(dir, parentOf(s.Name), fs.ModePerm); err != nil {
		return moveBeside(dir, name, s.ID)
	}
	return moveBeside(dir, name, s.Name)
}
