package pack

import (
	"errors"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// maxLinks is the most deltas that lead to a version in a Series.
const maxLinks = 32

// Series adds the versions of a large file to a pack, oldest first, each as a delta on the last. When the chain is
// full, its upper links are folded into one for the next version, which takes no older version's bytes.
type Series struct {
	writer *Writer
	// Last is the version that the next delta must build on; zero if there is none.
	Last brain.ID
	// chain leads from a whole version to Last. It has no offset for one that is not in the pack.
	chain []link
}

type link struct {
	id     brain.ID
	offset int64
	delta  []byte
}

// NewSeries starts from a version that the pack's receiver has, or from the zero ID.
func NewSeries(w *Writer, thin brain.ID) *Series {
	return &Series{writer: w, Last: thin, chain: []link{{id: thin}}}
}

// ResumeSeries copies a version from source, with those that it builds on, and goes on from there.
func ResumeSeries(w *Writer, source Source, id brain.ID) (*Series, error) {
	offset, err := source.reader.find(id)
	if err != nil {
		return nil, err
	}
	last, err := source.reader.entry(offset)
	if err != nil {
		return nil, err
	}
	root, deltas, err := source.reader.chain(last, nil)
	if err != nil {
		return nil, err
	}
	s := &Series{writer: w, Last: id}
	for _, entry := range slices.Insert(deltas, 0, root) {
		at, err := source.place(entry.Offset)
		if err != nil {
			return nil, err
		}
		var delta Object
		if entry.Type.IsDelta() {
			if delta, err = source.reader.inflate(entry, Access{Limit: maxDeltaSize}); err != nil {
				return nil, err
			}
		}
		if offset, err = w.copyEntry(source, at); err != nil {
			return nil, err
		}
		s.chain = append(s.chain, link{source.entries[at].ID, offset, delta.Data})
	}
	return s, nil
}

// Has reports whether the version was copied to the pack.
func (s *Series) Has(id brain.ID) bool { return s.writer.copied[id] != 0 }

// Restart goes on from a version that was added whole.
func (s *Series) Restart(id brain.ID, offset int64) {
	s.Last, s.chain = id, []link{{id: id, offset: offset}}
}

// AddDelta takes a delta on Last. It declines once the chain would hold half as much as a whole version.
func (s *Series) AddDelta(id brain.ID, delta []byte) (added bool, err error) {
	chain := append(slices.Clip(s.chain), link{id: id, delta: delta})
	depth := foldFrom(chain)
	if delta, err = fold(chain[depth:]); errors.Is(err, errTooFine) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	chain = append(chain[:depth], link{id: id, delta: delta})
	_, room, _, _ := sizes(delta)
	for _, link := range chain {
		room -= 2 * int64(len(link.delta))
	}
	if room < 0 {
		return false, nil
	}
	if base := chain[depth-1]; base.offset == 0 {
		chain[depth].offset, err = s.writer.AddThin(id, base.id, delta, Fast)
	} else {
		chain[depth].offset, err = s.writer.AddDelta(id, base.offset, delta, Fast)
	}
	s.Last, s.chain = id, chain
	return true, err
}

// foldFrom picks the lowest link that is no larger than all above it. So a change is stored again only with as much
// that is newer, and what stays at least halves with each link.
func foldFrom(chain []link) int {
	from, above := min(len(chain)-1, maxLinks), 0
	for i := len(chain) - 1; i > 0 && len(chain) > maxLinks+1; i-- {
		if len(chain[i].delta) <= above {
			from = min(from, i)
		}
		above += len(chain[i].delta)
	}
	return from
}

// fold makes one delta of several.
func fold(chain []link) ([]byte, error) {
	baseSize, _, _, err := sizes(chain[0].delta)
	if err != nil || len(chain) == 1 {
		return chain[0].delta, err
	}
	p := newPatch(int(baseSize))
	for _, link := range chain {
		if p, err = p.then(link.delta, maxDeltaSize); err != nil {
			return nil, err
		}
	}
	return p.encode(), nil
}
