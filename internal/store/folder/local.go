package folder

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/gitignore"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Scope is what decides, beside the disk, which files are local.
type Scope struct {
	Rules *profile.Rules
	// Wanted is what the folder should hold. Its .gitignore files count beside those on disk, so that one that is
	// half-written or wrongly deleted lets nothing out.
	Wanted brain.Tree
	// Blobs gets the bytes of every changed file that a scan finds, from several goroutines.
	Blobs brain.Blobs
}

// Local is a file that belongs to this laptop. The path of a folder ends in a slash, and stands for all in it.
type Local struct {
	Path   string         `json:"path"`
	Reason profile.Reason `json:"reason"`
}

// localTest tells the local files from the brain's. Like its finder, it serves one pass only.
type localTest struct {
	Scope
	finder           *finder
	onDisk, inWanted *gitignore.Tree
	// databases has the versions that are known to be databases, which may be too large to read in every round.
	databases  map[brain.ID]bool
	lastFolder string
	lastReason profile.Reason
}

func (f *Folder) newLocalTest(scope Scope, finder *finder) *localTest {
	s := &localTest{Scope: scope, finder: finder, databases: f.databases}
	s.onDisk = gitignore.New(func(path string) []byte {
		at, _ := finder.find(path)
		if !at.isFile() {
			return nil
		}
		data, _, _ := read(finder, at.name)
		return data
	}, nil)
	s.inWanted = gitignore.New(func(path string) []byte {
		file, _ := scope.Wanted.File(path)
		if !file.Exists() {
			return nil
		}
		data, _ := scope.Blobs.ReadBlob(file.ID)
		return data
	}, nil)
	return s
}

// reason says why what is at this place, or would be, is local. versions are those that history has for it.
func (s *localTest) reason(path string, at place, versions ...brain.File) profile.Reason {
	switch reason := s.byName(path, at.isFolder()); {
	case reason != "" || at.isFolder():
		return reason
	case at.info.Mode&fs.ModeSocket != 0 && len(versions) == 0:
		return profile.Socket
	case profile.ObeysGitignore(s.Rules, path) && (s.onDisk.Hides(path) || s.inWanted.Hides(path)):
		return profile.Gitignored
	case profile.MayBeDatabase(s.Rules, path) && (s.holdsDatabase(at) || slices.ContainsFunc(versions, s.wasDatabase)):
		return profile.Database
	}
	return ""
}

// byName asks the rules about each folder once, since a walk meets its files one after another.
func (s *localTest) byName(path string, isFolder bool) profile.Reason {
	if folder := parentOf(path); folder != s.lastFolder {
		s.lastFolder, s.lastReason = folder, ""
		if folder != top {
			s.lastReason = s.Rules.Local(folder, true)
		}
	}
	return cmp.Or(s.lastReason, profile.LocalItself(s.Rules, path, isFolder))
}

// reasonForFile is reason for a path that is a file in history, whatever the disk has there.
func (s *localTest) reasonForFile(path string, versions ...brain.File) profile.Reason {
	at, _ := s.finder.find(path)
	if !at.isFile() {
		at = place{}
	}
	return s.reason(path, at, versions...)
}

// holdsDatabase also knows a database's journal, which has no header of its own until it is complete.
func (s *localTest) holdsDatabase(at place) bool {
	stem, isJournal := strings.CutSuffix(at.name, "-journal")
	return at.isFile() && !at.info.Evicted && (s.startsAsDatabase(at.name) || isJournal && s.startsAsDatabase(stem))
}

func (s *localTest) startsAsDatabase(name string) bool {
	file, err := s.finder.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var header [len(brain.DatabaseHeader)]byte
	_, _ = file.ReadAt(header[:], 0)
	return brain.IsDatabase(header[:])
}

func (s *localTest) wasDatabase(version brain.File) bool {
	if !s.databases[version.ID] {
		if data, _ := s.Blobs.ReadBlob(version.ID); brain.IsDatabase(data) {
			s.databases[version.ID] = true
		}
	}
	return s.databases[version.ID]
}

// Locals says which of the changes are to local files, and why.
func (f *Folder) Locals(scope Scope, changes []brain.Change) (map[string]profile.Reason, error) {
	if len(changes) == 0 {
		return map[string]profile.Reason{}, nil
	}
	v, err := f.open()
	if err != nil {
		return nil, err
	}
	defer v.Close()
	s, reasons := f.newLocalTest(scope, newFinder(v, f.cache)), map[string]profile.Reason{}
	for _, change := range changes {
		if reason := s.reasonForFile(change.Path, change.Old, change.New); reason != "" && change.Path != brain.RulesPath {
			reasons[change.Path] = reason
		}
	}
	return reasons, nil
}

// Exposed lists the files that the .gitignore at path hides on disk, and that the wanted ones would not.
func (f *Folder) Exposed(scope Scope, path string) ([]string, error) {
	v, err := f.open()
	if err != nil {
		return nil, err
	}
	defer v.Close()
	s := f.newScan(ScanRequest{Scope: scope, Known: brain.MapTree{}}, newFinder(v, f.cache))
	err = s.scanRoot(parentOf(path))
	var exposed []string
	for _, local := range s.local {
		if local.Reason == profile.Gitignored && !s.localTest.inWanted.Hides(local.Path) {
			exposed = append(exposed, local.Path)
		}
	}
	slices.Sort(exposed)
	return exposed, err
}

// IsFile reports whether a regular file has this name on disk. Unlike the other methods, it is safe for concurrent use.
func (f *Folder) IsFile(name string) bool {
	dir, err := f.options.System.OpenDir(f.options.Path)
	if err != nil {
		return false
	}
	defer dir.Close()
	info, err := dir.Lstat(name)
	return err == nil && info.Mode.IsRegular()
}

// Inventory is what a folder holds, sorted by path.
type Inventory struct {
	Synced []string
	Local  []Local
	// Problems are the files that are not local, and cannot sync.
	Problems []brain.Problem
}

// SyncedBeyond lists the files that sync here, and not in other.
func (i Inventory) SyncedBeyond(other Inventory) []string {
	return slices.DeleteFunc(slices.Clone(i.Synced), func(path string) bool {
		_, found := slices.BinarySearch(other.Synced, path)
		return found
	})
}

// TakeInventory lists the folder at path, which need not be set up nor exist. It writes nothing.
func TakeInventory(system disk.System, path string, scope Scope) (Inventory, error) {
	dir, err := system.OpenDir(path)
	if err != nil {
		return Inventory{}, disk.IgnoreMissing(err)
	}
	defer dir.Close()
	f := New(Options{System: system, Path: path})
	s := f.newScan(ScanRequest{Scope: scope, Known: brain.MapTree{}}, newFinder(volume{Dir: dir}, newCache(0)))
	if err := s.scanRoot(top); err != nil {
		return Inventory{}, err
	}
	inventory := Inventory{Local: s.local, Problems: s.problems}
	for _, file := range s.added {
		inventory.Synced = append(inventory.Synced, file.path)
	}
	slices.Sort(inventory.Synced)
	slices.SortFunc(inventory.Local, func(a, b Local) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(inventory.Problems, func(a, b brain.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return inventory, nil
}
