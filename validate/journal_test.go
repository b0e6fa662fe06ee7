package validate

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

const (
	day     = "memory/2030-01-05.md"
	dayNote = "# Saturday\n\n## Done\n- Pruned the old pear tree\n- Ordered forty stakes\n\n## To do\n- [ ] Net the cherries\n- [ ] Call the vet about Biscuit\n"
)

func TestADaysNoteMayBeEdited(t *testing.T) {
	for name, text := range map[string]string{
		"a line in the middle":  edit(dayNote, "stakes\n", "stakes\n- Mended the gate\n"),
		"every line reworded":   strings.NewReplacer("[ ]", "[x]", "forty", "fifty", "old ", "").Replace(dayNote),
		"half of it dropped":    upTo(dayNote, "\n## To do"),
		"all headings changed":  strings.NewReplacer("Saturday", "5 January", "Done", "Finished", "To do", "Open").Replace(dayNote),
		"saved on Windows":      windows(dayNote),
		"saved as UTF-16":       utf16(dayNote),
		"the last line changed": edit(dayNote, "Call the vet about Biscuit", "Buy lime"),
	} {
		t.Run(name, func(t *testing.T) { newBrain(t, "openclaw", files{day: dayNote}).accepts(day, text) })
	}
}

func TestATextWrittenOverADaysNoteIsKeptBesideIt(t *testing.T) {
	for name, text := range map[string]string{
		"one line":               "- Frost is due tonight\n",
		"the same headings":      "# Saturday\n\n## Done\n- Swept the yard\n\n## To do\n- [ ] Net the cherries\n",
		"alike, but another day": strings.NewReplacer("Saturday", "Sunday", "Done", "A", "To do", "B", "e", "ee").Replace(dayNote),
	} {
		for _, profileName := range []string{"openclaw", "generic"} {
			b := newBrain(t, profileName, files{day: dayNote})
			assert.True(t, b.save(day, text).Rejected, name)
			assert.Equal(t, files{day: dayNote, brain.KeptCopy(day, brain.BlobID([]byte(text))): text}, b.files(), name)
		}
	}
	b := newBrain(t, "openclaw", files{day: dayNote})
	b.refuses(day, "")
	b.refuses(day, upTo(dayNote, "- Ordered"))
}

func TestOneLineDoesNotRewordMany(t *testing.T) {
	b := newBrain(t, "openclaw", files{day: numbered("- Picked basket number %d\n", 9)})
	assert.True(t, b.save(day, "- Picked basket number 10\n").Rejected)
}

func TestAStaleCopyOfADaysNoteDropsNothing(t *testing.T) {
	const theirs, ours = "- The lane is flooded\n", "- Bought two goats\n"
	b := newBrain(t, "openclaw", files{day: dayNote})
	b.sync(day, dayNote+theirs)
	b.save(day, edit(dayNote, "[ ] Net", "[x] Net")+ours)
	assert.Equal(t, edit(dayNote, "[ ] Net", "[x] Net")+theirs+ours, b.text(day))
}
