package folder

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/gitignore"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"golang.org/x/text/unicode/norm"
)

// ScanRequest says what to compare.
type ScanRequest struct {
	Scope
	// Known is what the folder was last known to hold. brain.RulesPath in it is passed over.
	Known brain.Tree
	// Roots are files or folders, spelled as on disk or as NFC, which may be gone; "" is the whole brain.
	Roots    []string
	Progress brain.Progress
}

// Found is what a scan learned about a changed file, besides its bytes.
type Found struct {
	// IsOpen is set if a program is known to have had it open to write, and IsClosed if it is known that none had.
	IsOpen, IsClosed bool
	Modified         time.Time
	// IsBackdated is set if Modified is before the known version's time.
	IsBackdated bool
}

// TakeFound returns that for the last Scan, by path, and forgets it.
func (f *Folder) TakeFound() (found map[string]Found) {
	found, f.found = f.found, nil
	return found
}

// Peek reads a file of at most limit bytes that no program is known to have open to write. Any goroutine may call it.
func (f *Folder) Peek(name string, limit int64) (data []byte, isRead bool) {
	dir, id, err := openMarked(f.options.System, f.options.Path)
	if err != nil {
		return nil, false
	}
	defer dir.Close()
	if info, err := dir.Lstat(name); err != nil || id != f.options.ID || info.Size > limit {
		return nil, false
	}
	isOpen := false
	data, _, err = readAsking(dir, name, func(open disk.File) { isOpen = disk.WriteUse(open) == disk.Open })
	return data, err == nil && !isOpen
}

// scan is one call of Scan.
type scan struct {
	ScanRequest
	*finder
	owner     *Folder
	localTest *localTest

	// roots are the paths to scan, and queue those of them that are still to do.
	roots map[string]bool
	queue []string
	// known is sorted, and holds the files below the current root.
	known []knownFile

	toRead, added []unreadFile
	overflow      int
	changes       []brain.Change
	problems      []brain.Problem
	local         []Local
}

func (f *Folder) newScan(request ScanRequest, finder *finder) *scan {
	return &scan{ScanRequest: request, finder: finder, owner: f, localTest: f.newLocalTest(request.Scope, finder), roots: map[string]bool{}}
}

type knownFile struct {
	path string
	file brain.File
	// accounted is set once the scan has met the file, or knows that it cannot.
	accounted bool
}

// unreadFile is a file that has to be read.
type unreadFile struct {
	path, name string
	known      brain.File

	id              brain.ID
	info            disk.Info
	use             disk.Use
	readErr, putErr error
}

// Scan lists how the folder differs from Known, sorted by path. A known file that is unreadable, evicted or too large is
// a problem and not a change. One that was replaced by a link, FIFO or folder is a deletion (and a problem, if not a folder).
// Local files are passed over, known or not.
func (f *Folder) Scan(request ScanRequest) ([]brain.Change, []brain.Problem, error) {
	v, err := f.open()
	if err != nil {
		return nil, nil, err
	}
	defer v.Close()
	s := f.newScan(request, newFinder(v, f.cache))
	f.found = map[string]Found{}
	if err := s.run(); err != nil {
		return nil, nil, err
	}
	if len(s.problems) > 0 || slices.ContainsFunc(s.changes, func(c brain.Change) bool { return !c.New.Exists() }) {
		if err := f.Check(); err != nil {
			return nil, nil, err
		}
	}
	if s.roots[top] {
		f.cache.prune(s.known, s.changes)
	}
	// A lookalike that was met along the way can overlap an earlier root.
	slices.SortStableFunc(s.changes, func(a, b brain.Change) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(s.problems, func(a, b brain.Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(s.changes, func(a, b brain.Change) bool { return a.Path == b.Path }), slices.Compact(s.problems), nil
}

func (s *scan) run() error {
	roots := make([]string, len(s.Roots))
	for i, root := range s.Roots {
		roots[i] = path.Clean(norm.NFC.String(root))
		if base, isStub := evictedBy(path.Base(root)); isStub {
			roots = append(roots, join(parentOf(roots[i]), norm.NFC.String(base)))
		}
		if baseOf(roots[i]) == gitignore.Name { // it may have stopped hiding something
			roots[i] = parentOf(roots[i])
		}
	}
	slices.SortFunc(roots, func(a, b string) int { // folders before what is in them
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
	if slices.Contains(roots, top) {
		roots = []string{top}
	}
	for _, root := range roots {
		s.addRoot(root)
	}
	for i := 0; i < len(s.queue); i++ {
		if err := s.scanRoot(s.queue[i]); err != nil {
			return err
		}
	}
	if err := s.admitAdded(); err != nil {
		return err
	}
	return s.readFiles()
}

// addRoot queues a root, unless an earlier one covers it.
func (s *scan) addRoot(root string) {
	if disk.CheckLocal(root) != nil || brain.Within(root, brain.OwnDir) || s.roots[top] {
		return
	}
	for above := root; above != top; above = parentOf(above) {
		if s.roots[above] {
			return
		}
	}
	s.roots[root] = true
	s.queue = append(s.queue, root)
}

func (s *scan) scanRoot(root string) error {
	if err := s.loadKnown(root); err != nil {
		return err
	}
	switch at, err := s.find(root); {
	case s.hidden(parentOf(root), true) || err != nil && s.hidden(root, at.isFolder()):
	case err != nil && (at.exists || len(s.known) > 0 || !errors.Is(err, disk.ErrBadName)):
		s.reportUnreadable(root, err)
	case at.exists:
		s.reportOtherSpellings(root, at)
		s.walk(s.visit(nil, root, at.name, at.info))
	case at.lookalike != "":
		s.addRoot(norm.NFC.String(at.lookalike))
	}
	for i := range s.known {
		if file := &s.known[i]; !file.accounted {
			if err := s.lookAgain(file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scan) loadKnown(root string) error {
	s.known = s.known[:0]
	if root == top {
		root, s.known = "", slices.Grow(s.known, len(s.cache.sightings))
	}
	err := s.Known.Walk(root, func(path string, file brain.File) error {
		if !brain.Within(path, brain.OwnDir) {
			s.known = append(s.known, knownFile{path: path, file: file})
		}
		return nil
	})
	slices.SortFunc(s.known, func(a, b knownFile) int { return strings.Compare(a.path, b.path) })
	return err
}

// lookAgain accounts for a known file that the walk did not meet: it is gone, local, or was being renamed just then.
func (s *scan) lookAgain(file *knownFile) error {
	if s.localTest.reasonForFile(file.path, file.file) != "" {
		return nil
	}
	if err := checkPath(file.path); err != nil {
		s.report(file.path, err)
		return nil
	}
	at, err := s.find(file.path)
	switch {
	case err != nil:
		s.report(file.path, err)
		return nil
	case at.isFile():
		s.compare(file, at.name, at.info)
		return nil
	case at.exists && !at.isFolder():
		s.report(file.path, kindError(at.info.Mode))
	case at.lookalike != "":
		if clash, err := s.isKnown(norm.NFC.String(at.lookalike)); clash || err != nil {
			s.report(file.path, sameNameError(at.lookalike))
			return err
		}
	}
	s.cache.confirm(file.path, file.file.ID)
	s.changes = append(s.changes, brain.Change{Path: file.path, Old: file.file})
	return nil
}

func (s *scan) isKnown(path string) (bool, error) {
	if file, err := s.Known.File(path); err != nil || file.Exists() {
		return file.Exists(), err
	}
	return s.Known.IsDir(path)
}

func (s *scan) report(path string, err error) {
	s.problems = append(s.problems, problem(path, "read", err))
}

// admitAdded lets new files in while the brain has room for them.
func (s *scan) admitAdded() error {
	limit, held := s.owner.maxFiles, len(s.known)
	if !s.roots[top] {
		held = len(s.cache.sightings) // about as many, and counting costs a walk of the whole tree
		if mayBeNearLimit := held+len(s.added) > limit/2; mayBeNearLimit && len(s.added) > 0 {
			if err := s.loadKnown(top); err != nil {
				return err
			}
			held = len(s.known)
		}
	}
	// The changes so far include the deletions, which make room. The rules file takes one place.
	room := limit - 1 - held
	for _, change := range s.changes {
		if !change.New.Exists() {
			room++
		}
	}
	if room = max(room, 0); len(s.added) > room {
		slices.SortFunc(s.added, func(a, b unreadFile) int { return cmp.Compare(a.path, b.path) })
		s.report(s.added[room].path, tooManyError(len(s.added)-room+s.overflow, limit))
		s.added = s.added[:room]
	}
	s.toRead = append(s.added, s.toRead...)
	return nil
}

func (s *scan) readFiles() error {
	var done atomic.Int64
	var failed atomic.Bool
	started := s.owner.options.Now()
	inParallel(s.toRead, func(file *unreadFile) {
		if failed.Load() {
			return
		}
		if s.readFile(file); file.putErr != nil {
			failed.Store(true)
		}
		s.Progress.Report("reading files", int(done.Add(1)), len(s.toRead))
	})
	for _, file := range s.toRead {
		switch {
		case file.putErr != nil:
			return file.putErr
		case isGone(file.readErr): // the next scan will see where it went
		case file.readErr != nil:
			s.report(file.path, file.readErr)
		case !file.id.IsZero():
			s.cache.record(file.path, file.info, file.id, file.known.ID, isSteady(file.info, started))
			s.note(file.path, file.known, s.version(file.id, file.info.Mode, file.known))
			if file.id != file.known.ID {
				s.owner.found[file.path] = Found{file.use == disk.Open, file.use == disk.Closed, time.Unix(0, file.info.ModTime), s.cache.isBackdated(file.path)}
			}
		}
	}
	return nil
}

func (s *scan) readFile(file *unreadFile) {
	var data []byte
	if data, file.info, file.readErr = readAsking(s, file.name, func(open disk.File) { file.use = disk.WriteUse(open) }); file.readErr != nil {
		return
	}
	if brain.IsDatabase(data) && profile.MayBeDatabase(s.Rules, file.path) { // it was still empty a moment ago
		return
	}
	if s.mayBeKnown(file.known, len(data)) && brain.BlobID(data) == file.known.ID {
		file.id = file.known.ID
		return
	}
	file.id, file.putErr = s.Blobs.PutBlob(data)
}

// mayBeKnown spares a large file that has changed size from being hashed twice.
func (s *scan) mayBeKnown(known brain.File, size int) bool {
	const worthAsking = 128 << 10
	sizer, canTell := s.Blobs.(interface{ BlobSize(brain.ID) (int64, error) })
	if !known.Exists() || !canTell || size < worthAsking {
		return known.Exists()
	}
	knownSize, err := sizer.BlobSize(known.ID)
	return err != nil || knownSize == int64(size)
}

func (s *scan) note(path string, known, found brain.File) {
	if found != known {
		s.changes = append(s.changes, brain.Change{Path: path, Old: known, New: found})
	}
}
