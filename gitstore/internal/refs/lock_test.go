package refs

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/relic-sync/relic-sync/gitstore/internal/gitdir"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const branch = "refs/heads/main"

func openStore(t *testing.T, system disk.System) Store {
	dir, err := system.OpenDir("/")
	require.NoError(t, err)
	return Store{Dir: gitdir.Dir{Dir: dir, Mode: gitdir.Private}}
}

func create(ctx context.Context, s Store, id brain.ID) error {
	value, err := s.Prepare(id)
	if err != nil {
		return err
	}
	return s.Move(ctx, branch, brain.ID{}, value)
}

func TestLockIsBrokenAtFiveSecondsWhateverTheDisksClock(t *testing.T) {
	for _, skew := range []time.Duration{-time.Hour, 0, time.Hour} {
		for _, age := range []time.Duration{0, 3 * time.Second, time.Minute} {
			synctest.Test(t, func(t *testing.T) {
				d := disktest.New(disktest.Options{Now: func() time.Time { return time.Now().Add(skew) }})
				require.NoError(t, errors.Join(d.WriteFile("/"+branch+".lock", ""), d.WriteFile("/"+branch+".lock.lock", "")))
				time.Sleep(age)
				start := time.Now()
				require.NoError(t, create(t.Context(), openStore(t, d), brain.ID{1}))
				assert.InDelta(t, max(0, staleAfter-age).Seconds(), time.Since(start).Seconds(), 0.2)
				assert.Len(t, d.Files("/"), 1)
			})
		}
	}
}

func TestWaitingCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := disktest.New(disktest.Options{})
		require.NoError(t, d.WriteFile("/"+branch+".lock", ""))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, create(ctx, openStore(t, d), brain.ID{1}), context.DeadlineExceeded)
		assert.Len(t, d.Files("/"), 1)
	})
}

func TestOfTwoBreakersOnlyOneWins(t *testing.T) {
	for index, reached := 0, true; reached; index++ {
		synctest.Test(t, func(t *testing.T) {
			d := disktest.New(disktest.Options{})
			require.NoError(t, d.WriteFile("/"+branch+".lock", ""))
			time.Sleep(time.Minute)
			rival := make(chan error, 1)
			reached = false
			first := d.Process(disktest.At(index, func(disktest.Op) error {
				reached = true
				go func() { rival <- create(t.Context(), openStore(t, d), brain.ID{2}) }()
				synctest.Wait()
				return nil
			}))
			err := create(t.Context(), openStore(t, first), brain.ID{1})
			if reached {
				other := <-rival
				assert.True(t, err == nil && errors.Is(other, ErrMoved) || other == nil && errors.Is(err, ErrMoved), "%d: %v, %v", index, err, other)
			}
		})
	}
}

func TestSleeperLeavesItsBrokenLockAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := disktest.New(disktest.Options{})
		sleeper := d.Process(func(op disktest.Op) error {
			if op.Path != "/"+packedRefs {
				return nil
			}
			time.Sleep(time.Hour)
			return errors.Join(create(t.Context(), openStore(t, d), brain.ID{2}), d.WriteFile("/"+branch+".lock", ""))
		})
		require.ErrorIs(t, create(t.Context(), openStore(t, sleeper), brain.ID{1}), ErrMoved)
		assert.Equal(t, map[string]string{branch: brain.ID{2}.String() + "\n", branch + ".lock": ""}, d.Files("/"))
	})
}
