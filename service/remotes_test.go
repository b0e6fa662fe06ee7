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
