package memory

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// ReleaseCode unmaps the program's code and constants, most of which a service needs once or never: Linux maps the
// neighbours of each page that is used. What is needed again is mapped again, from the page cache.
func ReleaseCode() {
	for _, m := range ownMappings() {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED)
	}
}

type mapping struct{ start, end uintptr }

var ownMappings = sync.OnceValue(func() []mapping {
	program, err := os.Executable()
	if err != nil {
		return nil
	}
	listing, _ := os.ReadFile("/proc/self/smaps")
	return unchangedMappings(string(listing), program)
})

// unchangedMappings lists the read-only mappings of a file that hold nothing but its bytes. The loader writes to
// others before it makes them read-only, and that would be lost.
func unchangedMappings(smaps, file string) (all []mapping) {
	var current mapping
	isReadOnly := false
	for line := range strings.Lines(smaps) {
		var next mapping
		var access string
		var changed int
		if _, err := fmt.Sscanf(line, "%x-%x %s", &next.start, &next.end, &access); err == nil {
			current, isReadOnly = next, !strings.Contains(access, "w") && strings.HasSuffix(line, " "+file+"\n")
		} else if _, err := fmt.Sscanf(line, "Anonymous: %d kB", &changed); err == nil && changed > 0 {
			isReadOnly = false
		} else if _, err := fmt.Sscanf(line, "Swap: %d kB", &changed); err == nil && changed == 0 && isReadOnly {
			all = append(all, current)
		}
	}
	return all
}
