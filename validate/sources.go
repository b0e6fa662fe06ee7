package validate

import (
	"bytes"
	"iter"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
)

// recentVersions is how far back the guard looks for the version that a writer saw.
const recentVersions = 20

// sources is all that a judge reads and writes. A failure voids every verdict.
type sources struct {
	brain.Access
	before brain.Tree
	past   Past
	// parsed holds the few versions that the write being judged is compared in, since a large ledger is slow to parse.
	parsed []parsedVersion
}

type parsedVersion struct {
	data []byte
	doc  *markdown.Document
}

// mostParsedVersions covers the old version, the write and one more.
const mostParsedVersions = 3

// parse returns a Document that callers share, and must not change.
func (s *sources) parse(data []byte) *markdown.Document {
	if at := slices.IndexFunc(s.parsed, func(p parsedVersion) bool { return bytes.Equal(p.data, data) }); at >= 0 {
		return s.parsed[at].doc
	}
	doc := markdown.Parse(data)
	s.parsed = append(s.parsed[:min(len(s.parsed), mostParsedVersions-1)], parsedVersion{data, doc})
	return doc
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

// template is read from before the change, so that a write cannot make its own placeholders.
func (s *sources) template(path string) markdown.Template {
	return markdown.ParseTemplate(s.readBefore(markdown.TemplatePath(path)))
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
