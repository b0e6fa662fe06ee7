package service

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBackoffDoublesUpToFiveMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := beat{time.Now()}
		for failures, wait := range map[int]time.Duration{0: time.Second, 3: 8 * time.Second, 9: 5 * time.Minute, 1000: 5 * time.Minute} {
			assert.Equal(t, wait, b.backoff(failures))
		}
	})
}

func TestTimersThatAreSetApartFireTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := beat{time.Now().Add(-47 * time.Second)}
		first := time.Now().Add(b.next(pollInterval))
		time.Sleep(6 * time.Second)
		assert.Equal(t, first, time.Now().Add(b.next(pollInterval)))
		time.Sleep(time.Until(first))
		assert.Equal(t, pollInterval, b.next(pollInterval))
	})
}

func TestPollsAreQuickOnlyAfterAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pace := pollPace{changed: &lastChange{}}
		assert.Equal(t, 15*time.Second, pace.interval(), "a start is no change")
		pace.changed.note()
		time.Sleep(3*time.Minute - time.Second)
		assert.Equal(t, 1500*time.Millisecond, pace.interval())
		time.Sleep(time.Second)
		assert.Equal(t, 15*time.Second, pace.interval())
	})
}

func TestARemoteThatFailsUnderQuickPollsIsAskedLessOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pace := pollPace{changed: &lastChange{}}
		pace.beganToFail() // at rest, which says nothing of quick polls
		pace.changed.note()
		for _, seconds := range []float64{1.5, 3, 6, 12, 15, 15} {
			assert.InDelta(t, seconds, pace.interval().Seconds(), 0)
			pace.beganToFail()
		}
		time.Sleep(time.Hour + time.Second)
		pace.changed.note()
		assert.Equal(t, 1500*time.Millisecond, pace.interval())
	})
}
