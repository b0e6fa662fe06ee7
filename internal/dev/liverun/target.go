package main

import (
	"os"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// A target is one laptop's copy of a file. A line that is overwritten before any service could have read it is
// beyond any tool, so the writers take turns and leave the gap. The service knows nothing of their lock.
type target struct {
	path      string
	turn      sync.Mutex
	lastWrite time.Time
}

func (t *target) read() string {
	t.turn.Lock()
	defer t.turn.Unlock()
	return string(rig.Must(os.ReadFile(t.path)))
}

func (t *target) append(text string) {
	t.turn.Lock()
	defer t.turn.Unlock()
	rig.Append(t.path, text)
	t.lastWrite = time.Now()
}

func (t *target) overwrite(text string, save saver) {
	t.turn.Lock()
	defer t.turn.Unlock()
	time.Sleep(time.Until(t.lastWrite.Add(*gap)))
	save(t.path, text)
	t.lastWrite = time.Now()
}

// A saver is a way to replace a file's text.
type saver func(path, text string)

func byTruncating(path, text string) { rig.Write(path, text) }

func byRenaming(path, text string) {
	rig.Write(path+".tmp", text)
	rig.Check(os.Rename(path+".tmp", path))
}

// tailFirst saves as OpenClaw does: what lies past the old end, then the rest over the old bytes.
func tailFirst(pause time.Duration) saver {
	return func(path, text string) {
		file := rig.Must(os.OpenFile(path, os.O_WRONLY, 0))
		defer file.Close()
		end := min(rig.Must(file.Stat()).Size(), int64(len(text)))
		rig.Must(file.WriteAt([]byte(text[end:]), end))
		time.Sleep(pause)
		rig.Must(file.WriteAt([]byte(text[:end]), 0))
		rig.Check(file.Truncate(int64(len(text))))
	}
}
