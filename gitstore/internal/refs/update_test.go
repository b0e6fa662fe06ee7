package refs

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRefDeletedWhileGitPacksRefsStaysDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, id := disktest.New(disktest.Options{}), brain.ID{1}
		s := openStore(t, d)
		require.NoError(t, create(t.Context(), s, id))
		require.NoError(t, d.WriteFile("/packed-refs.lock", "")) // git has read the loose ref
		deleted := make(chan error, 1)
		go func() { deleted <- s.Delete(t.Context(), branch, id) }()
		synctest.Wait()
		require.NoError(t, errors.Join(d.WriteFile("/packed-refs", id.String()+" "+branch+"\n"), d.Remove("/packed-refs.lock")))
		require.NoError(t, <-deleted)

		current, err := s.Read(branch)
		require.NoError(t, err)
		assert.Zero(t, current)
	})
}

func TestSweepLocksFreesPackedRefs(t *testing.T) {
	d := disktest.New(disktest.Options{})
	require.NoError(t, errors.Join(d.WriteFile("/packed-refs.lock", ""), d.WriteFile("/"+branch+".lock", "")))
	require.NoError(t, openStore(t, d).SweepLocks())
	assert.Empty(t, d.Files("/"))
}
