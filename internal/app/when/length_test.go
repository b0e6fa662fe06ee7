package when

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestLength(t *testing.T) {
	now := time.Date(2026, 4, 15, 18, 30, 0, 0, time.UTC)
	for text, minutes := range map[string]time.Duration{
		"30m": 30, "2H": 120, "90 minutes": 90, "1d": 1440, "1h30m": 90, "1.5h": 90, "1.5 hours": 90, "an hour": 60, "half an hour": 30,
		"for two hours": 120, "1 hour and 5 minutes": 65, "两小时": 120, "半小时": 30, "３０分钟": 30,
	} {
		length, ok := Length(text, now)
		assert.True(t, ok, text)
		assert.Equal(t, minutes*time.Minute, length, text)
	}
	for _, text := range []string{"", "30", "0m", "0.0h", "-1h", "2h ago", "soon", "1.5 parsecs"} {
		_, ok := Length(text, now)
		assert.False(t, ok, text)
	}
}
