// Package origin answers one question: which version of a file was a write made from?
package origin

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// Reach is how long after a version was replaced a writer may still be working from it.
const Reach = 24 * time.Hour

const (
	// mostBytesRead bounds one search. The likeliest versions are read first, and at least fewestRead of them.
	mostBytesRead, fewestRead = 64 << 20, 8
	// sizeSlack allows for blank lines and bookkeeping, which change a version's size but are no difference.
	sizeSlack = 256
)

// Version is one that a writer may have read.
type Version struct {
	ID brain.ID
	// Size is 0 if it is not known.
	Size int64
	// Before is set if the version may have been read while it grew from that one.
	Before brain.ID
	// Unmerged is set for a write as its writer made it, before the guard merged in what it had missed.
	Unmerged bool
	// Refused is set for a write that was put back. Only a write that adds to its end can come from it.
	Refused bool
	// BySync is set if another laptop's change replaced it here, within Reach, and ByOwner if the owner's did.
	BySync, ByOwner bool
	// IsRevived is as for a Replacement.
	IsRevived bool
}

// Folder is what a laptop knows about a write to its own folder.
type Folder struct {
	// Held is what the file held before the write. It is not the current version if the folder had yet to get that.
	Held brain.File
	// PutBack is set if Held was refused.
	PutBack bool
	// Modified is when the write was made, if that is known. Reach counts back from then.
	Modified time.Time
	// Backdated is set if that is before Held's date, as with a file from a backup.
	Backdated bool
	// Replaced has the latest versions that a sync or the owner replaced.
	Replaced []Replacement
}

// Since returns the time from which a version is within Reach.
func (f Folder) Since(now time.Time) time.Time {
	if !f.Modified.IsZero() && f.Modified.Before(now) {
		now = f.Modified
	}
	return now.Add(-Reach)
}

// Replacement is a version that a sync or the owner took from under the agents.
type Replacement struct {
	ID   brain.ID  `json:"id"`
	Time time.Time `json:"time"`
	// Removes is set if a line went with it, and Deletes if the whole file did.
	Removes bool `json:"removes,omitempty"`
	Deletes bool `json:"deletes,omitempty"`
	ByOwner bool `json:"by_owner,omitempty"`
	// IsRevived is set if the write in hand has something of it that the owner had forgotten.
	IsRevived bool `json:"-"`
}

// Write is a text that was written over Held.
type Write struct {
	Held, Written []byte
	// Illegal is set if the write breaks its rule as a change to Held, which makes a stale writer the likelier.
	Illegal bool
	// IsOld is set if the write is known to be an old copy, even if it only removes.
	IsOld bool
	// InLog is set where two writers' lines are often alike, or even equal.
	InLog bool
	// MayBeReformatted is set for Markdown in which formatting says nothing about what a writer saw.
	MayBeReformatted bool
}

// Seen is the answer.
type Seen struct {
	Version
	Data []byte
	// Unchanged is set if the write has just its lines.
	Unchanged bool
}

// Find returns the version that is fewest lines away from the write, if that is fewer than Held is, and the write
// shows no sign of a later one. Of two that are as near, the first is taken. read may return nil for a version that is gone.
func (w Write) Find(versions []Version, read func(brain.ID) []byte) (seen Seen, found bool) {
	writtenID := brain.BlobID(w.Written)
	if at := slices.IndexFunc(versions, func(v Version) bool { return v.ID == writtenID && !v.Refused }); at >= 0 {
		return Seen{versions[at], w.Written, true}, true
	}
	if text.IsBinary(w.Held) || text.IsBinary(w.Written) {
		return Seen{}, false
	}
	s := search{Write: w, held: text.Of(w.Held), read: read, rank: -1}
	s.written = w.spelledAs(s.held, text.Of(w.Written))
	s.fromHeld = compare(s.held, s.written)
	s.nearest = s.fromHeld
	s.respelledSize = len(w.Held) + (size(s.fromHeld.added)-size(s.fromHeld.removed))*(len(w.Held)+1)/(len(s.held)+1)
	heldID, spent := brain.BlobID(w.Held), 0
	for count, rank := range s.bySize(versions) {
		version := versions[rank]
		if s.sizeGap(version) > 2*s.nearest.bytes()+sizeSlack || count >= fewestRead && spent > mostBytesRead {
			break
		}
		data, d := w.Held, s.fromHeld
		content := sync.OnceValue(func() string { return s.textOf(data) })
		if version.ID != heldID {
			data = read(version.ID)
			d, spent = compare(content(), s.written), spent+len(data)
		}
		if s.distance(d) > s.distance(s.nearest) {
			continue
		}
		s.offer(Seen{version, data, len(d.hunks) == 0}, content, d, rank)
		if part := s.partRead(version, data, d); part != nil {
			content := s.textOf(part)
			if d = compare(content, s.written); len(d.removed) == 0 && (len(d.added) > 0 || w.IsOld) {
				s.offer(Seen{Version: version, Data: part}, func() string { return content }, d, rank)
			}
		}
	}
	return s.seen, s.rank >= 0
}

// search is one call of Find.
type search struct {
	Write
	held, written string
	read          func(brain.ID) []byte
	fromHeld      difference
	// respelledSize is the size that the write would have in the file's own encoding and line endings.
	respelledSize int
	// seen is the best answer so far, nearest its difference and rank its index, or -1 for Held.
	seen    Seen
	nearest difference
	rank    int
}

// textOf returns a version formatted as Held is, or else as the write is.
func (s *search) textOf(data []byte) string {
	return s.spelledAs(s.written, s.spelledAs(s.held, text.Of(data)))
}

func (w Write) spelledAs(like, content string) string {
	if w.MayBeReformatted {
		return markdown.RespellText(content, like)
	}
	return content
}

// offer takes a version with its textOf, which is slow to find.
func (s *search) offer(seen Seen, content func() string, d difference, rank int) {
	isNearer := cmp.Or(cmp.Compare(s.distance(d), s.distance(s.nearest)), cmp.Compare(rank, s.rank)) < 0
	if isNearer && s.mayComeFrom(seen.Version, content(), d) {
		s.seen, s.nearest, s.rank = seen, d, rank
	}
}

// bySize orders the versions' indexes by how near their size is to the write's.
func (s *search) bySize(versions []Version) []int {
	ranks := make([]int, len(versions))
	for rank := range ranks {
		ranks[rank] = rank
	}
	slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(s.sizeGap(versions[a]), s.sizeGap(versions[b])) })
	return ranks
}

func (s *search) sizeGap(v Version) int {
	if v.Size == 0 {
		return 0
	}
	gap := func(size int) int { return max(int(v.Size)-size, size-int(v.Size)) }
	return min(gap(s.respelledSize), gap(len(s.Written)))
}

// chanceLines is how many equal lines two additions may have by chance: two people may both say "ok".
const chanceLines = 2

// distance counts half lines, since a divider is only half of one. It favours the versions from which an illegal write
// only adds, and to a log only at the end.
func (s *search) distance(d difference) (halves int) {
	for _, keys := range [...][]string{d.removed, d.added} {
		for _, key := range keys {
			if halves++; strings.ContainsFunc(key, isInWord) {
				halves++
			}
		}
	}
	if s.Illegal && (len(d.removed) > 0 || s.InLog && d.isInside) {
		halves += 2 * chanceLines
	}
	return halves
}

// partRead returns the start of a version that grew by several lines at once, if the write lacks the rest.
// Say A and B were appended, and committed together: a write that has A but not B may have read the file between them.
func (s *search) partRead(version Version, data []byte, d difference) (part []byte) {
	if len(d.removed) == 0 || version.Before.IsZero() && !version.Unmerged || version.Refused || text.IsUTF16(data) {
		return nil
	}
	shorter := ""
	if !version.Unmerged {
		if shorter = text.Of(s.read(version.Before)); len(compare(shorter, text.Of(data)).removed) > 0 {
			return nil
		}
	}
	before, had, has, passed := newCounter(shorter), newCounter(text.Of(data)), newCounter(s.written), map[string]int{}
	for end := len(data); end > 0; {
		start := bytes.LastIndexByte(data[:end-1], '\n') + 1
		key := keyOf(string(data[start:end]))
		if end = start; key == "" {
			continue
		}
		left := had.count(key) - passed[key]
		isLacking := left > has.count(key)
		if left <= before.count(key) || !isLacking && IsTelling(key) {
			break
		}
		if passed[key]++; isLacking {
			part = data[:start]
		}
	}
	return part
}
