package folder

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	nfc = "caf\u00e9"
	nfd = "cafe\u0301"
)

type files = map[string]string

// rig is a brain at /brain on a fake disk, with just enough of a replica around it.
type rig struct {
	*Folder
	t       *testing.T
	clock   *atomic.Int64
	disk    *disktest.Disk
	process *disktest.Process
	blobs   *brain.MemoryBlobs
	known   brain.MapTree
}

func newRig(t *testing.T, personality disktest.Personality, start files) *rig {
	return newRigOn(t, disktest.Options{Personality: personality}, start)
}

func newRigOn(t *testing.T, options disktest.Options, start files) *rig {
	r := &rig{t: t, clock: &atomic.Int64{}, blobs: &brain.MemoryBlobs{}, known: brain.MapTree{}}
	r.clock.Store(1_800_000_000_123_456_789)
	options.Now = r.now
	r.disk = disktest.New(options)
	for name, text := range start {
		r.write(name, text)
	}
	r.restart()
	r.must(r.Mark())
	r.wait(time.Hour)
	r.capture()
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	require.NoError(r.t, err)
}

func (r *rig) now() time.Time          { return time.Unix(0, r.clock.Load()) }
func (r *rig) wait(d time.Duration)    { r.clock.Add(int64(d)) }
func (r *rig) write(name, text string) { r.must(r.disk.WriteFile("/brain/"+name, text)) }
func (r *rig) files() files            { return r.disk.Files("/brain", brain.OwnDir) }

func (r *rig) restart() {
	if r.process != nil {
		r.process.Kill()
	}
	r.process = r.disk.Process(nil)
	state, err := disk.MakeDir(r.process, "/state", 0o700)
	r.must(err)
	r.Folder = New(Options{System: r.process, Path: "/brain", ID: "b1", State: state, Now: r.now})
}

func (r *rig) perm(name string) fs.FileMode {
	info, err := r.disk.Stat("/brain/" + name)
	r.must(err)
	return info.Mode.Perm()
}

func (r *rig) exists(name string) bool {
	_, err := r.disk.Stat("/brain/" + name)
	return err == nil
}

func (r *rig) file(text string) brain.File {
	id, _ := r.blobs.PutBlob([]byte(text))
	return brain.File{ID: id}
}

func (r *rig) text(file brain.File) string {
	if !file.Exists() {
		return gone
	}
	data, err := r.blobs.ReadBlob(file.ID)
	r.must(err)
	return string(data)
}

// gone stands for a deletion among texts.
const gone = "(gone)"

func (r *rig) request(roots ...string) ScanRequest {
	if roots == nil {
		roots = []string{""}
	}
	return ScanRequest{Known: r.known, Roots: roots, Scope: scopeOf(r.blobs)}
}

func scopeOf(blobs brain.Blobs) Scope {
	return Scope{Rules: profile.Load([]byte(`profile = "generic"`)), Wanted: brain.MapTree{}, Blobs: blobs}
}

// scan returns the new text of each changed path, and the message of each problem.
func (r *rig) scan(roots ...string) (changed, problems files) {
	r.t.Helper()
	changes, found, err := r.Scan(r.request(roots...))
	r.must(err)
	changed = files{}
	for _, change := range changes {
		assert.Equal(r.t, r.known[change.Path], change.Old)
		changed[change.Path] = r.text(change.New)
	}
	return changed, messages(found)
}

func messages(problems []brain.Problem) files {
	byPath := files{}
	for _, p := range problems {
		byPath[p.Path] = p.Message
	}
	return byPath
}

// expect checks a scan: changed has the new texts, and problems a part of each message.
func (r *rig) expect(changed, problems files, roots ...string) {
	r.t.Helper()
	gotChanged, gotProblems := r.scan(roots...)
	assert.True(r.t, maps.Equal(changed, gotChanged), "scan of %q: changed %q, want %q", roots, gotChanged, changed)
	r.expectMessages(problems, gotProblems)
}

func (r *rig) expectMessages(want, got files) {
	r.t.Helper()
	assert.True(r.t, maps.EqualFunc(got, want, strings.Contains), "problems %q, want %q", got, want)
}

func (r *rig) learn(change brain.Change) {
	if r.known[change.Path] = change.New; !change.New.Exists() {
		delete(r.known, change.Path)
	}
}

func (r *rig) capture() {
	changes, _, err := r.Scan(r.request())
	r.must(err)
	for _, change := range changes {
		r.learn(change)
	}
}

func (r *rig) changes(texts files) (changes []brain.Change) {
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		change := brain.Change{Path: path, Old: r.known[path]}
		if texts[path] != gone {
			change.New = r.file(texts[path])
		}
		changes = append(changes, change)
	}
	return changes
}

func (r *rig) tryApply(changes []brain.Change, forced ...string) (Applied, error) {
	force := map[string]bool{}
	for _, path := range forced {
		force[path] = true
	}
	applied, err := r.Apply(ApplyRequest{Changes: changes, Force: force, Keep: []string{"INBOX"}, Blobs: r.blobs})
	if err == nil {
		assert.Equal(r.t, len(changes), len(applied.Done)+len(applied.Stale)+len(applied.Problems))
	}
	for _, change := range changes {
		if slices.Contains(applied.Done, change.Path) {
			r.learn(change)
		}
	}
	return applied, err
}

func (r *rig) apply(texts files, forced ...string) Applied {
	r.t.Helper()
	applied, err := r.tryApply(r.changes(texts), forced...)
	r.must(err)
	return applied
}

func (r *rig) late(absorbed map[string]brain.ID) ([]LateWrite, []string) {
	r.t.Helper()
	late, watched, err := r.LateWrites(absorbed, r.blobs)
	r.must(err)
	return late, watched
}

// expectTidy lets the quiet period pass, and checks that nothing of ours is left.
func (r *rig) expectTidy(absorbed map[string]brain.ID) {
	r.t.Helper()
	r.late(absorbed)
	r.wait(2 * quietPeriod)
	late, watched := r.late(absorbed)
	assert.Empty(r.t, late)
	assert.Empty(r.t, watched)
	assert.Equal(r.t, files{"id": "b1\n", ".gitignore": "*\n"}, r.disk.Files("/brain/"+brain.OwnDir))
}

// opsOf lists the operations of action, leaving out those on the marker and its neighbours.
func (r *rig) opsOf(action func()) (ops []disktest.Op) {
	r.process.SetHook(func(op disktest.Op) error {
		if own := parentOf(op.Path) == "/brain/"+brain.OwnDir || op == (disktest.Op{Kind: disktest.Open, Path: "/brain"}); !own || op.Writes() {
			ops = append(ops, op)
		}
		return nil
	})
	defer r.process.SetHook(nil)
	action()
	return ops
}

func ofKind(ops []disktest.Op, kind disktest.Kind) []disktest.Op {
	return slices.DeleteFunc(slices.Clone(ops), func(op disktest.Op) bool { return op.Kind != kind })
}

// before runs step once, ahead of the first operation of this kind on a path with this suffix.
func (r *rig) before(kind disktest.Kind, suffix string, step func()) {
	r.process.SetHook(func(op disktest.Op) error {
		if op.Kind == kind && strings.HasSuffix(op.Path, suffix) {
			r.process.SetHook(nil)
			step()
		}
		return nil
	})
}

func TestAnAwayFolderPausesEverything(t *testing.T) {
	for name, replacement := range map[string]func(*rig){
		"missing":          func(*rig) {},
		"bare mount point": func(r *rig) { r.must(r.disk.MkdirAll("/brain")) },
		"another brain":    func(r *rig) { r.write(markerPath, "b2\n") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, disktest.Linux, files{"a.md": "a"})
			r.must(r.disk.Rename("/brain", "/away"))
			replacement(r)
			for _, op := range r.opsOf(func() {
				_, _, scanErr := r.Scan(r.request())
				_, applyErr := r.tryApply(r.changes(files{"b.md": "b"}))
				_, recoverErr := r.Recover()
				_, _, lateErr := r.LateWrites(nil, r.blobs)
				for _, err := range []error{scanErr, applyErr, recoverErr, lateErr, r.WriteNotices(nil), r.Check(), r.Sync(nil)} {
					assert.ErrorIs(t, err, brain.FolderAway)
				}
			}) {
				assert.False(t, op.Writes(), op)
			}
			r.must(r.disk.Remove("/brain"))
			r.must(r.disk.Symlink("/away", "/brain"))
			r.expect(nil, nil)
		})
	}
}

func TestAFolderEmptiedDuringAScanIsAway(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"d/a.md": "a"})
	r.before(disktest.List, "/d", func() {
		r.must(r.disk.Remove("/brain/d"))
		r.must(r.disk.Remove("/brain/" + brain.OwnDir))
	})
	_, _, err := r.Scan(r.request())
	assert.ErrorIs(t, err, brain.FolderAway)
}

func TestAnUnreadableMarkerIsNotAMissingOne(t *testing.T) {
	r := newRig(t, disktest.Linux, nil)
	r.process.SetHook(disktest.At(1, func(disktest.Op) error { return syscall.EIO }))
	_, err := MarkerID(r.process, "/brain")
	assert.ErrorIs(t, err, syscall.EIO)
	assert.NotErrorIs(t, err, brain.FolderAway)
}

func TestMarkIsDurableAndPrivate(t *testing.T) {
	r := newRig(t, disktest.Linux, nil)
	r.disk.PowerCut("/")
	id, err := MarkerID(r.disk, "/brain")
	r.must(err)
	assert.Equal(t, "b1", id)
	assert.Equal(t, fs.FileMode(0o700), r.perm(""))
	assert.True(t, r.exists(stagingPath))
}

func TestMissingPartsOfOurFolderAreRemade(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"a.md": "a"})
	r.apply(files{"a.md": "b"})
	r.must(r.disk.Remove("/brain/" + stagingPath))
	r.must(r.disk.Remove("/brain/" + gitignorePath))
	assert.Equal(t, []string{"a.md"}, r.apply(files{"a.md": "c"}).Done)
	r.expectTidy(nil)
}

func TestNoticesAreWrittenOnlyWhenTheyDiffer(t *testing.T) {
	r := newRig(t, disktest.Linux, nil)
	r.must(r.WriteNotices([]byte("one")))
	assert.Empty(t, r.opsOf(func() { r.must(r.WriteNotices([]byte("one"))) }))
	r.must(r.WriteNotices([]byte("two")))
	assert.Equal(t, "two", r.disk.Files("/brain")[noticesPath])
	r.expect(nil, nil)
}

func TestSyncMakesTheUsersWritesDurable(t *testing.T) {
	r := newRig(t, disktest.Linux, files{"old/gone.md": "x"})
	user, err := r.disk.OpenDir("/brain")
	r.must(err)
	r.must(user.Mkdir(nfd, 0o755))
	r.must(disk.WriteCache(user, nfd+"/a.md", []byte("a"), 0o644))
	r.must(disk.RemoveAll(user, "old"))
	r.must(r.Sync(r.changes(files{nfc + "/a.md": "a", "old/gone.md": gone, "vanished.md": "v"})))
	r.disk.PowerCut("/")
	assert.Equal(t, files{nfd + "/a.md": "a"}, r.files())
}
