package validate

import (
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// checkPins holds a write against the words that the owner has pinned in the file, whatever its rule.
func (j *judge) checkPins(w write) ruling {
	lost := markdown.LostPins(profile.PinnedIn(j.rules, w.Path), w.old, w.next)
	if len(lost) == 0 {
		return ruling{}
	}
	return ruling{
		reason: "it takes out words that the owner has pinned: " + quotePins(lost),
		advice: "Keep those words as they are and make your other edits again. If they should change, tell the owner.",
	}
}

// keepPinnedFile puts back a file with pinned words that was deleted or moved.
func (j *judge) keepPinnedFile(c change) {
	pinned := profile.PinnedIn(j.rules, c.Path)
	if len(pinned) == 0 || c.New.Exists() {
		return
	}
	if lost := markdown.LostPins(pinned, j.Read(c.Old.ID), nil); len(lost) > 0 {
		c.reject("the file was deleted or moved, with words that the owner has pinned: "+quotePins(lost),
			"Leave this file where it is. If it should go, tell the owner.")
	}
}

func quotePins(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = `"` + plain.Excerpt(text) + `"`
	}
	return plain.Some(quoted)
}
