package folder

import (
	"errors"
	"io/fs"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// quietPeriod is how long a displaced file must stay unchanged before it is deleted.
const quietPeriod = time.Minute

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
// there is no such entry, and puts their bytes into blobs. It costs a stat for each unchanged one. It deletes a displaced
// file that has nothing new, has been quiet for a minute and is not InUse. watched names the slots that remain.
func (f *Folder) LateWrites(absorbed map[string]brain.ID, blobs brain.Blobs) (late []LateWrite, watched []string, err error) {
	v, err := f.openToWrite()
	if err != nil {
		return nil, nil, err
	}
	defer v.Close()
	now, finished := f.options.Now(), false
	for _, b := range f.staging.batches {
		finished = finished || len(b.Slots) == 0
		for _, s := range b.Slots {
			expected, found := absorbed[s.ID]
			if !found {
				expected = s.Old.ID
			}
			if data, isLate := s.watch(v, expected, time.Unix(0, b.Started), now); isLate {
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

// watch looks at the displaced file once, and clears the suffix if it is finished with. After an error it stays watched.
func (s *slot) watch(dir disk.Dir, expected brain.ID, displacedAt, now time.Time) (data []byte, isLate bool) {
	if s.suffix == "" {
		return nil, false
	}
	name := staged(s.ID, s.suffix)
	data, err := s.refresh(dir, expected, displacedAt, now)
	if err == nil && s.holds == expected && now.Sub(s.quietSince) >= quietPeriod && !dir.InUse(name) {
		// A writer may have written and closed since the first look.
		if data, err = s.refresh(dir, expected, displacedAt, now); err == nil && now.Sub(s.quietSince) >= quietPeriod {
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
	data, info, err := readAsking(dir, name, func(open disk.File) { s.isOpen = disk.HasWriter(open) })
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
