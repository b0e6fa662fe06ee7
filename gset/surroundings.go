package gset

import (
	"maps"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// surroundings is what a merge of one file needs to know about the others.
type surroundings struct {
	template markdown.Template
	// archived holds, for each side of a ledger with no base, those of its lines that the other side has archived.
	archived [2]gists
	// baseIsKept is set if a side keeps the base as a copy, so that its file is another document and not an edit.
	baseIsKept bool
}

// gists is a set of lines, however they are formatted.
type gists map[string]bool

func (g gists) has(key string) bool { return len(g) > 0 && g[markdown.Gist(key)] }

// surroundingsOf reads only what the file's rule needs.
func (m *treeMerge) surroundingsOf(row profile.Row, name string, base brain.File, v versions) surroundings {
	joinsLedgers := row.Rule == profile.Ledger && !base.Exists()
	around := surroundings{template: markdown.Template{}}
	for side, tree := range m.trees {
		if joinsLedgers || row.Rule == profile.Identity {
			maps.Copy(around.template, markdown.ParseTemplate(m.Read(m.File(tree, markdown.TemplatePath(name)).ID), v.sides[side]))
		}
		if joinsLedgers {
			around.archived[side] = m.archivedLines(other(side), v.sides[side])
		}
		if row.Rule == profile.Archive && base.Exists() && m.File(tree, brain.KeptCopy(name, base.ID)).Exists() {
			around.baseIsKept = true
		}
	}
	return around
}

// archivedLines returns the gists of ledger's lines that a side has in its archive. It holds one archive file at a time.
func (m *treeMerge) archivedLines(side int, ledger []byte) gists {
	wanted, archived := markdown.Gists(ledger), gists{}
	m.Walk(m.trees[side], brain.ArchiveDir, func(_ string, file brain.File) {
		for gist := range markdown.Gists(m.Read(file.ID)) {
			if wanted[gist] {
				archived[strings.Clone(gist)] = true
			}
		}
	})
	return archived
}
