package folder

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// copiesOf counts a text in the brain and in the late writes, which it absorbs.
func (r *rig) copiesOf(text string) (count int, absorbed map[string]brain.ID) {
	absorbed = map[string]brain.ID{}
	late, _ := r.late(nil)
	for _, write := range late {
		count += strings.Count(r.text(write.Written), text)
		absorbed[write.Slot] = write.Written.ID
	}
	for _, contents := range r.files() {
		count += strings.Count(contents, text)
	}
	return count, absorbed
}

func TestARacingWriteSurvivesOnceAtEveryStep(t *testing.T) {
	for name, personality := range swappers {
		for _, writer := range []string{"append", "save", "held"} {
			t.Run(name+"/"+writer, func(t *testing.T) {
				t.Parallel()
				for _, path := range []string{"d/edit", "e/remove", "f/create"} {
					for _, forced := range [][]string{nil, {path}} {
						for step := 0; raceAt(t, personality, writer, path, forced, step); step++ {
						}
					}
				}
			})
		}
	}
}

func raceAt(t *testing.T, personality disktest.Personality, writer, path string, forced []string, step int) (reached bool) {
	r := newRig(t, personality, files{"d/edit": "old\n", "e/remove": "old\n"})
	write := func() error { return r.disk.Append("/brain/"+path, "racing\n") }
	var held *disktest.Held
	switch writer {
	case "save":
		write = func() error { return r.disk.Save("/brain/"+path, "old\nracing\n") }
	case "held":
		write = func() (err error) { held, err = r.disk.Hold("/brain/" + path); return err }
	}
	linked, outOfReach := false, false
	race := disktest.At(step, func(disktest.Op) error {
		reached, outOfReach = true, linked && writer == "save" && !personality.NoLinks
		return write()
	})
	r.process.SetHook(func(op disktest.Op) error {
		defer func() { linked = op.Kind == disktest.Link }()
		return race(op)
	})
	applied := r.apply(files{path: map[string]string{"d/edit": "new\n", "e/remove": gone, "f/create": "new\n"}[path]}, forced...)
	r.process.SetHook(nil)
	if !reached || outOfReach {
		return reached
	}
	if held != nil {
		held.Append("racing\n")
		held.Close()
	}
	count, absorbed := r.copiesOf("racing")
	require.Equal(t, 1, count, "%s at step %d, forced %v", path, step, forced)
	require.Empty(t, applied.Problems)
	r.expectTidy(absorbed)
	return true
}

func TestADisplacedFileIsWatchedUntilQuietAndClosed(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"log": "1"})
	held, err := r.disk.Hold("/brain/log")
	r.must(err)
	r.apply(files{"log": "merged"})
	r.wait(time.Hour)
	late, watched := r.late(nil)
	assert.Empty(t, late)
	require.Len(t, watched, 1)
	assert.Empty(t, ofKind(r.opsOf(func() { r.late(nil) }), disktest.Read))

	held.Append("2")
	want := []LateWrite{{Slot: watched[0], Path: "log", Seen: r.file("1"), Written: r.file("12"), IsOpen: true}}
	for range 2 {
		r.blobs = &brain.MemoryBlobs{}
		late, _ = r.late(nil)
		assert.Equal(t, want, late, "it is offered until it is absorbed")
		assert.Equal(t, "12", r.text(late[0].Written))
		r.wait(time.Hour)
		r.restart()
	}

	held.Append("3")
	held.Close()
	absorbed := map[string]brain.ID{watched[0]: r.file("123").ID}
	r.wait(quietPeriod - time.Second)
	_, watched = r.late(absorbed)
	assert.Len(t, watched, 1)
	r.wait(2 * time.Second)
	r.restart()
	_, watched = r.late(absorbed)
	assert.Empty(t, watched)
	r.disk.PowerCut("/")
	r.restart()
	r.expectTidy(nil)
}

func TestAWriteJustBeforeTheDisplacedFileGoesIsKept(t *testing.T) {
	for step, reached := 0, true; reached; step++ {
		r := newRig(t, disktest.Linux, files{"log": "1"})
		held, err := r.disk.Hold("/brain/log")
		r.must(err)
		r.apply(files{"log": "merged"})
		r.wait(time.Hour)
		reached = false
		r.process.SetHook(disktest.At(step, func(disktest.Op) error {
			reached = true
			held.Append("last words")
			held.Close()
			return nil
		}))
		r.late(nil)
		r.process.SetHook(nil)
		count, _ := r.copiesOf("last words")
		assert.Equal(t, reached, count == 1, "step %d", step)
	}
}

func TestLateWritesComeOldestFirstEvenIfTheClockGoesBack(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"log": "0"})
	for i := range 12 {
		r.write("log", fmt.Sprintf("late %02d", i))
		r.apply(files{"log": fmt.Sprint(i + 1)}, "log")
		r.wait(-time.Hour)
		r.restart()
	}
	late, _ := r.late(nil)
	assert.Len(t, late, 12)
	assert.True(t, slices.IsSortedFunc(late, func(a, b LateWrite) int { return strings.Compare(r.text(a.Written), r.text(b.Written)) }))
}

func TestWhatHistoryCannotTakeIsHandedBack(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a": "1"})
	r.before(disktest.Exchange, oldSuffix, func() {
		r.must(r.disk.Remove("/brain/a"))
		r.write("a/inside", "racing")
	})
	r.apply(files{"a": "2"})
	r.expectTidy(nil)
	assert.Equal(t, files{"a": "2", "a.moved-1/inside": "racing"}, r.files())
}

func TestOnlyTheNewestClosedFilesStayDisplaced(t *testing.T) {
	for name, c := range map[string]struct {
		personality disktest.Personality
		staying     int
	}{"the OS says who has a file open": {disktest.Linux, 4 + 1}, "it does not": {disktest.MacOS, 8}} {
		t.Run(name, func(t *testing.T) {
			log := strings.Repeat("x", keptRoom/4-10)
			r := newRig(t, c.personality, files{"log": log})
			held, err := r.disk.Hold("/brain/log")
			r.must(err)
			for i := range 8 {
				r.apply(files{"log": log + fmt.Sprint(i)})
			}
			r.wait(2 * openingTime)
			_, watched := r.late(nil)
			assert.Len(t, watched, c.staying)
			held.Append("last words")
			count, _ := r.copiesOf("last words")
			assert.Equal(t, 1, count)
		})
	}
}

func TestManyDisplacedFilesAreLookedAtSeldom(t *testing.T) {
	for name, c := range map[string]struct {
		personality disktest.Personality
		wait        time.Duration
	}{"most have gone": {disktest.Linux, time.Second}, "all stay": {disktest.MacOS, 3 * time.Second}} {
		t.Run(name, func(t *testing.T) {
			before, after := files{}, files{}
			for i := range 300 {
				before[fmt.Sprint(i)], after[fmt.Sprint(i)] = "old", gone
			}
			r := newRig(t, c.personality, before)
			r.apply(after)
			assert.Equal(t, 200*time.Millisecond, r.NextLook())
			r.wait(2 * time.Second)
			r.late(nil)
			assert.Equal(t, c.wait, r.NextLook())
		})
	}
}
