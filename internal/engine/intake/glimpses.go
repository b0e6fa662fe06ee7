package intake

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"golang.org/x/text/unicode/norm"
)

// Glimpses are bounded: they are for notes, and not for a folder that is being unpacked.
const largestGlimpse, mostGlimpsedFiles, mostGlimpsedBytes = 1 << 20, 32, 32 << 20

// Glimpses has what files held when they were written. The writer may be busy with a merge just then, and by its next
// look another program may have overwritten them. Any goroutine may use it.
type Glimpses struct {
	folder *folder.Folder
	// mu is held while a file is read, so that nothing older than a swap is added after it.
	mu     sync.Mutex
	byPath map[string][]stage
}

// Take reads the files with these names, as they are spelled on disk.
func (g *Glimpses) Take(names []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	room := mostGlimpsedBytes
	for _, stages := range g.byPath {
		for _, s := range stages {
			room -= len(s.data)
		}
	}
	for _, name := range names[:min(len(names), mostGlimpsedFiles)] {
		path := norm.NFC.String(name)
		stages, known := g.byPath[path]
		if !brain.IsMarkdown(path) || room <= 0 || !known && len(g.byPath) >= mostGlimpsedFiles {
			continue
		}
		if data, isRead := g.folder.Peek(name, largestGlimpse); isRead {
			g.byPath[path], room = append(stages, stage{data: data}), room-len(data)
		}
	}
}

func (g *Glimpses) paths() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Sorted(maps.Keys(g.byPath))
}

// remove returns the glimpses of these paths, and forgets them.
func (g *Glimpses) remove(paths ...string) map[string][]stage {
	g.mu.Lock()
	defer g.mu.Unlock()
	removed := map[string][]stage{}
	for _, path := range paths {
		if stages, found := g.byPath[path]; found {
			removed[path] = stages
			delete(g.byPath, path)
		}
	}
	return removed
}

// putBack returns removed stages that have yet to be dealt with.
func (g *Glimpses) putBack(path string, stages []stage) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(stages) > 0 {
		g.byPath[path] = slices.Concat(stages, g.byPath[path])
	}
}

// displacedStages has what was seen of files just before they were displaced: by path and old version until TakeLate
// has found their slots.
type displacedStages struct {
	bySwap map[brain.Change][]stage
	bySlot map[string][]stage
}

// stagesOf takes out the stages of these late writes, which are some of all.
func (in *Intake) stagesOf(writes []write, all []folder.LateWrite) map[string][]stage {
	for _, late := range slices.Backward(all) {
		swap := brain.Change{Path: late.Path, Old: late.Seen}
		if stages, found := in.displaced.bySwap[swap]; found {
			in.displaced.bySlot[late.Slot] = stages
			delete(in.displaced.bySwap, swap)
		}
	}
	clear(in.displaced.bySwap)
	stages := map[string][]stage{}
	for _, w := range writes {
		if seen, found := in.displaced.bySlot[w.key]; found {
			stages[w.key] = seen
			delete(in.displaced.bySlot, w.key)
		}
	}
	return stages
}

// moveToDisplaced hands what was seen of a file before a swap to TakeLate. What begins with the new version came after it.
func (in *Intake) moveToDisplaced(swap brain.Change) {
	stages := in.Glimpses.remove(swap.Path)[swap.Path]
	if waiting := in.waiting[swap.Path]; waiting.data != nil {
		stages = slices.Insert(stages, 0, stage{waiting.data, waiting.IsOpen})
	}
	delete(in.waiting, swap.Path)
	if len(stages) == 0 {
		return
	}
	ours, _ := in.History.ReadBlob(swap.New.ID) // It was just written.
	if at := slices.IndexFunc(stages, func(s stage) bool { return len(ours) > 0 && bytes.HasPrefix(s.data, ours) }); at >= 0 {
		in.Glimpses.putBack(swap.Path, stages[at:])
		stages = stages[:at]
	}
	in.displaced.bySwap[brain.Change{Path: swap.Path, Old: swap.Old}] = stages
}
