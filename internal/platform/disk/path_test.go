package disk

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCheckWindowsName(t *testing.T) {
	for _, name := range []string{"10:30.md", "aux.md", "d/CON", "nul .tar.gz", "Com1", "a /b", "a.", `a\b`, "why?", "a\tb"} {
		assert.ErrorIs(t, CheckWindowsName(name), ErrBadName, "%q", name)
	}
	for _, name := range []string{".", "auxiliary.md", "a.aux", ".hidden", "com10", " a", "灵魂/a b.md"} {
		assert.NoError(t, CheckWindowsName(name), "%q", name)
	}
}
