package origin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

// find searches a file's versions, oldest first, and returns what was seen and how many of them were read.
func find(w Write, history ...string) (seen string, reads int) {
	var versions []Version
	texts := map[brain.ID][]byte{}
	for _, text := range history {
		id := brain.BlobID([]byte(text))
		texts[id], versions = []byte(text), append([]Version{{ID: id, Size: int64(len(text))}}, versions...)
	}
	w.Held = []byte(history[len(history)-1])
	found, isStale := w.Find(versions, func(id brain.ID) []byte {
		reads++
		return texts[id]
	})
	if !isStale {
		return string(w.Held), reads
	}
	return string(found.Data), reads
}

func TestFind(t *testing.T) {
	const (
		first  = "# Orchard\n\n*Entries: 2*\n- Pears ripen in August\n- The well runs dry in July\n"
		second = first + "- Bees arrive on Friday\n"
		third  = second + "- 西边的篱笆需要修理\n"
		mine   = "- Bought a new ladder\n"
	)
	for name, c := range map[string]struct{ written, seen string }{
		"adds to the current one":   {third + mine, third},
		"adds to the first":         {first + mine, first},
		"adds to the second":        {second + mine, second},
		"has another count":         {strings.Replace(first, "2*", "3*", 1) + mine, first},
		"has other line endings":    {strings.ReplaceAll(second+mine, "\n", "\r\n"), second},
		"has the last line":         {strings.Replace(third, "- Bees arrive on Friday\n", mine, 1), third},
		"rewords the last line":     {strings.Replace(third, "西边", "东边", 1), third},
		"is another text":           {"# Vineyard\n" + mine, third},
		"edits a line of the first": {strings.Replace(first, "July", "June", 1), first},
	} {
		seen, _ := find(Write{Written: []byte(c.written)}, first, second, third)
		assert.Equal(t, c.seen, seen, name)
	}
}

func TestTurnsOfALogMayBeAlike(t *testing.T) {
	const log = "Ada: when do we prune?\nBo: in winter\n"
	turn := func(n int) string { return fmt.Sprintf("Ada: and tree number %d?\nBo: ok\n---\n", n) }
	seen, _ := find(Write{Written: []byte(log + turn(2)), Illegal: true, InLog: true}, log, log+turn(1))
	assert.Equal(t, log, seen)
}

func TestOnlyVersionsOfALikelySizeAreRead(t *testing.T) {
	history := []string{"# Harvest\n"}
	for n := range 1000 {
		history = append(history, history[n]+fmt.Sprintf("- Basket %d is full of pears\n", n))
	}
	seen, reads := find(Write{Written: []byte(history[3] + "- It rains\n")}, history...)
	assert.Equal(t, history[3], seen)
	assert.Less(t, reads, 20)
}
