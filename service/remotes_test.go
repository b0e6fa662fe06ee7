package service

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBackoffDoublesUpToFiveMinutes(t *testing.T) {
	for failures, longest := range map[int]time.Duration{0: time.Second, 3: 8 * time.Second, 9: 5 * time.Minute, 1000: 5 * time.Minute} {
		wait := backoff(failures)
		assert.LessOrEqual(t, wait, longest)
		assert.Greater(t, wait, longest*3/4)
	}
}
