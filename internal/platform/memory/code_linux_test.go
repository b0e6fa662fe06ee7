package memory

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatCanBeReadAgainIsReleased(t *testing.T) {
	listed := func(start int, access, file string, changed, swapped int) string {
		return fmt.Sprintf("%x-%x %s 00000000 fe:00 12    %s\nRss:   8 kB\nAnonymous:   %d kB\nSwap:   %d kB\nSwapPss:   0 kB\n",
			start, start+0x1000, access, file, changed, swapped)
	}
	const program = "/opt/my tools/relic-sync"
	smaps := listed(0x1000, "r-xp", program, 0, 0) + listed(0x2000, "r--p", program, 0, 0) +
		listed(0x3000, "r--p", program, 4, 0) + listed(0x4000, "r--p", program, 0, 4) + listed(0x5000, "rw-p", program, 0, 0) +
		listed(0x6000, "r-xp", "/lib/libc.so.6", 0, 0) + listed(0x7000, "r--p", "", 0, 0)
	assert.Equal(t, []mapping{{0x1000, 0x2000}, {0x2000, 0x3000}}, unchangedMappings(smaps, program))
}

func TestTheProgramRunsOnAfterItsCodeIsReleased(t *testing.T) {
	ReleaseCode()
	assert.NotEmpty(t, ownMappings())
}
