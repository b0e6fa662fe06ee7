package folder

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"golang.org/x/text/unicode/norm"
)

// pendingFolder is a folder that a scan has yet to go through.
type pendingFolder struct {
	path, name string
	infos      []disk.Info
	err        error
}

// walk lists folders in parallel, a few dozen at a time, and compares on this goroutine.
func (s *scan) walk(stack []pendingFolder) {
	const atOnce = 32
	var batch []pendingFolder
	for len(stack) > 0 {
		rest := max(len(stack)-atOnce, 0)
		batch, stack = append(batch[:0], stack[rest:]...), stack[:rest]
		inParallel(batch, func(folder *pendingFolder) { folder.infos, folder.err = s.ReadDir(folder.name) })
		for _, folder := range batch {
			if disk.IgnoreMissing(folder.err) != nil {
				s.reportUnreadable(folder.path, folder.err)
			} else {
				stack = s.visitAll(stack, folder)
			}
		}
	}
}

func (s *scan) visitAll(stack []pendingFolder, folder pendingFolder) []pendingFolder {
	known, prefix := s.knownBelow(folder.path)
	spellings := listIfNotNFC(folder.infos)
	for _, info := range folder.infos {
		base := info.Name
		if spellings != nil {
			base = norm.NFC.String(base)
			path := prefix + base
			if spellings.spelling(base, cmp.Or(s.cache.spellings[path], base)) != info.Name {
				s.reportUnlessHidden(path, errTwoSpelling)
				continue
			}
		}
		if spellings != nil || len(s.cache.spellings) > 0 && hasOtherSpellings(base) {
			s.cache.spell(prefix+base, info.Name)
		}
		// A known file that has not changed costs no allocation.
		if file := findKnown(known, len(prefix), base); file == nil || !s.unchanged(file, info) {
			stack = s.visit(stack, prefix+base, join(folder.name, info.Name), info)
		}
	}
	return stack
}

// listIfNotNFC returns nil for the usual folder, whose names are all NFC.
func listIfNotNFC(infos []disk.Info) *listing {
	if !slices.ContainsFunc(infos, func(info disk.Info) bool { return norm.NFC.QuickSpanString(info.Name) < len(info.Name) }) {
		return nil
	}
	names := make([]string, len(infos))
	for i, info := range infos {
		names[i] = info.Name
	}
	return newListing(names)
}

// knownBelow returns the known files in a folder, at any depth, and what their paths start with.
func (s *scan) knownBelow(folder string) (files []knownFile, prefix string) {
	if folder == top {
		return s.known, ""
	}
	prefix = folder + "/"
	first, _ := searchKnown(s.known, 0, prefix)
	end, _ := searchKnown(s.known, 0, folder+"0") // '0' is the character after '/'
	return s.known[first:end], prefix
}

func searchKnown(files []knownFile, skip int, rest string) (int, bool) {
	return slices.BinarySearchFunc(files, rest, func(file knownFile, rest string) int {
		return strings.Compare(file.path[skip:], rest)
	})
}

func findKnown(files []knownFile, skip int, rest string) *knownFile {
	if i, found := searchKnown(files, skip, rest); found {
		return &files[i]
	}
	return nil
}

// visit deals with one folder entry, and pushes it if it is a folder to go through.
func (s *scan) visit(stack []pendingFolder, path, name string, info disk.Info) []pendingFolder {
	if path == top {
		return append(stack, pendingFolder{path: top, name: top})
	}
	if file := findKnown(s.known, 0, path); file != nil && info.Mode.IsRegular() {
		s.compare(file, name, info)
		return stack
	}
	if base, isStub := evictedBy(info.Name); isStub && info.Mode.IsRegular() {
		s.reportStub(join(parentOf(path), norm.NFC.String(base)))
		return stack
	}
	if info.Name == ".git" || info.Name == brain.OwnDir {
		return stack
	}
	if reason := s.localTest.reason(path, place{name: name, exists: true, info: info}); reason != "" {
		if info.Mode.IsDir() {
			path += "/"
		}
		s.local = append(s.local, Local{path, reason})
		return stack
	}
	switch err := checkPath(path); {
	case err != nil:
		s.report(path, err)
	case info.Evicted:
		s.reportUnreadable(path, errEvicted)
	case info.Mode.IsDir():
		return append(stack, pendingFolder{path: path, name: name})
	case !info.Mode.IsRegular():
		s.report(path, kindError(info.Mode))
	case info.Size > brain.MaxFileSize:
		s.report(path, errTooLarge)
	case len(s.added) >= s.owner.maxFiles:
		s.overflow++
	default:
		s.added = append(s.added, unreadFile{path: path, name: name})
	}
	return stack
}

// unchanged accounts for a known file if the stat cache vouches for its bytes.
func (s *scan) unchanged(file *knownFile, info disk.Info) bool {
	if checkReadable(info) != nil || !s.cache.holds(file.path, info, file.file.ID) {
		return false
	}
	file.accounted = true
	s.cache.confirm(file.path, file.file.ID)
	s.note(file.path, file.file, s.version(file.file.ID, info.Mode, file.file))
	return true
}

// compare accounts for a known file that is still a regular one.
func (s *scan) compare(file *knownFile, name string, info disk.Info) {
	switch err := checkReadable(info); {
	case s.unchanged(file, info), s.localTest.reason(file.path, place{name: name, exists: true, info: info}, file.file) != "":
	case err != nil:
		s.report(file.path, err)
	default:
		s.toRead = append(s.toRead, unreadFile{path: file.path, name: name, known: file.file})
	}
	file.accounted = true
}

// reportUnreadable reports a path that cannot be looked at, so that nothing at or below it is taken as deleted.
func (s *scan) reportUnreadable(path string, err error) {
	s.report(path, err)
	if file := findKnown(s.known, 0, path); file != nil {
		file.accounted = true
	}
	below, _ := s.knownBelow(path)
	for i := range below {
		below[i].accounted = true
	}
}

// hidden reports whether a path that cannot be looked at is local by its name.
func (s *scan) hidden(path string, isFolder bool) bool {
	return path != top && s.Rules.Local(path, isFolder) != ""
}

func (s *scan) reportUnlessHidden(path string, err error) {
	if !s.hidden(path, false) {
		s.report(path, err)
	}
}

// reportStub names an evicted file, even one that has never been synced.
func (s *scan) reportStub(path string) {
	if checkPath(path) != nil {
		return
	}
	if _, err := s.find(path); errors.Is(err, errEvicted) {
		s.reportUnlessHidden(path, err)
	}
}

// reportOtherSpellings looks for a root's likely other spellings, without listing its folder.
func (s *scan) reportOtherSpellings(root string, at place) {
	base := baseOf(root)
	for _, spelling := range [...]string{base, norm.NFD.String(base)} {
		if name := join(parentOf(at.name), spelling); name != at.name {
			if other, _ := s.stat(name); other.exists && other.info.Inode != at.info.Inode {
				s.report(root, errTwoSpelling)
			}
		}
	}
}
