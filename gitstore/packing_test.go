package gitstore

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestPackingKeepsUpWithGitGC(t *testing.T) {
	a := realLaptop(t)
	a.save(manyTexts(1, 50, 700))
	rounds := 6
	if brief() {
		rounds = 2
	}
	for range rounds {
		a.grow(50, nil)
		require.NoError(t, a.Pack(t.Context()))
	}
	a.verify()
	requireFsck(t, a.path)
	assert.LessOrEqual(t, len(packFiles(a.path)), 3)
	ours := folderBytes(a.path)
	a.git("repack", "-adfq")
	assert.Less(t, ours, folderBytes(a.path)*3/2)
}

func TestPackKeepsUnreachableObjectsAndGitsOwnFiles(t *testing.T) {
	a := realLaptop(t)
	a.grow(5, nil)
	a.git("repack", "-adbq", "--write-midx")
	dangling := must(stageCommit(a.Repo, texts{"lost": "and found"}))
	require.NoError(t, a.Flush(dangling))
	a.grow(50, nil)
	require.NoError(t, a.Pack(t.Context()))
	assert.NoFileExists(t, loosePath(a.path, dangling))
	assert.Len(t, packFiles(a.path), 1)
	assert.Equal(t, "and found", a.git("show", dangling.String()+":lost"))
	requireFsck(t, a.path)
}

func TestPackLeavesWhatItCannotRead(t *testing.T) {
	a := realLaptop(t)
	a.save(texts{"a": prose(1, 5000)})
	a.grow(50, nil)
	torn := loosePath(a.path, brain.BlobID([]byte(prose(1, 5000))))
	require.NoError(t, os.Truncate(torn, 1000))
	require.ErrorIs(t, a.Pack(t.Context()), ErrDamaged)
	assert.FileExists(t, torn)
	assert.NoFileExists(t, loosePath(a.path, a.head()))
}

func TestObjectPrunedWhilePackingIsNotDamage(t *testing.T) {
	a := memoryLaptop(t)
	unreachable := must(stageCommit(a.Repo, texts{"lost": "1"}))
	require.NoError(t, a.Flush(unreachable))
	a.grow(50, nil)
	batch := must(a.stored.DueBatch())
	items := must(a.classify(t.Context(), a.stored, batch.IDs))
	require.NoError(t, a.dir.Remove(filepath.ToSlash(loosePath(".", unreachable))))
	require.NoError(t, a.stored.Repack(t.Context(), batch, items))
	a.verify()
}

func TestCancelledPackChangesNothing(t *testing.T) {
	d := newDisk()
	a := initLaptop(t, d, "/a")
	a.grow(50, nil)
	before := d.Files("/a")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, a.Pack(ctx), context.Canceled)
	assert.True(t, maps.Equal(before, d.Files("/a")))
}

func TestReadingAndCommittingWhilePacking(t *testing.T) {
	a := realLaptop(t)
	first := a.save(manyTexts(1, 60, 10))
	ctx, stop := context.WithCancel(t.Context())
	var group errgroup.Group
	commits := make(chan struct{}, 1)
	group.Go(func() error {
		for range commits {
			if err := a.Pack(t.Context()); err != nil {
				return err
			}
		}
		return nil
	})
	for _, reader := range []*Repo{a.Repo, must(Open(disk.OS, a.path))} {
		defer reader.Close()
		group.Go(func() error {
			for ctx.Err() == nil {
				if _, err := reader.Compare(must(reader.Ref(Branch)), first); err != nil {
					return err
				}
			}
			return nil
		})
	}
	a.grow(90, func() {
		select {
		case commits <- struct{}{}:
		default:
		}
	})
	close(commits)
	stop()
	require.NoError(t, group.Wait())
	a.verify()
}
