package brain

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
)

func TestIDsDoNotCollide(t *testing.T) { gittest.RequireNoCollision(t, newHash()) }
