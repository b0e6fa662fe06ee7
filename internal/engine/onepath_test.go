package engine_test

import (
	"context"
	"path"
	"strings"
	"syscall"
	"testing"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/engine/replica"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPathThatKeepsFailingStopsNothingElse(t *testing.T) {
	start := newLab(t)
	start.pair()
	for _, kind := range []disktest.Kind{disktest.Open, disktest.Stat, disktest.Read, disktest.Exchange} {
		for _, broken := range []string{skill, path.Dir(skill)} {
			l := start.fork(t)
			a, b := l.reopen("a"), l.reopen("b")
			b.append(skill, "6. Cool\n")
			b.append(session, "**Ida**: and sugar?\n")
			b.sync()
			a.append(memory, entry("Sold out"))
			a.process.SetHook(func(op disktest.Op) error {
				if op.Kind == kind && (brain.Within(op.Path, a.path(broken)) || brain.Within(op.To, a.path(broken))) {
					return syscall.EIO
				}
				return nil
			})
			a.sync()
			b.sync()
			assert.Contains(t, b.read(memory), "Sold out", "%s %s", kind, broken)
			assert.Contains(t, a.read(session), "and sugar?", "%s %s", kind, broken)
			assert.Contains(t, a.problems(), skill, "%s %s", kind, broken)
		}
	}
}

func TestABrainWithAMergeOverTheSizeLimitHeals(t *testing.T) {
	a, b := newLab(t).pair()
	a.append(session, "from a\n")
	b.append(session, "from b\n")
	b.sync()
	require.NoError(t, a.Capture(nil))
	remote, err := a.History.Remote(gitstore.RemoteConfig{Name: "hub", URL: hub})
	require.NoError(t, err)
	theirs, err := remote.Fetch(context.Background(), nil)
	require.NoError(t, err)
	// This is what the first release left: the merge on the branch, and the laptop's own side in the folder.
	require.NoError(t, a.Step(func(w *replica.Writer) error {
		large, err := w.History.PutBlob([]byte(strings.Repeat("x", brain.MaxFileSize+1)))
		require.NoError(t, err)
		next := w.At
		next.Tree, err = w.History.EditTree(next.Tree, brain.Edits{session: {ID: large}})
		require.NoError(t, err)
		next.Head, err = w.History.PutCommit(gitstore.Commit{
			Tree: next.Tree, Parents: []brain.ID{next.Head, theirs}, Author: history.Author, Time: a.now(),
			Message: history.Message{Subject: "Merge", Rules: 1}.String(),
		})
		require.NoError(t, err)
		return w.Save(next)
	}))
	a.append(session, "more from a\n")
	b.append(session, "more from b\n")
	converge(a.start(), b)
	for _, line := range []string{"from a", "from b", "more from a", "more from b"} {
		assert.Equal(t, 1, strings.Count(a.read(session), "\n"+line+"\n"), line)
	}
	assert.Empty(t, a.problems())
	assert.Empty(t, b.rejected())
}
