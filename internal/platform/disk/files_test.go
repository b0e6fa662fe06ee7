package disk_test

import (
	"syscall"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWriteFileIsAllOrNothingAtEveryStep(t *testing.T) {
	for _, fault := range []error{disktest.ErrKilled, syscall.ENOSPC} {
		for step, finished := 0, false; !finished; step++ {
			fake := disktest.New(disktest.Options{})
			require.NoError(t, fake.WriteFile("/d/f", "old text"))
			process := fake.Process(nil)
			dir, err := process.OpenDir("/d")
			require.NoError(t, err)
			process.SetHook(disktest.At(step, func(disktest.Op) error { return fault }))
			finished = disk.WriteFile(dir, "f", []byte("new text"), 0o644) == nil

			for seed := range uint64(20) {
				cut := fake.Clone()
				cut.PartialPowerCut("/", seed)
				after, err := cut.OpenDir("/d")
				require.NoError(t, err)
				require.NoError(t, disk.SweepTemp(after, "."))
				if files := cut.Files("/d"); finished || files["f"] != "old text" {
					assert.Equal(t, map[string]string{"f": "new text"}, files)
				} else {
					assert.Len(t, files, 1)
				}
			}
		}
	}
}

func TestMakeDirIsDurable(t *testing.T) {
	fake := disktest.New(disktest.Options{})
	dir, err := disk.MakeDir(fake, "/a/b", 0o700)
	require.NoError(t, err)
	require.NoError(t, disk.MkdirAll(dir, "c/d", 0o700))
	fake.PowerCut("/")
	assert.NoError(t, failure(fake.OpenDir("/a/b/c/d")))
}
