package intake

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"golang.org/x/text/unicode/norm"
)

// Glimpses are bounded: they are for notes, and not for a folder that is being unpacked.
const largestGlimpse, mostGlimpsedFiles, mostGlimpsedBytes = 1 << 20, 32, 64 << 20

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
			// Of a run of appends the first and the last are enough.
			if last := len(stages) - 1; last > 0 && bytes.HasPrefix(stages[last].data, stages[last-1].data) && bytes.HasPrefix(data, stages[last].data) {
				stages = stages[:last]
			}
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

// Drain returns what each glimpsed file held, oldest first, and forgets it.
func (g *Glimpses) Drain() map[string][][]byte {
	held := map[string][][]byte{}
	for path, stages := range g.remove(g.paths()...) {
		for _, s := range stages {
			held[path] = append(held[path], s.data)
		}
	}
	return held
}

// putBack returns removed stages that have yet to be dealt with.
func (g *Glimpses) putBack(path string, stages []stage) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(stages) > 0 {
		g.byPath[path] = slices.Concat(stages, g.byPath[path])
	}
}

// setAside takes out what was seen of a file about the time that it was swapped, until its late write is known.
func (in *Intake) setAside(swap brain.Change) {
	stages := in.Glimpses.remove(swap.Path)[swap.Path]
	if waiting := in.waiting[swap.Path]; waiting.data != nil && !waiting.IsOpen {
		stages = slices.Insert(stages, 0, stage{data: waiting.data})
	}
	delete(in.waiting, swap.Path)
	if len(stages) > 0 {
		in.aside[brain.Change{Path: swap.Path, Old: swap.Old}] = stages
	}
}

// returnAside puts back those stages that the displaced file does not begin with: no late write has them.
func (in *Intake) returnAside(late []folder.LateWrite) {
	for swap, stages := range in.aside {
		displaced := []brain.File{swap.Old}
		for _, write := range late {
			if write.Path == swap.Path && write.Seen == swap.Old {
				displaced = append(displaced, write.Written)
			}
		}
		for i := range stages {
			stages[i].mayBeEarly = len(displaced) > 1
		}
		held, _ := brain.ReadAll(in.History, displaced...) // Both were just read.
		in.Glimpses.putBack(swap.Path, slices.DeleteFunc(stages, func(s stage) bool {
			return slices.ContainsFunc(held, func(data []byte) bool { return bytes.HasPrefix(data, s.data) })
		}))
	}
	clear(in.aside)
}

// withoutRemovals returns result with the lines of current that it lacks. A write that is judged out of turn may only
// add, or it would seem to remove what the writes after it added.
func (j *Judge) withoutRemovals(current, result brain.File) (brain.File, error) {
	versions, err := brain.ReadAll(j.History, current, result)
	if err != nil || !current.Exists() || !result.Exists() {
		return result, err
	}
	old, doc := markdown.LinesOf(markdown.Respell(versions[0], versions[1])), markdown.Parse(versions[1])
	lacking := history.Set(markdown.Keys(markdown.Missing(doc.Lines, old)))
	if len(lacking) == 0 {
		return result, nil
	}
	newline := doc.Newline()
	for _, hunk := range slices.Backward(text.Diff(markdown.Keys(old), markdown.Keys(doc.Lines))) {
		kept := markdown.Without(old[hunk.OldStart:hunk.OldEnd], func(line markdown.Line) bool { return !lacking[line.Key] })
		doc.Lines = slices.Insert(doc.Lines, hunk.NewStart, kept...)
	}
	for i := range len(doc.Lines) - 1 {
		if !text.HasEnding(doc.Lines[i].Raw) {
			doc.Lines[i].Raw += newline
		}
	}
	result.ID, err = j.History.PutBlob(doc.Bytes())
	return result, err
}
