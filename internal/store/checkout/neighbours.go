package checkout

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Neighbours are the working copies whose work the guard does not undo: those inside the brain, and a clone of Relic
// around it. One at the top of the brain is neither, since its branches hold the memory itself.
// It reads only what it is asked about, and serves one look.
type Neighbours struct {
	system disk.System
	folder string
	rules  *profile.Rules
	// nested has the nearest working copy at or above each folder asked about, or nil.
	nested map[string]*neighbour
	// clone finds the clone of Relic, or nil.
	clone  func() *neighbour
	opened []*Checkout
}

// neighbour is a working copy. path leads from the brain down to it or, for the clone of Relic, from it down to the brain.
type neighbour struct {
	*Checkout
	path string
}

// Near returns the neighbours of the brain in folder. The caller closes them.
func Near(system disk.System, folder string, rules *profile.Rules) *Neighbours {
	n := &Neighbours{system: system, folder: folder, rules: rules, nested: map[string]*neighbour{".": nil}}
	n.clone = sync.OnceValue(n.findClone)
	return n
}

// Close releases what was opened.
func (n *Neighbours) Close() {
	for _, c := range n.opened {
		c.Close()
	}
}

func (n *Neighbours) nestedAt(dir string) *neighbour {
	found, known := n.nested[dir]
	if known {
		return found
	}
	if c := At(n.system, filepath.Join(n.folder, filepath.FromSlash(dir))); c != nil {
		found, n.opened = &neighbour{c, dir}, append(n.opened, c)
	} else {
		found = n.nestedAt(path.Dir(dir))
	}
	n.nested[dir] = found
	return found
}

func (n *Neighbours) findClone() *neighbour {
	folder := disk.Resolve(n.folder)
	around := Around(n.system, filepath.Dir(folder))
	if around == nil {
		return nil
	}
	n.opened = append(n.opened, around)
	below, _ := disk.Relative(around.Root, folder)
	if c := (&neighbour{around, below}); slices.ContainsFunc([]string{".relic-version", "MEMORY.template.md", "SOUL.template.md"}, c.tracks) {
		return c
	}
	return nil
}

func (c *neighbour) tracks(name string) bool {
	index, _ := c.Index()
	_, tracked := index[path.Join(c.path, name)]
	return tracked
}

// InClone reports whether the brain is in a clone of Relic, and Relic could ship a file at name: a page at the top,
// a template, the README of a stock folder, or the archive's index.
func (n *Neighbours) InClone(name string) bool {
	row := n.rules.Row(name)
	isPage := row.Rule == profile.Open && (row.Pinned || !strings.Contains(name, "/"))
	return n.rules.Profile() == profile.Relic && (isPage || isScaffolding(name)) && n.clone() != nil
}

func isScaffolding(name string) bool {
	base := path.Base(name)
	return strings.Contains(base, ".template.") || strings.Contains(name, "/_template/") ||
		strings.Count(name, "/") <= 1 && (strings.HasPrefix(base, "README.") || base == ".relic-version" || base == ".gitkeep")
}

// Supplies reports whether the clone of Relic supplies the file at name, or the one that it is a copy of.
// The archive's index is the owner's to fill in. So are the pages at the top, if the clone tracks the memory too.
func (n *Neighbours) Supplies(name string) bool {
	if original, isCopy := brain.OriginalOf(name); isCopy {
		name = original
	}
	return n.InClone(name) && !n.rules.Row(name).Pinned && n.clone().tracks(name) && (isScaffolding(name) || !n.clone().tracks("MEMORY.md"))
}

// Made reports whether one of the neighbours made this change in the folder.
func (n *Neighbours) Made(change brain.Change, blobs brain.Blobs) bool {
	if change.Old.Exists() {
		if c := n.nestedAt(path.Dir(change.Path)); c != nil {
			return c.made(change.Path[len(c.path)+1:], change.Old, change.New, blobs)
		}
	}
	if !n.InClone(change.Path) || change.New.Exists() && !n.Supplies(change.Path) && n.clone().tracks("MEMORY.md") {
		return false
	}
	return n.clone().made(path.Join(n.clone().path, change.Path), change.Old, change.New, blobs)
}
