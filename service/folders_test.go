package service

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARemoteIsWatchedOnceAndWakesOnlyTheBrainWhoseBranchChanged(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var folders remoteFolders
	watched := func() int {
		folders.mu.Lock()
		defer folders.mu.Unlock()
		return len(folders.byDir)
	}
	dir := t.TempDir()
	shop, blog, lone := folders.watch(ctx, dir, "shop"), folders.watch(ctx, dir, "blog"), folders.watch(ctx, dir, "")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "shop"), nil, 0o600))
	require.True(t, shop.await(ctx))
	require.True(t, lone.await(ctx))
	require.Equal(t, 1, watched())
	require.Empty(t, blog)
	stop()
	require.Eventually(t, func() bool { return watched() == 0 }, time.Minute, time.Millisecond)
}
