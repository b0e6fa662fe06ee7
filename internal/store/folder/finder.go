package folder

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// In this package a path is NFC, as history has it, and a name is how the disk spells it.

// place is where a path is on disk, or would be.
type place struct {
	name   string
	exists bool
	info   disk.Info
	// lookalike is set if the disk ignores case and has another name there, as when the path is notes.md and it has Notes.md.
	lookalike string
}

func folderAt(name string) place {
	return place{name: name, exists: true, info: disk.Info{Mode: fs.ModeDir}}
}

func (p place) isFile() bool   { return p.exists && p.info.Mode.IsRegular() }
func (p place) isFolder() bool { return p.exists && p.info.Mode.IsDir() }

// finder maps paths to places. It remembers folders and listings, so it serves one pass only.
type finder struct {
	volume
	cache    *statCache
	folders  map[string]place
	listings map[string]*listing
}

func newFinder(v volume, cache *statCache) *finder {
	return &finder{v, cache, map[string]place{top: folderAt(top)}, map[string]*listing{}}
}

func (f *finder) folder(path string) (place, error) {
	at, found := f.folders[path]
	if found {
		return at, nil
	}
	at, err := f.find(path)
	if err == nil {
		f.folders[path] = at
	}
	return at, err
}

// find fails if the path cannot be looked at, which is not the same as its being missing.
func (f *finder) find(path string) (place, error) {
	if path == top {
		return f.folders[top], nil
	}
	parent, err := f.folder(parentOf(path))
	if err != nil {
		return place{}, err
	}
	base := baseOf(path)
	lastSpelling := cmp.Or(f.cache.spellings[path], base)
	if !parent.isFolder() {
		return place{name: join(parent.name, lastSpelling), lookalike: parent.lookalike}, f.checkHoldable(base)
	}
	at, err := f.child(parent.name, base, lastSpelling)
	if err != nil || at.lookalike != "" {
		return at, err
	}
	if at.exists {
		f.cache.spell(path, baseOf(at.name))
		if at.info.Evicted {
			err = errEvicted
		}
	} else if stub, _ := f.child(parent.name, stubOf(base), stubOf(lastSpelling)); stub.exists {
		err = errEvicted
	}
	return at, err
}

// stubOf names what iCloud leaves in place of a file that it evicts.
func stubOf(base string) string { return "." + base + ".icloud" }

func evictedBy(stub string) (base string, ok bool) {
	base, ok = strings.CutSuffix(stub, ".icloud")
	return strings.TrimPrefix(base, "."), ok && len(base) > 1 && base[0] == '.'
}

// checkHoldable asks the disk about a doubtful name whose own folder is not there to ask.
func (f *finder) checkHoldable(base string) error {
	const safeLength = 255
	if len(base) <= safeLength && disk.CheckWindowsName(base) == nil {
		return nil
	}
	_, err := f.Lstat(join(brain.OwnDir, base))
	return disk.IgnoreMissing(err)
}

// child looks for base in a folder, first by its last spelling. It lists the folder only if it must.
func (f *finder) child(folder, base, lastSpelling string) (place, error) {
	at, err := f.stat(join(folder, lastSpelling))
	switch {
	case err != nil, at.exists && !f.ignoresCase, !at.exists && !hasOtherSpellings(base):
		return at, err
	}
	names, err := f.list(folder)
	if err != nil {
		return at, err
	}
	if at.exists && names.spelling(base, lastSpelling) == "" && names.lookalike(base) == "" {
		delete(f.listings, folder) // it is newer than the listing
		if names, err = f.list(folder); err != nil {
			return at, err
		}
	}
	switch spelling := names.spelling(base, lastSpelling); {
	case spelling == lastSpelling:
		return at, nil
	case spelling != "":
		return f.stat(join(folder, spelling))
	case at.exists:
		return place{name: at.name, lookalike: join(folder, cmp.Or(names.lookalike(base), base))}, nil
	}
	return at, nil
}

func (f *finder) stat(name string) (place, error) {
	info, err := f.Lstat(name)
	return place{name: name, exists: err == nil, info: info}, disk.IgnoreMissing(err)
}

// hasOtherSpellings is false only if no other string normalises to base. Even three ASCII characters
// have another: the Kelvin sign becomes K, the Greek question mark a semicolon, and the Greek varia a backtick.
func hasOtherSpellings(base string) bool {
	return strings.ContainsFunc(base, func(r rune) bool { return r >= utf8.RuneSelf || r == 'K' || r == ';' || r == '`' })
}

func (f *finder) list(folder string) (*listing, error) {
	if f.listings[folder] == nil {
		names, err := f.Names(folder)
		if disk.IgnoreMissing(err) != nil {
			return nil, err
		}
		f.listings[folder] = newListing(names)
	}
	return f.listings[folder], nil
}

// listing is the names in one folder.
type listing struct {
	sorted []string
	// notNFC has the names that are not NFC, by their NFC; folded has all, by their fold, once it is needed.
	notNFC, folded map[string]string
}

func newListing(sorted []string) *listing {
	l := &listing{sorted: sorted, notNFC: map[string]string{}}
	for _, name := range slices.Backward(sorted) {
		if normal := norm.NFC.String(name); normal != name {
			l.notNFC[normal] = name
		}
	}
	return l
}

// spelling picks the name that stands for base: the one that did last time, else the NFC one, else the first.
func (l *listing) spelling(base, lastSpelling string) string {
	for _, name := range [...]string{lastSpelling, base} {
		if _, found := slices.BinarySearch(l.sorted, name); found {
			return name
		}
	}
	return l.notNFC[base]
}

func (l *listing) lookalike(base string) string {
	fold := func(name string) string { return cases.Fold().String(norm.NFC.String(name)) }
	if l.folded == nil {
		l.folded = make(map[string]string, len(l.sorted))
		for _, name := range l.sorted {
			l.folded[fold(name)] = name
		}
	}
	return l.folded[fold(base)]
}
