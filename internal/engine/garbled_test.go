package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rest lets the service deal with all that was written to the file.
func (p *laptop) rest(name string) {
	for range 8 {
		p.notice(name)
		p.wait(500 * time.Millisecond)
	}
}

func TestStreamMayStopInsideACharacter(t *testing.T) {
	line := entry("喝茶😀")
	for _, name := range []string{memory, session, skill} {
		for _, isMerged := range []bool{false, true} {
			a, b := newLab(t).pair()
			for i, part := range []string{line[:3], line[3:7], line[7:11], line[11:]} {
				a.append(name, part)
				a.rest(name)
				if converge(a, b); isMerged && i == 1 && name != skill {
					b.append(name, oboe)
					converge(b, a)
				}
			}
			assert.Contains(t, b.read(name), "\n"+line, name)
			assert.Zero(t, text.GarbageIn([]byte(b.read(name))), name)
			assert.Empty(t, append(a.rejected(), b.rejected()...), name)
		}
	}
}

func TestGarbledAppendCostsNoOtherLine(t *testing.T) {
	for _, garbage := range []string{string(text.UTF16LE.EncodePart("- Walks\r\n")), "- caf\xe9\n", "- tool: \uFFFD\n"} {
		for _, name := range []string{memory, session, skill} {
			for _, isHeldOpen := range []bool{false, true} {
				a := newLab(t).alone()
				a.append(name, strings.Repeat("A long file does not look binary.\n", 300))
				a.sync()
				old := a.read(name)
				file, err := a.disk.Hold(a.path(name))
				require.NoError(t, err)
				file.WriteAt(nuts+garbage, len(old))
				if isHeldOpen {
					a.rest(name)
					a.sync()
				}
				a.notice(name)
				file.WriteAt(oboe, len(old+nuts+garbage))
				file.Close()
				a.rest(name)
				a.sync()
				assert.Equal(t, nuts+oboe, strings.TrimPrefix(strings.Replace(a.read(name), "Entries: 5", "Entries: 3", 1), old), "%s %q", name, garbage)
				assert.Len(t, a.rejected(), 1, "%s %q %t", name, garbage, isHeldOpen)
			}
		}
	}
}

func TestGarbledVersionMergesAndMayBeMended(t *testing.T) {
	garbage := string(text.UTF16LE.EncodePart("- Walks\r\n"))
	a, b := newLab(t).pair()
	require.NoError(t, a.ownerWrites(memory, a.read(memory)+garbage))
	b.append(memory, oboe)
	converge(a, b)
	requireOnce(t, b, memory, "oboe")
	b.replace(memory, strings.TrimSuffix(garbage, "\x00"), "- Walks\n")
	b.replace(memory, "\x00", "")
	converge(b, a)
	requireOnce(t, a, memory, "oboe", "- Walks\n")
	assert.NotContains(t, a.read(memory), "\x00")
	assert.Empty(t, append(a.rejected(), b.rejected()...))
}
