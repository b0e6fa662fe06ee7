package gset

import (
	"maps"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// surroundings is what a merge of one file needs to know about the others.
type surroundings struct {
	template markdown.Template
	// archived holds, for each side of a ledger with no base, those of its lines that the other side has archived.
	archived [2]map[string]bool
	// setAside is set if a side keeps the base as a copy, so that its file is another document and not an edit.
	setAside bool
}

// surroundingsOf reads only what the file's rule needs.
func (m *treeMerge) surroundingsOf(row profile.Row, name string, base brain.File, v versions) (around surroundings, err error) {
	joinsLedgers := row.Rule == profile.Ledger && !base.Exists()
	around.template = markdown.Template{}
	for _, side := range bothSides {
		if joinsLedgers || row.Rule == profile.Identity {
			if err := m.readTemplate(side, name, around.template); err != nil {
				return around, err
			}
		}
		if joinsLedgers {
			if around.archived[side], err = m.archivedLines(other(side), v.sides[side]); err != nil {
				return around, err
			}
		}
		if row.Rule == profile.Archive && base.Exists() {
			kept, err := m.trees[side].File(brain.KeptCopy(name, base.ID))
			if err != nil {
				return around, err
			}
			around.setAside = around.setAside || kept.Exists()
		}
	}
	return around, nil
}

func (m *treeMerge) readTemplate(side int, name string, into markdown.Template) error {
	file, err := m.trees[side].File(markdown.TemplatePath(name))
	if err != nil {
		return err
	}
	data, err := m.blobs.ReadBlob(file.ID)
	maps.Copy(into, markdown.ParseTemplate(data))
	return err
}

// archivedLines returns the lines of ledger that a side has in its archive. It holds one archive file at a time.
func (m *treeMerge) archivedLines(side int, ledger []byte) (map[string]bool, error) {
	wanted, archived := map[string]bool{}, map[string]bool{}
	for _, key := range readLines(ledger, outline).keys {
		wanted[key] = true
	}
	err := m.trees[side].Walk(brain.ArchiveDir, func(_ string, file brain.File) error {
		data, err := m.blobs.ReadBlob(file.ID)
		content, _ := decode(data)
		for raw := range text.Lines(content) {
			if key := text.Key(raw); wanted[key] {
				archived[strings.Clone(key)] = true
			}
		}
		return err
	})
	return archived, err
}
