package folder

import (
	"fmt"
	"maps"
	"slices"
	"syscall"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	beforeCrash = files{"edit": "old edit", "raced": "old raced", "emptied/deep/x": "old x"}
	crashTexts  = files{"edit": "new edit", "raced": "new raced", "emptied/deep/x": gone, "made/deep/y": "new y"}
	afterCrash  = files{"edit": "new edit", "raced": "new raced", "made/deep/y": "new y"}
	swappers    = map[string]disktest.Personality{"exchange": disktest.Linux, "link": disktest.NoExchange, "aside": disktest.FAT}
)

// failApply fails one operation of an Apply that displaces a write it has not seen.
func failApply(t *testing.T, personality disktest.Personality, step int, fault error) (r *rig, failed disktest.Op) {
	r = newRig(t, personality, beforeCrash)
	r.must(r.disk.Append("/brain/raced", " racing"))
	r.process.SetHook(disktest.At(step, func(op disktest.Op) error {
		failed = op
		return fault
	}))
	_, _ = r.tryApply(r.changes(crashTexts), "raced")
	r.process.SetHook(nil)
	return r, failed
}

// fork restarts on a copy of the disk, after a power cut: none for 0, a strict one for 1, else a partial one.
func (r *rig) fork(cut uint64) *rig {
	forked := &rig{t: r.t, clock: r.clock, disk: r.disk.Clone(), blobs: r.blobs, known: maps.Clone(r.known)}
	if cut == 1 {
		forked.disk.PowerCut("/")
	} else if cut > 1 {
		forked.disk.PartialPowerCut("/", cut)
	}
	forked.restart()
	return forked
}

func (r *rig) expectRecovery(when string) {
	recovered, err := r.Recover()
	r.must(err)
	again, err := r.Recover()
	r.must(err)
	require.Equal(r.t, recovered, again, when)
	for _, change := range recovered {
		r.learn(change)
	}
	onDisk := r.files()
	for path, text := range beforeCrash {
		if r.text(r.known[path]) == crashTexts[path] {
			text = afterCrash[path]
		} else if path == "raced" {
			text += " racing"
		}
		require.Equal(r.t, text, onDisk[path], "%s %s", path, when)
	}

	rest := slices.DeleteFunc(r.changes(crashTexts), func(c brain.Change) bool { return c.Old == c.New })
	applied, err := r.tryApply(rest, "raced")
	r.must(err)
	require.Len(r.t, applied.Done, len(rest), when)
	late, _ := r.late(nil)
	require.Len(r.t, late, 1, when)
	require.Equal(r.t, "old raced racing", r.text(late[0].Written), when)
	r.disk.PowerCut("/")
	r.restart()
	require.Equal(r.t, afterCrash, r.files(), when)
	r.expectTidy(map[string]brain.ID{late[0].Slot: late[0].Written.ID})
}

func TestRecoveryFromAKillOrPowerCutAtEveryStep(t *testing.T) {
	for name, personality := range swappers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for step := 0; ; step++ {
				r, failed := failApply(t, personality, step, disktest.ErrKilled)
				if failed.Kind != "" && !failed.Writes() {
					continue // the same as a kill at the next write
				}
				for cut := range uint64(4) {
					forked := r.fork(cut + cut/2*uint64(step))
					forked.expectRecovery(fmt.Sprint("after ", failed, ", cut ", cut))
					assert.False(t, forked.exists("emptied"), "after %v, cut %d", failed, cut)
				}
				if failed.Kind == "" {
					return
				}
			}
		})
	}
}

func TestRecoveryFromAnErrorAtEveryStep(t *testing.T) {
	for name, personality := range swappers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for step, failed := 0, (disktest.Op{Kind: disktest.Open}); failed.Kind != ""; step++ {
				var r *rig
				r, failed = failApply(t, personality, step, syscall.EIO)
				r.expectRecovery(fmt.Sprint("after ", failed))
			}
		})
	}
}

func TestRecoveryThatIsItselfCutOff(t *testing.T) {
	for name, personality := range swappers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for step := 0; ; step++ {
				r, failed := failApply(t, personality, step, disktest.ErrKilled)
				if failed.Kind == "" {
					return
				}
				if failed.To != "" {
					cutOffRecovery(r, fmt.Sprint("after ", failed))
				}
			}
		})
	}
}

func cutOffRecovery(crashed *rig, when string) {
	probe := crashed.fork(0)
	writes := slices.DeleteFunc(probe.opsOf(func() { _, _ = probe.Recover() }), func(op disktest.Op) bool { return !op.Writes() })
	for step := range writes {
		r := crashed.fork(0)
		kill := disktest.At(step, func(disktest.Op) error { return disktest.ErrKilled })
		r.process.SetHook(func(op disktest.Op) error {
			if op.Writes() {
				return kill(op)
			}
			return nil
		})
		_, _ = r.Recover()
		r.fork(uint64(step)).expectRecovery(fmt.Sprint(when, " and ", writes[step]))
	}
}

func TestASwapThatNeverFinishedIsNotReported(t *testing.T) {
	r := newRig(t, disktest.FAT, files{"a": "old"})
	r.must(r.disk.Append("/brain/a", " racing"))
	r.process.SetHook(func(op disktest.Op) error {
		if op.To == "/brain/a" {
			return disktest.ErrKilled
		}
		return nil
	})
	_, _ = r.tryApply(r.changes(files{"a": "new"}), "a")
	r.write("a", "written while we were down")
	for range 2 {
		r.restart()
		recovered, err := r.Recover()
		r.must(err)
		assert.Empty(t, recovered)
	}
	count, absorbed := r.copiesOf("racing")
	assert.Equal(t, 1, count)
	assert.Equal(t, files{"a": "written while we were down"}, r.files())
	r.expectTidy(absorbed)
}
