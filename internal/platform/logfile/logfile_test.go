package logfile

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// smallLimit holds five of logLines' lines in each file.
const smallLimit = 40

func smallLog(t *testing.T) string { return filepath.Join(t.TempDir(), "service.log") }

func logLines(t *testing.T, path string, from, to int) (all string) {
	for i := from; i <= to; i++ {
		line := fmt.Sprintf("line %02d\n", i)
		require.NoError(t, appendWithin(smallLimit, path, line))
		all += line
	}
	return all
}

func last(t *testing.T, path string, lines int) string {
	text, err := NewReader(path).Last(lines)
	require.NoError(t, err)
	return string(text)
}

func TestOnlyTwoFilesAreKept(t *testing.T) {
	path := smallLog(t)
	logLines(t, path, 1, 15)
	kept := logLines(t, path, 16, 22)
	require.Equal(t, kept, last(t, path, 100))
	require.Equal(t, "line 20\nline 21\nline 22\n", last(t, path, 3))
	require.Empty(t, last(t, path, 0))
}

func TestHugeMessageIsCut(t *testing.T) {
	path := smallLog(t)
	require.NoError(t, appendWithin(smallLimit, path, strings.Repeat("x", 100)))
	require.Equal(t, strings.Repeat("x", 39)+"\n", last(t, path, 5))
}

func TestLogStaysBoundedWhenItCannotBeRotated(t *testing.T) {
	path := smallLog(t)
	require.NoError(t, os.MkdirAll(filepath.Join(rotated(path), "in the way"), 0o700))
	logLines(t, path, 1, 6)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "line 06\n", string(text))
}

func TestLogIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path := filepath.Join(t.TempDir(), "service.log")
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	logLines(t, path, 1, 7)
	for _, name := range []string{path, rotated(path)} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o600), info.Mode())
	}
}

func TestDeletedLogComesBack(t *testing.T) {
	path := smallLog(t)
	logLines(t, path, 1, 2)
	require.NoError(t, os.Remove(path))
	require.Empty(t, last(t, path, 5))
	require.Equal(t, logLines(t, path, 1, 1), last(t, path, 5))
}

func TestFollowMissesAndRepeatsNothingAcrossRotations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := smallLog(t)
		logLines(t, path, 1, 2)
		reader := Merge(func() map[string]string { return map[string]string{path: ""} })
		_, err := reader.Last(1)
		require.NoError(t, err)

		ctx, stop := context.WithCancel(t.Context())
		var got strings.Builder
		done := make(chan error)
		go func() { done <- reader.Follow(ctx, &got) }()
		want := ""
		for i := 3; i < 30; i += 4 {
			want += logLines(t, path, i, i+3)
			time.Sleep(followEvery)
			synctest.Wait()
		}
		stop()
		require.NoError(t, <-done)
		require.Equal(t, want, got.String())
	})
}
