package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/platform/fault"
	"github.com/relic-sync/relic-sync/internal/platform/memory"
)

// top is the brain folder itself, both as a path and as a name on disk.
const top = "."

func parentOf(name string) string {
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		return name[:slash]
	}
	return top
}

func baseOf(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }

func join(folder, base string) string {
	if folder == top {
		return base
	}
	return folder + "/" + base
}

// isGone reports whether err says that there is no such file, or something else in its place.
func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, disk.ErrNotRegular)
}

func checkReadable(info disk.Info) error {
	switch {
	case !info.Mode.IsRegular():
		return disk.ErrNotRegular
	case info.Evicted:
		return errEvicted
	case info.Size > brain.MaxFileSize:
		return errTooLarge
	}
	return nil
}

// readAttempts is how often a file is read in the hope that no write overlaps.
const readAttempts = 3

// read returns a file's bytes and how it looked just before, so that a write during the read shows in the next stat.
// It does not wait for a busy writer.
func read(dir disk.Dir, name string) (data []byte, info disk.Info, err error) {
	return readAsking(dir, name, func(disk.File) {})
}

// readAsking is read, and calls ask between each stat and the read that follows it.
func readAsking(dir disk.Dir, name string, ask func(disk.File)) (data []byte, info disk.Info, err error) {
	file, err := dir.Open(name)
	if err != nil {
		return nil, info, err
	}
	defer file.Close()
	after, err := file.Stat()
	for tries := readAttempts; err == nil && tries > 0 && after != info; tries-- {
		info = after
		if err := checkReadable(info); err != nil {
			return nil, info, err
		}
		ask(file)
		data = memory.Buffer(int(info.Size))
		var n int
		if n, err = file.ReadAt(data, 0); err == nil || errors.Is(err, io.EOF) {
			data = data[:n]
			after, err = file.Stat()
		}
	}
	return data, info, err
}

// create writes a new file without syncing it.
func create(dir disk.Dir, name string, data []byte, perm fs.FileMode) (info disk.Info, err error) {
	file, err := dir.Create(name, perm)
	if err != nil {
		return info, err
	}
	if _, err = file.Write(data); err == nil {
		info, err = file.Stat()
	}
	return info, errors.Join(err, file.Close())
}

// moveBeside gives from a free name next to neighbour.
func moveBeside(dir disk.Dir, from, neighbour string) error {
	const longestStem = 200
	base := baseOf(neighbour)
	base = strings.ToValidUTF8(base[:min(len(base), longestStem)], "")
	for n := 1; ; n++ {
		err := dir.RenameNew(from, join(parentOf(neighbour), fmt.Sprintf("%s.moved-%d", base, n)))
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// isViewCache recognises the view caches that a file manager leaves in any folder it shows.
func isViewCache(info disk.Info) bool {
	return info.Mode.IsRegular() && (info.Name == ".DS_Store" || info.Name == "Thumbs.db")
}

// removeEmpty removes a folder that holds nothing but view caches and, if deep, more such folders.
func removeEmpty(dir disk.Dir, name string, deep bool) error {
	// Listing first keeps Remove away from a file that has taken the folder's place.
	infos, err := dir.ReadDir(name)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(infos, func(info disk.Info) bool { return !isViewCache(info) && (!deep || !info.Mode.IsDir()) }) {
		return fs.ErrExist
	}
	for _, info := range infos {
		if isViewCache(info) {
			err = dir.Remove(join(name, info.Name))
		} else {
			err = removeEmpty(dir, join(name, info.Name), deep)
		}
		if err != nil {
			return err
		}
	}
	return dir.Remove(name)
}

// prune removes the folders that removing these files has emptied, deepest first.
func prune(dir disk.Dir, removed, keep []string) {
	folders := nameSet{top: true}
	for _, name := range removed {
		folders.addWithFolders(parentOf(name))
	}
	occupied := map[string]bool{top: true}
	for _, name := range slices.Backward(folders.sorted()) {
		if occupied[name] || slices.Contains(keep, name) || disk.IgnoreMissing(removeEmpty(dir, name, false)) != nil {
			occupied[parentOf(name)] = true
		}
	}
}

// nameSet gathers names on disk.
type nameSet map[string]bool

func (s nameSet) addWithFolders(name string) {
	for ; !s[name]; name = parentOf(name) {
		s[name] = true
	}
}

// addWritten adds a file that another program wrote, and may open again at any moment.
func (s nameSet) addWritten(dir disk.Dir, name string) {
	if disk.SyncShutsOutWriters(dir) {
		name = parentOf(name)
	}
	s.addWithFolders(name)
}

// sync passes over what has gone or may not be opened.
func (s nameSet) sync(dir disk.Dir) error { return syncPresent(dir.Sync, s.sorted()) }

func (s nameSet) sorted() []string { return slices.Sorted(maps.Keys(s)) }

func syncPresent(sync func(...string) error, names []string) error {
	err := sync(names...)
	if !isGone(err) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, disk.ErrBadName) {
		return err
	}
	if len(names) <= 1 {
		return nil
	}
	return errors.Join(syncPresent(sync, names[:len(names)/2]), syncPresent(sync, names[len(names)/2:]))
}

// inParallel calls work for each item, on all cores if there are enough items to pay for it.
// A worker holds one file at a time, so the cap on workers bounds memory.
func inParallel[T any](items []T, work func(*T)) {
	const fewest, mostWorkers = 16, 8
	var next atomic.Int64
	drain := func() {
		for i := next.Add(1); i <= int64(len(items)); i = next.Add(1) {
			work(&items[i-1])
		}
	}
	var group fault.Group
	if len(items) >= fewest {
		for range min(runtime.GOMAXPROCS(0), mostWorkers) - 1 {
			group.Go(drain)
		}
	}
	drain()
	group.Wait()
}
