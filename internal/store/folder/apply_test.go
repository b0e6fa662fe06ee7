package folder

import (
	"io/fs"
	"syscall"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

func TestApplyRemovesThenWritesDurably(t *testing.T) {
	for name, personality := range personalities {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, personality, files{"edit": "1", "to-dir": "f", "to-file/sub/x": "x", "old/deep/x": "x", "INBOX/x": "x"})
			r.must(r.disk.MkdirAll("/brain/empty/tree"))
			applied := r.apply(files{
				"edit": "2", "to-dir": gone, "to-dir/x": "x", "to-file/sub/x": gone, "to-file": "f",
				"old/deep/x": gone, "INBOX/x": gone, "a/b/new": "", "empty": "e",
			})
			assert.Len(t, applied.Done, 9)
			r.disk.PowerCut("/")
			r.restart()
			assert.Equal(t, files{"edit": "2", "to-dir/x": "x", "to-file": "f", "a/b/new": "", "empty": "e"}, r.files())
			assert.False(t, r.exists("old"))
			assert.True(t, r.exists("INBOX"))
			r.expect(nil, nil)
			r.expectTidy(nil)
		})
	}
}

func TestKeptFoldersAreMadeAndAnIdleApplyWritesNothing(t *testing.T) {
	r := newRig(t, disktest.Linux, nil)
	r.apply(nil)
	assert.True(t, r.exists("INBOX"))
	for _, op := range r.opsOf(func() { r.apply(nil) }) {
		assert.False(t, op.Writes(), op)
	}
}

func TestStaleAndForcedChanges(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"edited": "1", "removed": "1", "vanished": "1", "there": "1", "both-gone": "1"})
	for _, name := range []string{"edited", "removed", "raced-in"} {
		r.write(name, "user")
	}
	r.write("there", "2")
	r.must(r.disk.Remove("/brain/vanished"))
	r.must(r.disk.Remove("/brain/both-gone"))
	before, stale := r.files(), []string{"edited", "raced-in", "removed", "vanished"}
	texts := files{"edited": "2", "removed": gone, "raced-in": "2", "vanished": "2", "there": "2", "both-gone": gone}
	assert.Equal(t, Applied{Done: []string{"both-gone", "there"}, Stale: stale}, r.apply(texts))
	assert.Equal(t, before, r.files())

	assert.Len(t, r.apply(texts, stale...).Done, 6)
	assert.Equal(t, files{"edited": "2", "raced-in": "2", "vanished": "2", "there": "2"}, r.files())
	late, _ := r.late(nil)
	var got []string
	for _, write := range late {
		got = append(got, write.Path+": "+r.text(write.Seen)+" to "+r.text(write.Written))
	}
	assert.Equal(t, []string{"removed: 1 to user", "edited: 1 to user", "raced-in: (gone) to user"}, got)
}

func TestAFileThatVanishesAtTheLastMoment(t *testing.T) {
	for _, kind := range []disktest.Kind{disktest.Open, disktest.Sync, disktest.Exchange} {
		r := newRig(t, disktest.Linux, files{"d/a": "1"})
		r.write("d/a", "bad")
		suffix := map[disktest.Kind]string{disktest.Open: "d/a"}[kind]
		r.before(kind, suffix, func() { r.must(r.disk.Remove("/brain/d")) })
		assert.Equal(t, []string{"d/a"}, r.apply(files{"d/a": "2"}, "d/a").Done, kind)
		assert.Equal(t, files{"d/a": "2"}, r.files())
		r.expectTidy(nil)
	}
}

func TestPermissionBitsAreKept(t *testing.T) {
	save := func(r *rig) { r.must(r.disk.Save("/brain/a", "bad")) }
	chmod := func(r *rig, perm fs.FileMode) { r.must(r.disk.Chmod("/brain/a", perm)) }
	for name, c := range map[string]struct {
		start, want fs.FileMode
		write       func(*rig)
	}{
		"no write":        {0o664, 0o664, func(*rig) {}},
		"temp and rename": {0o444, 0o444, save},
		"private temp":    {0o664, 0o664, func(r *rig) { save(r); chmod(r, 0o600) }},
		"made writable":   {0o444, 0o444, func(r *rig) { chmod(r, 0o644); r.write("a", "bad") }},
		"deleted":         {0o400, 0o400, func(r *rig) { r.must(r.disk.Remove("/brain/a")) }},
		"made private":    {0o644, 0o600, func(r *rig) { chmod(r, 0o600); r.write("a", "bad") }},
		"only a chmod":    {0o444, 0o644, func(r *rig) { chmod(r, 0o644) }},
		"accepted since":  {0o444, 0o644, func(r *rig) { save(r); r.capture(); r.write("a", "worse") }},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, disktest.Linux, nil)
			r.write("a", "good")
			chmod(r, c.start)
			r.capture()
			r.must(r.SaveCache())
			r.restart()
			c.write(r)
			r.scan()
			r.capture()
			r.apply(files{"a": "put back"})
			assert.Equal(t, c.want, r.perm("a"))
		})
	}
}

func TestBitsFollowAMoveAndTheExecutableBitFollowsHistory(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a": "x"})
	r.must(r.disk.Chmod("/brain/a", 0o640))
	r.apply(files{"a": gone, "b": "x"})
	assert.Equal(t, fs.FileMode(0o640), r.perm("b"))

	script := brain.File{ID: r.file("x").ID, Executable: true}
	_, err := r.tryApply([]brain.Change{{Path: "b", Old: r.known["b"], New: script}, {Path: "c", New: script}})
	r.must(err)
	assert.Equal(t, fs.FileMode(0o750), r.perm("b"))
	assert.Equal(t, fs.FileMode(0o755), r.perm("c"))
	r.expect(nil, nil)
	r.apply(files{"b": "plain"})
	assert.Equal(t, fs.FileMode(0o640), r.perm("b"))
}

func TestLinksAndPipesAreMovedAsideAndNeverWrittenThrough(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"pipe.moved-1": "taken"})
	r.must(r.disk.WriteFile("/outside/x", "private"))
	r.must(r.disk.Symlink("/outside/x", "/brain/link"))
	r.must(r.disk.Symlink("/outside", "/brain/dir"))
	r.must(r.disk.Mkfifo("/brain/pipe"))
	r.apply(files{"link": "l", "dir/x": "x", "pipe": "p"})
	assert.Equal(t, files{"link": "l", "dir/x": "x", "pipe": "p", "pipe.moved-1": "taken"}, r.files())
	assert.Equal(t, files{"x": "private"}, r.disk.Files("/outside"))
	r.expect(nil, files{"link.moved-1": "link", "dir.moved-1": "link", "pipe.moved-2": "pipe"})
}

func TestOnePathsProblemDoesNotStopTheOthers(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"read-only/a": "a", "read-only/b": "b", "folder/x.tmp": "x", "file": "f"})
	r.must(r.disk.Chmod("/brain/read-only", 0o555))
	r.must(r.disk.Mount("/brain/mounted", disktest.Linux))
	want := r.files()
	changes := r.changes(files{
		"read-only/a": "2", "read-only/b": gone, "read-only/new": "n", "folder": "f", "file/x": "x", "fine": "ok",
		"../out": "x", ".git/config": "x", markerPath: "x", "mounted/x": "x",
	})
	applied, err := r.tryApply(append(changes, brain.Change{Path: "no-blob", New: brain.File{ID: brain.ID{1}}}))
	r.must(err)
	r.expectMessages(files{
		"read-only/a": "permission", "read-only/b": "permission", "read-only/new": "permission", "no-blob": "doctor",
		"folder": "a folder is in the way", "file/x": "a file is in the way",
		"../out": "leads out", ".git/config": "reserved", markerPath: "reserved", "mounted/x": "another disk",
	}, messages(applied.Problems))
	want["fine"] = "ok"
	assert.Equal(t, want, r.files())
	r.expectTidy(nil)
}

func TestAFullDiskHarmsNothingAndHeals(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a": "1", "b": "1"})
	r.process.SetHook(func(op disktest.Op) error {
		if op.Kind == disktest.Write {
			return syscall.ENOSPC
		}
		return nil
	})
	texts := files{"a": "two", "b": gone, "d/c": "new"}
	r.expectMessages(files{"a": "free some space", "b": "free some space", "d/c": "free some space"}, messages(r.apply(texts).Problems))
	assert.Equal(t, files{"a": "1", "b": "1"}, r.files())
	r.expectTidy(nil)
	r.process.SetHook(nil)
	assert.Len(t, r.apply(texts).Done, 3)
}

func TestAOneFileApplySyncsInTwoRounds(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a": "1"})
	r.apply(nil)
	rounds, syncing := 0, false
	for _, op := range r.opsOf(func() { r.apply(files{"a": "2"}) }) {
		if op.Kind == disktest.Sync && !syncing {
			rounds++
		}
		syncing = op.Kind == disktest.Sync
	}
	assert.Equal(t, 2, rounds)
}
