package folder

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func realFolder(t testing.TB) *Folder {
	f := New(Options{System: disk.OS, Path: filepath.Join(t.TempDir(), "brain"), ID: "b1"})
	require.NoError(t, f.Mark())
	return f
}

func TestAppendsRacingWithSwapsOnTheRealDisk(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("os.OpenFile does not let an open file be moved there")
	}
	const lines, swaps = 2000, 30
	f, blobs := realFolder(t), &brain.MemoryBlobs{}
	log := filepath.Join(f.options.Path, "log")
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		for i := range lines {
			file, err := os.OpenFile(log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
			assert.NoError(t, err)
			fmt.Fprintf(file, "line %d\n", i)
			file.Close()
		}
	}()
	for i := range swaps {
		id, _ := blobs.PutBlob(fmt.Appendf(nil, "swap %d\n", i))
		_, err := f.Apply(ApplyRequest{
			Changes: []brain.Change{{Path: "log", New: brain.File{ID: id}}}, Force: map[string]bool{"log": true}, Blobs: blobs,
		})
		require.NoError(t, err)
	}
	<-finished

	all, err := os.ReadFile(log)
	require.NoError(t, err)
	late, _, err := f.LateWrites(nil, blobs)
	require.NoError(t, err)
	for _, write := range late {
		data, _ := blobs.ReadBlob(write.Written.ID)
		all = append(all, data...)
	}
	assert.Equal(t, lines, bytes.Count(all, []byte("line ")))
}

func TestARoundOnTheRealDisk(t *testing.T) {
	f, blobs := realFolder(t), &brain.MemoryBlobs{}
	changes := generated(blobs, 300, 100)
	if testing.Short() {
		changes = changes[:20]
	}
	applied, err := f.Apply(ApplyRequest{Changes: changes, Blobs: blobs})
	require.NoError(t, err)
	require.Len(t, applied.Done, len(changes))

	soul := filepath.Join(f.options.Path, nfd)
	require.NoError(t, os.WriteFile(soul, []byte("soul"), 0o444))
	huge, err := os.Create(filepath.Join(f.options.Path, "huge"))
	require.NoError(t, err)
	require.NoError(t, huge.Truncate(brain.MaxFileSize+1))
	require.NoError(t, huge.Close())
	found, problems, err := f.Scan(ScanRequest{Known: listOf(changes), Roots: []string{""}, Scope: scopeOf(blobs)})
	require.NoError(t, err)
	assert.Equal(t, files{"huge": errTooLarge.Error()}, messages(problems))
	require.Equal(t, []brain.Change{{Path: nfc, New: brain.File{ID: brain.BlobID([]byte("soul"))}}}, found)

	_, err = f.Apply(ApplyRequest{Changes: []brain.Change{{Path: nfc, Old: found[0].New, New: changes[0].New}}, Blobs: blobs})
	require.NoError(t, err)
	info, err := os.Stat(soul)
	require.NoError(t, err)
	assert.Zero(t, info.Mode()&0o222)
	assert.NotEqual(t, int64(len("soul")), info.Size())

	f.options.Now = func() time.Time { return time.Now().Add(2 * quietPeriod) }
	_, _, err = f.LateWrites(nil, blobs)
	require.NoError(t, err)
	left, err := os.ReadDir(filepath.Join(f.options.Path, stagingPath))
	require.NoError(t, err)
	assert.Empty(t, left)
}

// generated makes new files in sorted order, a hundred to a folder.
func generated(blobs brain.Blobs, count, size int) []brain.Change {
	changes := make([]brain.Change, count)
	for i := range changes {
		id, _ := blobs.PutBlob(fmt.Appendf(nil, "%d %s", i, strings.Repeat("x", size)))
		changes[i] = brain.Change{Path: fmt.Sprintf("SESSIONS/%04d/talk-%06d.md", i/100, i), New: brain.File{ID: id}}
	}
	return changes
}

// listTree walks without allocating, so that a benchmark shows the scan's own cost.
type listTree struct {
	brain.Tree
	changes []brain.Change
}

func listOf(changes []brain.Change) brain.Tree { return listTree{changes: changes} }

func (l listTree) Walk(root string, visit func(string, brain.File) error) error {
	for _, change := range l.changes {
		if brain.Within(change.Path, root) {
			if err := visit(change.Path, change.New); err != nil {
				return err
			}
		}
	}
	return nil
}

func BenchmarkScan(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			f, blobs := realFolder(b), &brain.MemoryBlobs{}
			changes := generated(blobs, count, 100)
			_, err := f.Apply(ApplyRequest{Changes: changes, Blobs: blobs})
			require.NoError(b, err)
			scan := func(name, root string, known []brain.Change, prepare func()) {
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						prepare()
						found, _, err := f.Scan(ScanRequest{Known: listOf(known), Roots: []string{root}, Scope: scopeOf(blobs)})
						require.NoError(b, err)
						require.Empty(b, found)
					}
				})
			}
			scan("cold", "", changes, func() { f.cache = nil })
			scan("warm", "", changes, func() {})
			scan("one file", changes[0].Path, changes[:1], func() {})
		})
	}
}

func BenchmarkApplyJoin(b *testing.B) {
	blobs := &brain.MemoryBlobs{}
	changes := generated(blobs, 10_000, 7000)
	for b.Loop() {
		applied, err := realFolder(b).Apply(ApplyRequest{Changes: changes, Blobs: blobs})
		require.NoError(b, err)
		require.Len(b, applied.Done, len(changes))
	}
}

func BenchmarkApplyOneFile(b *testing.B) {
	f, blobs := realFolder(b), &brain.MemoryBlobs{}
	versions, change := generated(blobs, 2, 7000), brain.Change{Path: "MEMORY.md"}
	for i := 0; b.Loop(); i++ {
		change.Old, change.New = change.New, versions[i%2].New
		applied, err := f.Apply(ApplyRequest{Changes: []brain.Change{change}, Blobs: blobs})
		require.NoError(b, err)
		require.Len(b, applied.Done, 1)
	}
}
