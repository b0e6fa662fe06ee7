package origin

import "github.com/relic-sync/relic-sync/internal/model/text"

// fewSearches is about as many passes over a text as cost what a tally of it does.
const fewSearches = 8

// counter counts the lines of a text that have a key. Mostly it is asked about one or two, which need no tally.
type counter struct {
	content  string
	searches int
	tally    text.Tally
}

func newCounter(content string) *counter { return &counter{content: content} }

// count takes a key from keyOf, other than "".
func (c *counter) count(key string) (count int) {
	if c.searches++; c.searches == fewSearches {
		c.tally = text.TallyOf(keysOf(c.content))
	}
	if c.searches >= fewSearches {
		return c.tally.Count(key)
	}
	for raw := range text.Lines(c.content) {
		if text.Key(raw) == key {
			count++
		}
	}
	return count
}
