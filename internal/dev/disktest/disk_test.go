package disktest

import (
	"io/fs"
	"syscall"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type files = map[string]string

func open(t *testing.T, system disk.System) disk.Dir {
	dir, err := system.OpenDir("/")
	require.NoError(t, err)
	return dir
}

func TestPowerCutKeepsOnlyWhatWasSynced(t *testing.T) {
	for _, c := range []struct {
		synced []string
		want   files
	}{
		{nil, files{}},
		{[]string{"d/f"}, files{}},
		{[]string{"d/f", "d"}, files{}},
		{[]string{"d", "."}, files{"d/f": ""}},
		{[]string{"d/f", "d", "."}, files{"d/f": "text"}},
	} {
		d := New(Options{})
		dir := open(t, d)
		require.NoError(t, dir.Mkdir("d", 0o755))
		require.NoError(t, disk.WriteCache(dir, "d/f", []byte("text"), 0o644))
		require.NoError(t, dir.Sync(c.synced...))
		d.PowerCut("/")
		assert.Equal(t, c.want, d.Files("/"), c.synced)
		assert.ErrorIs(t, dir.Mkdir("e", 0o755), ErrKilled)
	}
}

func TestPartialPowerCutIsSeededAndKeepsRenamesWhole(t *testing.T) {
	d := New(Options{})
	require.NoError(t, d.WriteFile("/a/moved", "m"))
	dir := open(t, d)
	require.NoError(t, disk.MkdirAll(dir, "b", 0o755))
	require.NoError(t, dir.Rename("a/moved", "b/moved"))
	require.NoError(t, dir.Remove("a"))
	require.NoError(t, disk.WriteCache(dir, "new", []byte("ab"), 0o644))
	outcomes := map[string]bool{}
	for seed := range uint64(200) {
		first, second := d.Clone(), d.Clone()
		first.PartialPowerCut("/", seed)
		second.PartialPowerCut("/", seed)
		left := first.Files("/")
		require.Equal(t, left, second.Files("/"))
		require.Equal(t, "m", left["a/moved"]+left["b/moved"])
		outcomes[left["new"]] = true
	}
	assert.Equal(t, map[string]bool{"": true, "a": true, "ab": true, "a\x00": true, "\x00\x00": true}, outcomes)
	assert.Equal(t, files{"b/moved": "m", "new": "ab"}, d.Files("/"), "clones leave the original alone")
}

func TestMountsLosePowerSeparatelyAndTheUsersWritesSurvive(t *testing.T) {
	d := New(Options{})
	require.NoError(t, d.Mount("/a", MacOS))
	dir := open(t, d)
	for _, name := range []string{"a/lost", "a/log", "kept"} {
		require.NoError(t, disk.WriteCache(dir, name, []byte("x"), 0o644))
	}
	require.NoError(t, d.Append("/a/LOG", "y"))
	d.PowerCut("/a")
	assert.Equal(t, files{"a/log": "xy", "kept": "x"}, d.Files("/"))
	assert.ErrorIs(t, dir.Rename("kept", "a/kept"), syscall.EXDEV)
}

func TestHookFailsAndKills(t *testing.T) {
	d := New(Options{})
	process := d.Process(nil)
	dir, other := open(t, process), open(t, d)
	file, err := dir.Create("f", 0o644)
	require.NoError(t, err)

	process.SetHook(func(op Op) error {
		assert.Equal(t, Op{Kind: Write, Path: "/f"}, op)
		return syscall.ENOSPC
	})
	n, err := file.Write([]byte("abcd"))
	assert.Equal(t, 2, n)
	assert.ErrorIs(t, err, syscall.ENOSPC)
	assert.True(t, other.InUse("f"))

	process.SetHook(At(1, func(Op) error { return ErrKilled }))
	assert.NoError(t, dir.Rename("f", "g"))
	assert.ErrorIs(t, dir.Remove("g"), ErrKilled)
	assert.ErrorIs(t, dir.Remove("g"), ErrKilled)
	assert.True(t, process.Killed())
	assert.False(t, other.InUse("g"))
	assert.Equal(t, files{"g": "ab"}, d.Files("/"))
}

func TestPersonalities(t *testing.T) {
	for _, c := range []struct {
		personality Personality
		want        files
		mode        fs.FileMode
	}{
		{Linux, files{"Caf\u00e9": "1", "caf\u00e9": "2", "Cafe\u0301": "3", "a:b": "4"}, 0o750},
		{MacOS, files{"Caf\u00e9": "123", "a:b": "4"}, 0o750},
		{Windows, files{"Caf\u00e9": "12", "Cafe\u0301": "3"}, 0o666},
		{FAT, files{"Caf\u00e9": "12", "Cafe\u0301": "3"}, 0o755},
	} {
		d := New(Options{Personality: c.personality})
		for i, name := range []string{"/Caf\u00e9", "/caf\u00e9", "/Cafe\u0301", "/a:b"} {
			_ = d.Append(name, string(rune('1'+i)))
		}
		assert.Equal(t, c.want, d.Files("/"))
		require.NoError(t, d.Chmod("/Caf\u00e9", 0o750))
		info, err := d.Stat("/Caf\u00e9")
		require.NoError(t, err)
		assert.Equal(t, c.mode, info.Mode)
	}
}

func TestProcessesObeyPermissions(t *testing.T) {
	d := New(Options{})
	require.NoError(t, d.WriteFile("/d/f", "x"))
	require.NoError(t, d.Chmod("/d/f", 0))
	require.NoError(t, d.Chmod("/d", 0o555))
	dir := open(t, d)
	_, err := dir.Open("d/f")
	assert.ErrorIs(t, err, fs.ErrPermission)
	assert.ErrorIs(t, dir.Remove("d/f"), fs.ErrPermission)
	assert.ErrorIs(t, dir.Mkdir("d/e", 0o755), fs.ErrPermission)
	assert.ErrorIs(t, dir.Rename("d/f", "f"), fs.ErrPermission)
}

func TestTimesRepeatOnlyWithATick(t *testing.T) {
	for _, tick := range []time.Duration{0, time.Second} {
		d := New(Options{Tick: tick, Now: func() time.Time { return time.Unix(1e9, 5) }})
		require.NoError(t, d.WriteFile("/f", "a"))
		before, _ := d.Stat("/f")
		require.NoError(t, d.WriteFile("/f", "b"))
		after, _ := d.Stat("/f")
		assert.Equal(t, tick > 0, before == after)
	}
}
