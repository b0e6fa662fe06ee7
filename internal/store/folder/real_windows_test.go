package folder

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

func openSharing(path string, share uint32) (windows.Handle, error) {
	return windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_WRITE, share, nil, windows.OPEN_EXISTING, 0, 0)
}

// This is how cmd.exe and .NET append.
func TestAWriterThatSharesOnlyReadingNeverFails(t *testing.T) {
	f := realFolder(t)
	log := filepath.Join(f.options.Path, "log")
	require.NoError(t, os.WriteFile(log, []byte("text"), 0o644))
	var finished atomic.Bool
	var guard sync.WaitGroup
	guard.Go(func() {
		defer finished.Store(true)
		for range 20 {
			_, _, err := f.Scan(ScanRequest{Known: brain.MapTree{}, Roots: []string{"log"}, Scope: scopeOf(&brain.MemoryBlobs{})})
			assert.NoError(t, err)
			assert.NoError(t, f.Sync([]brain.Change{{Path: "log"}}))
		}
	})
	defer guard.Wait()
	for !finished.Load() {
		handle, err := openSharing(log, windows.FILE_SHARE_READ)
		require.NoError(t, err)
		require.NoError(t, windows.CloseHandle(handle))
	}
}

func TestASharingViolationIsNoFaultOfTheDisk(t *testing.T) {
	f := realFolder(t)
	log := filepath.Join(f.options.Path, "log")
	require.NoError(t, os.WriteFile(log, []byte("text"), 0o644))
	handle, err := openSharing(log, 0)
	require.NoError(t, err)
	defer windows.CloseHandle(handle)
	_, problems, err := f.Scan(ScanRequest{Known: brain.MapTree{}, Roots: []string{""}, Scope: scopeOf(&brain.MemoryBlobs{})})
	require.NoError(t, err)
	assert.Contains(t, messages(problems)["log"], "another program has it open")
}
