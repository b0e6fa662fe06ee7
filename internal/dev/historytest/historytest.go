// Package historytest builds histories by hand, for tests of what reads them.
package historytest

import (
	"cmp"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/require"
)

// Here is the laptop whose view it is.
const Here = "here"

// Start is the time of the first commit.
var Start = time.Date(2026, 4, 15, 9, 0, 0, 0, time.UTC)

// Files gives paths their text; "" removes one.
type Files map[string]string

// Builder adds commits to a history that is held in memory. Its View follows the newest.
type Builder struct {
	*history.View
	t    testing.TB
	last time.Time
}

// Commit describes a commit. By default it is made Here, on the head, a minute after the one before.
type Commit struct {
	Files   Files
	Parents []brain.ID
	Machine string
	Time    time.Time
	ByOwner bool
}

// New makes a brain with this profile and first commit.
func New(t testing.TB, profileName string, files Files) *Builder {
	repo, err := gitstore.Init(disktest.New(disktest.Options{}), "/history.git")
	require.NoError(t, err)
	rules, err := profile.Named(profileName)
	require.NoError(t, err)
	b := &Builder{View: &history.View{Store: state.Store{ID: Here}, Repo: history.History{Repo: repo}, Rules: rules}, t: t}
	t.Cleanup(func() { _ = b.Close() })
	files = maps.Clone(files)
	files[brain.RulesPath] = string(rules.Encode())
	b.Add(Commit{Files: files, Time: Start})
	return b
}

// Write commits the files, Here and now.
func (b *Builder) Write(files Files) brain.ID { return b.Add(Commit{Files: files}) }

// Add makes the commit, whose files change its first parent's.
func (b *Builder) Add(c Commit) brain.ID {
	if c.Parents == nil {
		c.Parents = history.Present(b.Head)
	}
	if c.Time.IsZero() {
		c.Time = b.last.Add(time.Minute)
	}
	message := history.Message{Subject: "A change", Rules: profile.RulesVersion}
	if len(c.Parents) < 2 {
		message.Machine = cmp.Or(c.Machine, Here)
		message.Replica = message.Machine
	}
	if c.ByOwner {
		message.Approved = slices.Sorted(maps.Keys(c.Files))
	}
	var parent brain.ID
	if len(c.Parents) > 0 {
		parent = c.Parents[0]
	}
	tree, err := b.Repo.TreeOf(parent)
	require.NoError(b.t, err)
	edits := brain.Edits{}
	for path, text := range c.Files {
		edits[path] = b.File(text)
	}
	b.Tree, err = b.Repo.EditTree(tree, edits)
	require.NoError(b.t, err)
	b.Head, err = b.Repo.PutCommit(gitstore.Commit{Tree: b.Tree, Parents: c.Parents, Author: history.Author, Time: c.Time, Message: message.String()})
	require.NoError(b.t, err)
	require.NoError(b.t, b.Repo.Flush(b.Head))
	b.Current, b.Folder, b.last = b.Tree, b.Tree, c.Time
	b.Stands = b.Position
	return b.Head
}

// File stages text until the next commit; "" is no file.
func (b *Builder) File(text string) brain.File {
	if text == "" {
		return brain.File{}
	}
	id, err := b.Repo.PutBlob([]byte(text))
	require.NoError(b.t, err)
	return brain.File{ID: id}
}
