// Package checkout reads other people's git working copies, around a brain or inside it. It never writes to them.
package checkout

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/gitignore"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// Checkout is a working copy. It remembers its index, so it serves one look.
type Checkout struct {
	system disk.System
	// Root is its top folder.
	Root string
	// gitDir has its index, and sharedDir its objects. They differ in a second work tree.
	gitDir, sharedDir string
	readIndex         sync.Once
	index             map[string]brain.ID
	indexErr          error
	objects           *gitstore.Repo
	recentTrees       []brain.ID
}

// At returns the working copy whose top is the folder root, or nil.
func At(system disk.System, root string) *Checkout {
	c := &Checkout{system: system, Root: root}
	// In a submodule or a second work tree, .git is a file that names the folder.
	c.gitDir = c.follow(root, ".git", "gitdir:", filepath.Join(root, ".git"))
	if c.read(c.gitDir, "HEAD") == nil {
		return nil
	}
	c.sharedDir = c.follow(c.gitDir, "commondir", "", c.gitDir)
	return c
}

// Around returns the nearest working copy that holds the folder, or nil.
func Around(system disk.System, folder string) *Checkout {
	for ; ; folder = filepath.Dir(folder) {
		if c := At(system, folder); c != nil || folder == filepath.Dir(folder) {
			return c
		}
	}
}

// Origin is where it was cloned from, in one spelling, or "".
func (c *Checkout) Origin(ctx context.Context) string {
	return gitstore.Origin(ctx, c.read(c.sharedDir, "config"))
}

// FirstRoot is Root, or for a second work tree that of the first.
func (c *Checkout) FirstRoot() string {
	if c.gitDir == c.sharedDir || filepath.Base(c.sharedDir) != ".git" {
		return c.Root
	}
	return filepath.Dir(c.sharedDir)
}

// Close releases the objects, if they were read.
func (c *Checkout) Close() {
	if c.objects != nil {
		_ = c.objects.Close()
	}
}

// read returns nil for a file that cannot be read, as git does for these.
func (c *Checkout) read(folder, name string) []byte {
	data, _ := disk.ReadIn(c.system, folder, name)
	return data
}

// follow returns the path that a file in folder gives after prefix, or fallback if there is no such file.
func (c *Checkout) follow(folder, name, prefix, fallback string) string {
	target := strings.TrimSpace(strings.TrimPrefix(string(c.read(folder, name)), prefix))
	switch {
	case target == "":
		return fallback
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(folder, target)
}

// Index returns the version of each tracked file, by its path from Root.
func (c *Checkout) Index() (map[string]brain.ID, error) {
	c.readIndex.Do(func() { c.index, c.indexErr = gitstore.ReadIndex(c.system, c.gitDir) })
	return c.index, c.indexErr
}

// ExcludeFile is where the ignore rules that are not shared go.
func (c *Checkout) ExcludeFile() string { return filepath.Join(c.sharedDir, "info", "exclude") }

// Ignores returns the working copy's ignore rules.
func (c *Checkout) Ignores() *gitignore.Tree {
	return gitignore.New(func(name string) []byte { return c.read(c.Root, name) }, c.read(c.sharedDir, "info/exclude"))
}

// made reports whether git made this change to the file at name: it is now as the index has it, or else
// the index has no such file, and git had one there lately or has the very version that went.
func (c *Checkout) made(name string, old, next brain.File, blobs brain.Blobs) bool {
	index, _ := c.Index() // With none, the repository is new, half removed or unreadable.
	staged := index[name]
	tracked := !staged.IsZero()
	switch {
	case len(index) == 0 || tracked != next.Exists():
		return false
	case tracked:
		return isStoredAs(next.ID, blobs, func(id brain.ID) bool { return id == staged })
	}
	if c.objects == nil {
		var err error
		if c.objects, err = gitstore.Open(c.system, c.sharedDir); err != nil {
			return false
		}
	}
	return c.hadLately(name) || isStoredAs(old.ID, blobs, func(id brain.ID) bool {
		_, err := c.objects.BlobSize(id)
		return err == nil
	})
}

// movesRemembered is how many of HEAD's latest moves may lie between two looks at the folder.
const movesRemembered = 20

// hadLately reports whether a commit that was checked out lately has a file at name.
func (c *Checkout) hadLately(name string) bool {
	if c.recentTrees == nil {
		moves := strings.Split(string(c.read(c.gitDir, "logs/HEAD")), "\n")
		for _, move := range moves[max(0, len(moves)-movesRemembered):] {
			from, _, _ := strings.Cut(move, " ")
			id, _ := brain.ParseID(from)
			commit, _ := c.objects.ReadCommit(id) // One that is gone has the empty tree.
			c.recentTrees = append(c.recentTrees, commit.Tree)
		}
	}
	return slices.ContainsFunc(c.recentTrees, func(tree brain.ID) bool {
		file, _ := c.objects.Tree(tree).File(name)
		return file.Exists()
	})
}

// isStoredAs allows for core.autocrlf, under which git stores a file with other line endings than the disk has.
func isStoredAs(version brain.ID, blobs brain.Blobs, matches func(brain.ID) bool) bool {
	if matches(version) {
		return true
	}
	data, _ := blobs.ReadBlob(version)
	return bytes.Contains(data, []byte("\r\n")) && matches(brain.BlobID(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}
