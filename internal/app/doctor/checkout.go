package doctor

import (
	"path"
	"regexp"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/checkout"
)

// enclosing is someone else's git working copy, with the brain in it.
type enclosing struct {
	*checkout.Checkout
	// brain is the brain's path below Root.
	brain string
}

func enclosingCheckout(brain string) (enclosing, bool) {
	around := checkout.Around(disk.OS, brain)
	if around == nil {
		return enclosing{}, false
	}
	below, _ := disk.Relative(around.Root, brain)
	return enclosing{around, below}, true
}

var globCharacter = regexp.MustCompile(`[\\*?\[]`)

// pattern is the ignore rule that covers the whole brain.
func (c enclosing) pattern() string {
	if c.brain == "" {
		return "/*"
	}
	return "/" + globCharacter.ReplaceAllString(c.brain, `\$0`) + "/"
}

// exposed sorts out the brain's files that git would commit. An index that cannot be read counts as empty.
func (c enclosing) exposed(files []string) (tracked, unignored []string, err error) {
	index, err := c.Index()
	ignores := c.Ignores()
	for _, file := range files {
		name := path.Join(c.brain, file)
		if _, found := index[name]; found {
			tracked = append(tracked, file)
		} else if !ignores.Hides(name) {
			unignored = append(unignored, file)
		}
	}
	return tracked, unignored, err
}
