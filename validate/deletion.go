package validate

import (
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

func (j *judge) judgeDeletions() {
	var deleted, movable, created []change
	for _, c := range j.changes {
		switch {
		case c.isCreated():
			created = append(created, c)
		case c.Old.Exists() && !c.New.Exists() && !c.verdict.Rejected && c.row.Rule != profile.Free:
			deleted = append(deleted, c)
			if c.mayMove() {
				movable = append(movable, c)
			}
		}
	}
	j.matchMoves(movable, created)
	var removable []change
	for _, c := range deleted {
		if c.verdict.MovedTo != "" || j.Err != nil {
			continue
		}
		if c.row.Rule == profile.Open && !c.row.Pinned {
			isScratch, err := j.past.IsScratch(c.Path)
			j.Note(err, "the history of "+c.Path)
			c.verdict.Scratch = isScratch
		}
		switch {
		case c.verdict.Scratch:
		case c.row.Removable:
			removable = append(removable, c)
		case c.mayMove():
			c.reject("the file was deleted", "Files are not deleted. To put one away, move it under "+brain.ArchiveDir+"/.")
		default:
			c.reject("the file was deleted or moved", "Leave this file where it is. "+adviceFor(c.row.Rule))
		}
	}
	j.refuseMassDeletion(removable)
}

// mostDeletedNotes is how many Markdown files a host may delete within the time that a deletionLog covers.
const mostDeletedNotes = 10

// deletionLog is a Past that knows what was deleted, or would have been, in the last 10 minutes.
type deletionLog interface {
	RecentDeletions() ([]string, error)
}

// refuseMassDeletion puts back all that was deleted with too many notes, since a skill is no use without its scripts.
func (j *judge) refuseMassDeletion(deleted []change) {
	var paths []string
	for _, c := range deleted {
		paths = append(paths, c.Path)
	}
	if !slices.ContainsFunc(paths, brain.IsMarkdown) {
		return
	}
	if log, known := j.past.(deletionLog); known {
		recent, err := log.RecentDeletions()
		j.Note(err, "the latest deletions")
		paths = append(paths, recent...)
	}
	slices.Sort(paths)
	notes := len(slices.DeleteFunc(slices.Compact(paths), func(name string) bool { return !brain.IsMarkdown(name) }))
	if notes <= mostDeletedNotes {
		return
	}
	for _, c := range deleted {
		c.reject(fmt.Sprintf("%d Markdown files were deleted within 10 minutes, and the limit is %d", notes, mostDeletedNotes),
			"Move the files to a folder for old notes instead, or tell the owner which ones should go.")
	}
}

// mayMove is false for a curated file that a row names, since agents look for it there.
func (c change) mayMove() bool {
	rule := c.row.Rule
	return c.row.Removable || !c.row.Pinned && (rule == profile.Open || rule == profile.Version || rule == profile.Curated && c.row.Pattern != c.Path)
}

// matchMoves gives each new path to at most one deletion whose text it starts with. Equal files cost no read.
func (j *judge) matchMoves(deleted, created []change) {
	// Equal files that keep their name are paired first, as when a folder is renamed; then those of any name.
	for _, nameOf := range []func(string) string{path.Base, func(string) string { return "" }} {
		used := map[string]bool{}
		text.PairUp(deleted, created,
			func(c change) string { return c.Old.ID.String() + nameOf(c.Path) },
			func(c change) string { return c.verdict.Result.ID.String() + nameOf(c.Path) },
			func(from, to change) bool { from.verdict.MovedTo, used[to.Path] = to.Path, true; return true })
		deleted = slices.DeleteFunc(deleted, func(c change) bool { return c.verdict.MovedTo != "" })
		created = slices.DeleteFunc(created, func(c change) bool { return used[c.Path] })
	}
	// The bytes come first, since text that gained a NUL is no longer normalized as its start is.
	for _, read := range []func(brain.ID) []byte{j.Read, func(id brain.ID) []byte { return text.Normalized(j.Read(id)) }} {
		if len(deleted) > 0 && len(created) > 0 {
			created = matchPrefixes(deleted, created, read)
			deleted = slices.DeleteFunc(deleted, func(c change) bool { return c.verdict.MovedTo != "" })
		}
	}
}

// prefix is the length and checksum of a deleted file, a cheap sign that another file starts with its bytes.
type prefix struct {
	length int
	sum    uint32
}

// matchPrefixes reads each file once, and returns the new files that are left. A new file takes the longest deletion
// that fits, which pairs as many as can be.
func matchPrefixes(deleted, created []change, read func(brain.ID) []byte) (unused []change) {
	type start struct {
		id brain.ID
		prefix
	}
	waiting, prefixes, lengths := map[brain.ID][]change{}, map[prefix]int{}, map[int]bool{}
	starts := map[brain.ID]start{}
	for _, c := range deleted {
		s, known := starts[c.Old.ID]
		if !known {
			data := read(c.Old.ID)
			s = start{brain.BlobID(data), prefix{len(data), crc32.ChecksumIEEE(data)}}
			starts[c.Old.ID], lengths[len(data)] = s, true
		}
		prefixes[s.prefix]++
		waiting[s.id] = append(waiting[s.id], c)
	}
	sorted, left := slices.Sorted(maps.Keys(lengths)), len(deleted)
	for i := 0; i < len(created) && left > 0; i++ {
		data := read(created[i].verdict.Result.ID)
		unused = append(unused, created[i])
		for _, fit := range slices.Backward(fittingPrefixes(data, sorted, prefixes)) {
			id := brain.BlobID(data[:fit.length])
			if queue := waiting[id]; len(queue) > 0 {
				queue[0].verdict.MovedTo, waiting[id] = created[i].Path, queue[1:]
				prefixes[fit]--
				left--
				unused = unused[:len(unused)-1]
				break
			}
		}
	}
	return unused
}

func fittingPrefixes(data []byte, lengths []int, wanted map[prefix]int) []prefix {
	var fits []prefix
	var at prefix
	for _, length := range lengths {
		if length > len(data) {
			break
		}
		at = prefix{length, crc32.Update(at.sum, crc32.IEEETable, data[at.length:length])}
		if wanted[at] > 0 {
			fits = append(fits, at)
		}
	}
	return fits
}
