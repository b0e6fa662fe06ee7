package remotes

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
)

func linkTo(t *testing.T, address string) *link {
	t.Helper()
	t.Cleanup(budgets.Clear)
	return &link{config: state.Remote{URL: address}}
}

func TestBusyBrainsShareSixPushesAMinuteAndNoneStarves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const length = 10 * time.Minute
		start, pushes := time.Now(), make([]int, 4)
		var all sync.WaitGroup
		for i := range pushes {
			l := linkTo(t, "git@hub.test:you/brain"+[]string{"", ".git"}[i%2])
			all.Go(func() {
				for ; time.Since(start) < length; time.Sleep(time.Duration(i+1) * 250 * time.Millisecond) {
					if l.dropMissedSlot(); l.admit(true) {
						pushes[i]++
					}
				}
			})
		}
		all.Wait()
		assert.InDelta(t, pushBurst+int(length/pushGap), pushes[0]+pushes[1]+pushes[2]+pushes[3], 1)
		assert.LessOrEqual(t, slices.Max(pushes)-slices.Min(pushes), 2)
		assert.True(t, linkTo(t, "git@hub.test:you/other").admit(true))
	})
}

func TestPushesThatDoNotWaitCountButRunUpNoDebt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := linkTo(t, "git@hub.test:you/brain")
		for range 100 {
			assert.True(t, l.admit(false))
		}
		assert.False(t, l.admit(true))
		assert.Equal(t, pushGap, time.Until(l.slot))
		assert.True(t, l.admit(false))
		assert.Zero(t, l.slot)
	})
}
