package validate

import (
	"iter"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/origin"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// sources is all that a judge reads and writes. A failure voids every verdict.
type sources struct {
	brain.Access
	before brain.Tree
	past   Past
}

func (s *sources) fileBefore(path string) brain.File { return s.File(s.before, path) }

func (s *sources) readBefore(path string) []byte { return s.Read(s.fileBefore(path).ID) }

// versions yields at most limit versions of path, newest first.
func (s *sources) versions(path string, limit int) iter.Seq[brain.ID] {
	return func(yield func(brain.ID) bool) {
		count := 0
		for id, err := range s.past.Versions(path) {
			s.Note(err, "the history of "+path)
			if count++; s.Err != nil || !id.IsZero() && !yield(id) || count == limit {
				return
			}
		}
	}
}

// datedPast is a Past that knows when versions were replaced, and whether a change was written to a folder here.
type datedPast interface {
	Folder(path string) (origin.Folder, bool)
	Earlier(path string, expired bool) ([]origin.Version, error)
}

// folder returns what is known about the folder that a change was written to. Of a commit, nothing is.
func (s *sources) folder(c brain.Change) (folder origin.Folder, isLocal bool) {
	if past, known := s.past.(datedPast); known {
		if folder, isLocal = past.Folder(c.Path); isLocal {
			// A file from a backup or another checkout has missed nothing if it has just the text that it replaces.
			folder.Backdated = folder.Backdated && !text.Same(s.Read(folder.Held.ID), s.Read(c.New.ID))
			return folder, true
		}
	}
	folder = origin.Folder{Held: c.Old}
	for _, id := range s.past.BeforeSync(c.Path) {
		folder.Replaced = append(folder.Replaced, origin.Replacement{ID: id, Removes: true})
	}
	return folder, len(folder.Replaced) > 0
}

// earlier lists the versions that a writer may have read, newest first, with or without those that are out of reach.
func (s *sources) earlier(path string, expired bool) (versions []origin.Version) {
	if past, known := s.past.(datedPast); known {
		versions, err := past.Earlier(path, expired)
		s.Note(err, "the history of "+path)
		return versions
	}
	ids := s.past.BeforeSync(path)
	if expired {
		ids = slices.Collect(s.versions(path, -1))
	}
	for _, id := range ids {
		versions = append(versions, origin.Version{ID: id, BySync: !expired})
	}
	return versions
}

// readEarlier returns nil for a version that cannot be read. It may have been in no commit, and dropped by git gc.
func (s *sources) readEarlier(id brain.ID) []byte {
	data, _ := s.Blobs.ReadBlob(id)
	return data
}

// template is read from before the change, so that a write cannot make its own placeholders.
func (s *sources) template(path string, old []byte) markdown.Template {
	return markdown.ParseTemplate(s.readBefore(markdown.TemplatePath(path)), old)
}

// noPast is the history of a brain with one commit.
type noPast struct{ tree brain.Tree }

func (p noPast) Versions(path string) iter.Seq2[brain.ID, error] {
	file, err := p.tree.File(path)
	return func(yield func(brain.ID, error) bool) { yield(file.ID, err) }
}

func (noPast) RecentArchives() ([]string, error) { return nil, nil }
func (noPast) IsScratch(string) (bool, error)    { return false, nil }
func (noPast) BeforeSync(string) []brain.ID      { return nil }
