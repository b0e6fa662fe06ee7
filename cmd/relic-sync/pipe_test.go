package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommandsOutliveTheirReader(t *testing.T) {
	reader, unread, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer unread.Close()
	folder, home := t.TempDir(), t.TempDir()
	command := func(args ...string) *exec.Cmd {
		command := exec.Command("relic-sync", args...)
		command.Env = append(os.Environ(), "RELIC_SYNC_HOME="+home, "RELIC_SYNC_BRAIN="+folder, "GORACE=atexit_sleep_ms=0")
		command.Stdout = unread
		return command
	}
	endsQuietly := func(code int, args ...string) {
		var said bytes.Buffer
		run := command(args...)
		run.Stderr = &said
		_ = run.Run()
		assert.Equal(t, code, run.ProcessState.ExitCode(), args)
		assert.Empty(t, said.String(), args)
	}

	endsQuietly(exitDone, "init")
	endsQuietly(exitDone, "rm", "USER.md", "--yes")
	assert.NoFileExists(t, filepath.Join(folder, "USER.md"))
	endsQuietly(exitDone, "log")
	endsQuietly(exitDone, "rules")
	endsQuietly(exitDone, "status", "--json")

	memory, whole := filepath.Join(folder, "MEMORY.md"), []byte("# Memory\n\n- Likes rye bread [Me] | Importance: low\n")
	require.NoError(t, os.WriteFile(memory, whole, 0o644))
	endsQuietly(exitDone, "sync")
	require.NoError(t, os.WriteFile(memory, []byte("oops\n"), 0o644))
	endsQuietly(exitFailed, "check", "--json")

	service := command("run")
	require.NoError(t, service.Start())
	defer func() { _, _ = service.Process.Kill(), service.Wait() }()
	// The second put-back comes after the service has printed the first.
	for range 2 {
		require.Eventually(t, func() bool {
			now, _ := os.ReadFile(memory)
			return bytes.Equal(now, whole)
		}, time.Minute, 20*time.Millisecond)
		require.NoError(t, os.WriteFile(memory, []byte("oops\n"), 0o644))
	}
}

func TestOnlyStandardOutputMayLoseItsReader(t *testing.T) {
	assert.True(t, readerLeft(&fs.PathError{Op: "write", Path: os.Stdout.Name(), Err: syscall.EPIPE}))
	assert.False(t, readerLeft(&fs.PathError{Op: "write", Path: os.Stdout.Name(), Err: syscall.ENOSPC}))
	assert.False(t, readerLeft(&fs.PathError{Op: "write", Path: "|1", Err: syscall.EPIPE}))
}
