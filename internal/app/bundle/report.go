package bundle

import (
	"cmp"
	"path"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// A category is one of Relic's seven kinds of memory, or none of them.
type category int

const (
	soulCategory category = iota
	userCategory
	memoryCategory
	skills
	projects
	sessions
	archive
	otherFiles
)

var categoryNames = [...]string{soulFile, userFile, memoryFile, "SKILLS/", "PROJECTS/", "SESSIONS/", "ARCHIVE/", "other files"}

// categoryOf also knows the other profiles' names for the same things.
func categoryOf(name string) category {
	top, _, inFolder := strings.Cut(name, "/")
	if inFolder {
		top += "/"
	}
	switch top {
	case soulFile, "IDENTITY.md", personaFile:
		return soulCategory
	case userFile:
		return userCategory
	case memoryFile, factsFile:
		return memoryCategory
	case "SKILLS/", "skills/":
		return skills
	case "PROJECTS/", "notes/":
		return projects
	case "SESSIONS/", "journal/", "memory/":
		return sessions
	case brain.ArchiveDir + "/":
		return archive
	}
	return otherFiles
}

// topicOf names the skill or project that a file belongs to; "" for the README of them all.
func topicOf(name string) string {
	_, rest, _ := strings.Cut(name, "/")
	topic, _, inFolder := strings.Cut(rest, "/")
	switch {
	case inFolder:
		return topic
	case isReadme(topic):
		return ""
	}
	return strings.TrimSuffix(topic, path.Ext(topic))
}

func isReadme(name string) bool { return strings.EqualFold(path.Base(name), "README.md") }

// Tally is what an import brings in one category. An item is a memory in MEMORY.md, and elsewhere a file.
type Tally struct {
	Category string
	// Items counts what the import holds, and New what the brain gains or has changed.
	Items, New int
}

// Tallies lists all seven categories, even the empty ones, and then any other files.
func (im *Import) Tallies(edits brain.Edits) ([]Tally, error) {
	tallies := make([]Tally, len(categoryNames))
	for c, name := range categoryNames {
		tallies[c].Category = name
	}
	for name := range im.incoming {
		tallies[categoryOf(name)].Items++
	}
	for name := range edits {
		tallies[categoryOf(name)].New++
	}
	if tallies[otherFiles].Items == 0 {
		tallies = tallies[:otherFiles]
	}
	if im.Converted {
		tallies[memoryCategory].Items = im.facts
	}
	return tallies, im.countMemories(&tallies[memoryCategory], cmp.Or(edits[memoryFile], im.local[memoryFile]))
}

// countMemories counts entries in place of files, where the import's ledger has any.
func (im *Import) countMemories(t *Tally, merged brain.File) error {
	versions, err := brain.ReadAll(im.blobs, im.local[memoryFile], im.incoming[memoryFile], merged)
	if err != nil {
		return err
	}
	local, incoming, result := versions[0], versions[1], versions[2]
	if entries := len(markdown.AddedEntries(nil, incoming)); entries > 0 {
		t.New = len(markdown.AddedEntries(local, result))
		if !im.Converted {
			t.Items = entries
		}
	}
	return nil
}

// Notable lists the brain's files that edits change, and the copies that they make of versions that clash.
func (im *Import) Notable(edits brain.Edits) (changed, copies []string) {
	for _, name := range sortedPaths(brain.MapTree(edits)) {
		if im.local[name].Exists() {
			changed = append(changed, name)
		} else if !im.incoming[name].Exists() {
			copies = append(copies, name)
		}
	}
	return changed, copies
}
