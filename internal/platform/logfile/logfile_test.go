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

// smallLog holds five of logLines' lines in each file.
func smallLog(t *testing.T) *Writer {
	w, err := Open(filepath.Join(t.TempDir(), "service.log"))
	require.NoError(t, err)
	w.limit = 40
	return w
}

func logLines(t *testing.T, w *Writer, from, to int) (all string) {
	for i := from; i <= to; i++ {
		line := fmt.Sprintf("line %02d\n", i)
		_, err := w.Write([]byte(line))
		require.NoError(t, err)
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
	w := smallLog(t)
	logLines(t, w, 1, 15)
	kept := logLines(t, w, 16, 22)
	require.Equal(t, kept, last(t, w.path, 100))
	require.Equal(t, "line 20\nline 21\nline 22\n", last(t, w.path, 3))
	require.Empty(t, last(t, w.path, 0))
}

func TestHugeMessageIsCutWithoutTouchingTheCallersBytes(t *testing.T) {
	w := smallLog(t)
	message := []byte(strings.Repeat("x", 100))
	n, err := w.Write(message)
	require.NoError(t, err)
	require.Equal(t, 100, n)
	require.Equal(t, strings.Repeat("x", 100), string(message))
	require.Equal(t, strings.Repeat("x", 39)+"\n", last(t, w.path, 5))
}

func TestLogStaysBoundedWhenItCannotBeRotated(t *testing.T) {
	w := smallLog(t)
	require.NoError(t, os.MkdirAll(filepath.Join(rotated(w.path), "in the way"), 0o700))
	logLines(t, w, 1, 6)
	text, err := os.ReadFile(w.path)
	require.NoError(t, err)
	require.Equal(t, "line 06\n", string(text))
}

func TestLogIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path := filepath.Join(t.TempDir(), "service.log")
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	w, err := Open(path)
	require.NoError(t, err)
	w.limit = 40
	logLines(t, w, 1, 7)
	for _, name := range []string{path, rotated(path)} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o600), info.Mode())
	}
}

func TestDeletedLogComesBackUntilClosed(t *testing.T) {
	w := smallLog(t)
	require.NoError(t, os.Remove(w.path))
	require.Empty(t, last(t, w.path, 5))
	require.Equal(t, logLines(t, w, 1, 1), last(t, w.path, 5))
	require.NoError(t, w.Close())
	_, err := w.Write([]byte("late\n"))
	require.ErrorIs(t, err, fs.ErrClosed)
}

func TestFollowMissesAndRepeatsNothingAcrossRotations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := smallLog(t)
		logLines(t, w, 1, 2)
		reader := NewReader(w.path)
		_, err := reader.Last(1)
		require.NoError(t, err)

		ctx, stop := context.WithCancel(t.Context())
		var got strings.Builder
		done := make(chan error)
		go func() { done <- reader.Follow(ctx, &got) }()
		want := ""
		for i := 3; i < 30; i += 4 {
			want += logLines(t, w, i, i+3)
			time.Sleep(followEvery)
			synctest.Wait()
		}
		stop()
		require.NoError(t, <-done)
		require.Equal(t, want, got.String())
	})
}
