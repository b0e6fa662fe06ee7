package folder

import (
	"fmt"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/stretchr/testify/assert"
)

func (r *rig) readsOfAScan() int {
	ops := r.opsOf(func() { r.expect(nil, nil) })
	reads := 0
	for _, op := range ofKind(ops, disktest.Read) {
		if parentOf(op.Path) != "/state" {
			reads++
		}
	}
	return reads
}

func TestTheCacheSparesReadsAcrossRestartsUnlessDamaged(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a.md": "a", nfd + "/b.md": "b"})
	assert.Zero(t, r.readsOfAScan())
	r.must(r.SaveCache())
	r.restart()
	assert.Zero(t, r.readsOfAScan())
	assert.Empty(t, r.opsOf(func() { r.must(r.SaveCache()) }), "nothing changed")

	saved := r.disk.Files("/state")[cacheName]
	for _, damaged := range []string{"", saved[:len(saved)/2], saved[:20] + "??" + saved[22:], string(withChecksum(cacheFormat, []byte("short")))} {
		r.must(r.disk.WriteFile("/state/"+cacheName, damaged))
		r.restart()
		assert.Equal(t, 2, r.readsOfAScan())
	}
}

func TestARewriteInTheSameTickIsCaught(t *testing.T) {
	for _, clockStep := range []time.Duration{4 * time.Millisecond, 100 * time.Millisecond, 2 * time.Second} {
		r := newRigOn(t, disktest.Options{Tick: clockStep}, nil)
		r.clock.Store(r.now().Truncate(clockStep).UnixNano())
		r.write("scanned", "one")
		r.apply(files{"applied": "one"})
		r.wait(clockStep - 1)
		r.capture()
		r.write("scanned", "two")
		r.write("applied", "two")
		r.wait(time.Hour)
		r.expect(files{"scanned": "two", "applied": "two"}, nil)
	}
}

func TestARewriteWithTheOldSizeAndTimeIsCaught(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a": "one"})
	info, err := r.disk.Stat("/brain/a")
	r.must(err)
	r.write("a", "two")
	r.must(r.disk.SetModTime("/brain/a", time.Unix(0, info.ModTime)))
	r.expect(files{"a": "two"}, nil)
}

func TestApplyFillsTheCache(t *testing.T) {
	r := newRig(t, disktest.Linux, nil)
	texts := files{}
	for i := range 50 {
		texts[fmt.Sprint("d", i%3, "/", i)] = fmt.Sprint(i)
	}
	r.before(disktest.Sync, newSuffix, func() { r.wait(time.Second) })
	r.apply(texts)
	assert.Equal(t, texts, r.files())
	assert.Zero(t, r.readsOfAScan())
}

func TestTheCacheForgetsPathsThatAreLongGone(t *testing.T) {
	r := newRig(t, disktest.Linux, files{nfd + "/a": "a"})
	for i := range 2000 {
		r.cache.put(fmt.Sprint(i), sighting{perm: 1})
	}
	r.cache.spell("x/"+nfc, nfd)
	r.capture()
	assert.Len(t, r.cache.sightings, 1)
	assert.Equal(t, files{nfc: nfd}, r.cache.spellings)
}
