package diary

import (
	"cmp"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/hermes"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// shift is how one commit changed the memory files, before it is known what the brain had seen by then.
type shift struct {
	tree  brain.ID
	rules *profile.Rules
	// arrived has all that a file gained, new or not.
	arrived []arrival
	// added and removed are of the live files, less what was only moved or rewrapped. The others are of the archives.
	added, removed, archived, unarchived []memory
	// finished has the files in which a half-written line was completed.
	finished []string
	// byAgent is set for a write that the guard accepted as it was.
	byAgent bool
	// parsed counts the bytes that it took to work all this out.
	parsed int
}

type arrival struct {
	digest digest
	path   string
}

// versions reads the memory files of a history.
type versions struct {
	repo history.History
	// last is the version that was read last. Going back through the history, it is the next to be asked for.
	last     []byte
	lastID   brain.ID
	rules    map[brain.ID]*profile.Rules
	contents map[brain.ID]map[digest]bool
}

func newVersions(repo history.History) *versions {
	return &versions{repo: repo, rules: map[brain.ID]*profile.Rules{}, contents: map[brain.ID]map[digest]bool{}}
}

// rulesAt returns the rules that a commit was made under, so that later rules do not change what it learned.
func (v *versions) rulesAt(tree brain.ID) (*profile.Rules, error) {
	file, err := v.repo.Tree(tree).File(brain.RulesPath)
	if err == nil && (v.rules[file.ID] == nil || !file.Exists()) {
		v.rules[file.ID], err = v.repo.Rules(tree)
	}
	return v.rules[file.ID], err
}

func (v *versions) shiftOf(revision Revision, tree brain.ID) (s *shift, err error) {
	message := revision.Message
	s = &shift{tree: tree, finished: message.Finished}
	s.byAgent = message.Machine != "" && !revision.ByOwner && len(message.Checkout) == 0
	if s.rules, err = v.rulesAt(tree); err != nil {
		return nil, err
	}
	for _, change := range revision.Changes {
		role := roleOf(s.rules, change.Path)
		if role == noMemory {
			continue
		}
		added, removed, err := v.compare(s, change)
		if err != nil {
			return nil, err
		}
		for _, m := range added {
			for _, d := range m.digests() {
				s.arrived = append(s.arrived, arrival{d, m.path})
			}
		}
		switch {
		case len(revision.Parents) != 1: // What is adopted or merged was not learned then.
		case role == archivedMemory:
			s.archived, s.unarchived = append(s.archived, added...), append(s.unarchived, removed...)
		default:
			s.added, s.removed = append(s.added, added...), append(s.removed, removed...)
		}
	}
	s.added, s.removed = withoutShared(s.added, s.removed)
	return s, nil
}

// compare returns the memories that only the new version of a file has, and those that only the old one has.
func (v *versions) compare(s *shift, change brain.Change) (added, removed []memory, err error) {
	old, next, err := v.read(change)
	if err != nil {
		return nil, nil, err
	}
	file, err := v.file(s, change.Path, old, next)
	if err != nil {
		return nil, nil, err
	}
	if !file.isStore && brain.IsMarkdown(file.path) && len(old) < len(next) {
		// Whether something is gone, only all of the file can tell.
		if added, removed = s.differences(file, excerpts(old, next)); len(removed) == 0 {
			return added, nil, nil
		}
	}
	added, removed = s.differences(file, [2][]byte{old, next})
	return added, removed, nil
}

func (s *shift) differences(file memoryFile, pair [2][]byte) (added, removed []memory) {
	s.parsed += len(pair[0]) + len(pair[1])
	before, after := file.memories(pair[0]), file.memories(pair[1])
	return lacking(before, after), lacking(after, before)
}

// lacking returns those of the memories that others lacks, each once.
func lacking(others, memories []memory) (missing []memory) {
	has := make(map[digest]bool, len(others))
	for _, m := range others {
		has[m.digest()] = true
	}
	for _, m := range memories {
		if d := m.digest(); !has[d] && !m.isAside {
			missing, has[d] = append(missing, m), true
		}
	}
	return missing
}

func (v *versions) read(change brain.Change) (old, next []byte, err error) {
	if next = v.last; change.New.ID != v.lastID {
		if next, err = v.repo.ReadText(change.New); err != nil {
			return nil, nil, err
		}
	}
	size, err := v.repo.BlobSize(change.Old.ID)
	if err == nil && change.Old.Exists() && size < int64(len(next)) && brain.HasBlobID(next[:size], change.Old.ID) {
		old = next[:size] // Most changes append, and this is far quicker than building the version from its deltas.
	} else if err == nil {
		old, err = v.repo.ReadText(change.Old)
	}
	if len(old) >= len(v.last)/2 || change.New.ID == v.lastID {
		v.last, v.lastID = old, change.Old.ID
	}
	return old, next, err
}

func (v *versions) file(s *shift, path string, versions ...[]byte) (memoryFile, error) {
	file := memoryFile{path: path, row: s.rules.Row(path)}
	file.isStore = hermes.IsStore(file.row.Store, versions...)
	template, err := v.repo.Read(s.tree, markdown.TemplatePath(path))
	if template != nil {
		file.template = markdown.ParseTemplate(template, nil)
	}
	return file, err
}

// has reports whether the file at path has a memory after the shift.
func (v *versions) has(s *shift, path string, d digest) (bool, error) {
	const keptVersions = 256
	version, err := v.repo.Tree(s.tree).File(path)
	if err != nil || !version.Exists() {
		return false, err
	}
	if v.contents[version.ID] == nil {
		data, readErr := v.repo.ReadText(version)
		file, err := v.file(s, path, data)
		if err = cmp.Or(readErr, err); err != nil {
			return false, err
		}
		if s.parsed += len(data); len(v.contents) == keptVersions {
			clear(v.contents)
		}
		contents := map[digest]bool{}
		for _, m := range file.memories(data) {
			for _, d := range m.digests() {
				contents[d] = true
			}
		}
		v.contents[version.ID] = contents
	}
	return v.contents[version.ID][d], nil
}
