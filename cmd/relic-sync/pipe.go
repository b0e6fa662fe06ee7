package main

import (
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

// outliveReader makes a write to a closed pipe an error instead of the end of the process, so that head or a pager
// cannot stop the guard or cut a change short. Unlike an ignored signal, a caught one is not passed on to ssh or an editor.
func outliveReader() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// readerLeft says whether err only means that nobody reads standard output any more. A broken pipe to a remote is a failure.
func readerLeft(err error) bool {
	const brokenPipe, pipeClosing = syscall.Errno(109), syscall.Errno(232)
	failed, ok := errors.AsType[*fs.PathError](err)
	if !ok || failed.Path != os.Stdout.Name() {
		return false
	}
	return errors.Is(failed, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(failed, brokenPipe) || errors.Is(failed, pipeClosing))
}
