package folder

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

func TestScanFindsChangesAndWritesNothing(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"same": "s", "d/edit": "1", "d.md": "x", "d0": "y", "e/gone": "g", "was-file": "f", "was-dir/x": "x"})
	r.known[brain.RulesPath] = r.file("rules")
	r.write("d/edit", "2")
	r.write("d/new", "")
	for _, name := range []string{"e", "was-file", "was-dir"} {
		r.must(r.disk.Remove("/brain/" + name))
	}
	r.write("was-file/x", "x")
	r.write("was-dir", "f")
	all := files{"d/edit": "2", "d/new": "", "e/gone": gone, "was-file": gone, "was-file/x": "x", "was-dir": "f", "was-dir/x": gone}
	for _, op := range r.opsOf(func() {
		r.expect(all, nil)
		r.expect(all, nil, "d/edit", "d", "d/", "e/gone", "was-file", "was-dir", "nothing/here", brain.OwnDir, "../out")
		r.expect(files{"d/edit": "2"}, nil, "d/edit", "same")
	}) {
		assert.False(t, op.Writes(), op)
	}
}

func TestAPartialScanListsNoFolder(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"big/a": "a", "big/b": "b", "big/" + nfd: "c"})
	r.write("big/a", "A")
	r.write("big/"+nfd, "C")
	r.must(r.disk.Remove("/brain/big/b"))
	ops := r.opsOf(func() {
		r.expect(files{"big/a": "A", "big/b": gone, "big/" + nfc: "C"}, nil, "big/a", "big/b", "big/"+nfc)
	})
	assert.Empty(t, ofKind(ops, disktest.List))
}

func TestEveryScanDeliversTheBytesOfAChangedFile(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a": "1"})
	r.write("a", "2")
	r.wait(time.Hour)
	for range 2 {
		r.blobs = &brain.MemoryBlobs{}
		r.expect(files{"a": "2"}, nil)
	}
}

func TestAFileThatChangesWhileItIsRead(t *testing.T) {
	for step := range 25 {
		r := newRig(t, disktest.Linux, files{"a": "first"})
		r.write("a", "second")
		r.wait(time.Hour)
		r.process.SetHook(disktest.At(step, func(disktest.Op) error { return r.disk.WriteFile("/brain/a", "the third") }))
		changed, _ := r.scan()
		assert.Contains(t, []string{"second", "the third"}, changed["a"])
		r.process.SetHook(nil)
		r.known["a"] = r.file(changed["a"])
		r.capture()
		assert.Equal(t, r.files()["a"], r.text(r.known["a"]))
	}
}

func TestLocalNamesAreSilentEvenIfKnown(t *testing.T) {
	r := newRig(t, disktest.Linux, nil)
	r.apply(files{"known.tmp": "1", "node_modules/known": "1", "node_modules/gone": "1"})
	for _, name := range []string{
		"known.tmp", "node_modules/known", "node_modules/x", "x.tmp", "clone/.git/HEAD", "clone/f", "inner/.relic-sync/id",
	} {
		r.write(name, "2")
	}
	r.must(r.disk.Remove("/brain/node_modules/gone"))
	r.must(r.disk.Symlink("/", "/brain/link.tmp"))
	want := files{"clone/f": "2"}
	r.expect(want, nil)
	r.expect(want, nil, "known.tmp", "node_modules", "x.tmp", "clone", "inner/.relic-sync/id", "link.tmp")
	r.expect(nil, nil, "node_modules/x", "clone/.git/HEAD")
}

func TestOddEntriesAreNamedAndTheRestSyncs(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"was-file": "f", "was-dir/x": "x", "grown": "small"})
	r.must(r.disk.WriteFile("/outside/x", "private"))
	r.must(r.disk.Symlink("/outside/x", "/brain/was-file"))
	r.must(r.disk.Remove("/brain/was-dir"))
	r.must(r.disk.Symlink("/outside", "/brain/was-dir"))
	r.must(r.disk.Mkfifo("/brain/pipe"))
	r.write("grown", strings.Repeat("x", brain.MaxFileSize+1))
	tooDeep := strings.Repeat("d/", brain.MaxDepth) + "d"
	for _, name := range []string{"fine", "gbk\xc1\xe9", "GIT~1/x", tooDeep + "/x"} {
		r.write(name, "text")
	}
	changed := files{"fine": "text", "was-file": gone, "was-dir/x": gone}
	problems := files{
		"was-file": "symbolic link", "was-dir": "symbolic link", "pipe": "pipe", "grown": "50 MiB",
		"gbk\xc1\xe9": "UTF-8", "GIT~1": "reserved", tooDeep: "deep",
	}
	r.expect(changed, problems)
	r.expect(changed, problems, "fine", "was-file", "was-dir", "pipe", "grown", "gbk\xc1\xe9", "GIT~1", "d")
	r.expect(files{"was-dir/x": gone}, nil, "was-dir/x")

	applied := r.apply(files{"grown": "new"}, "grown")
	r.expectMessages(files{"grown": "50 MiB"}, messages(applied.Problems))
}

func TestUnavailableFilesAreNeitherDeletedNorReplaced(t *testing.T) {
	start := files{"locked/a": "a", "locked/sub/b": "b", "secret": "s", "dataless": "d", nfd: "e", "bundle/x": "x"}
	r := newRig(t, disktest.MacOS, start)
	r.must(r.disk.Chmod("/brain/locked", 0))
	r.must(r.disk.Chmod("/brain/secret", 0))
	r.must(r.disk.Evict("/brain/dataless"))
	r.must(r.disk.Remove("/brain/" + nfd))
	r.must(r.disk.Remove("/brain/bundle"))
	for _, name := range []string{nfd, "bundle", "never-synced"} {
		r.write(stubOf(name), "stub")
	}
	r.expect(nil, files{
		"locked": "permission", "secret": "permission", "dataless": "cloud", nfc: "cloud",
		"bundle": "cloud", "bundle/x": "cloud", "never-synced": "cloud",
	})
	r.expect(nil, files{"locked/sub": "permission", nfc: "cloud"}, "locked/sub", stubOf(nfd))

	before := r.files()
	for _, text := range []string{"new", gone} {
		applied := r.apply(files{"locked/a": text, "secret": text, "dataless": text, nfc: text}, "locked/a", "secret", "dataless", nfc)
		assert.Len(t, applied.Problems, 4)
	}
	assert.Equal(t, before, r.files())
}

func TestNoFailedOperationLooksLikeADeletion(t *testing.T) {
	for _, personality := range []disktest.Personality{disktest.Linux, disktest.MacOS} {
		for _, roots := range [][]string{{""}, {"d/" + nfc, "a", "d/e"}} {
			for step, reached := 0, true; reached; step++ {
				r := newRig(t, personality, files{"a": "a", "d/" + nfd: "b", "d/e/f": "f"})
				r.restart()
				reached = false
				r.process.SetHook(disktest.At(step, func(disktest.Op) error { reached = true; return syscall.EIO }))
				changes, _, _ := r.Scan(r.request(roots...))
				assert.Empty(t, changes, "step %d", step)
			}
		}
	}
}

func TestFilesPastTheLimitAreRefused(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a": "a", "b": "b"})
	r.maxFiles = 5
	r.write("a", "edit")
	for i := range 9 {
		r.write(fmt.Sprint("new/", i), "n")
	}
	changed, problems := files{"a": "edit", "new/0": "n", "new/1": "n"}, files{"new/2": "7 new ones"}
	r.expect(changed, problems)
	r.expect(changed, problems, "a", "new")
}

type fullBlobs struct{ brain.Blobs }

var errFull = errors.New("full")

func (fullBlobs) PutBlob([]byte) (brain.ID, error) { return brain.ID{}, errFull }

func TestAFailureToStoreFailsTheScan(t *testing.T) {
	r := newRig(t, disktest.Linux, nil)
	for i := range 40 {
		r.write(fmt.Sprint(i, "/f"), "text")
	}
	request := r.request()
	request.Blobs = fullBlobs{}
	_, _, err := r.Scan(request)
	assert.ErrorIs(t, err, errFull)
	r.capture()
	assert.Len(t, r.known, 40)
}

func TestTheExecutableBit(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"run": "x"})
	r.must(r.disk.Chmod("/brain/run", 0o755))
	r.capture()
	assert.True(t, r.known["run"].Executable)

	for _, personality := range []disktest.Personality{disktest.Windows, disktest.FAT} {
		r := newRig(t, personality, files{"plain": "x"})
		_, err := r.tryApply([]brain.Change{{Path: "run", New: brain.File{ID: r.file("x").ID, Executable: true}}})
		r.must(err)
		r.expect(nil, nil)
		r.write("run", "edited")
		r.capture()
		assert.True(t, r.known["run"].Executable)
		assert.False(t, r.known["plain"].Executable)
	}
}
