package profile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestThePatternForAFileMatchesItAlone(t *testing.T) {
	paths := []string{"a.bin", "x/a.bin", "*.bin", "x/?.bin", "x/[a].bin", "x/{a,b}.bin", "!x/a.bin", "-x/a.bin", `x/a\b`}
	for _, path := range paths {
		pattern := PatternFor(path)
		assert.NoError(t, CheckPattern(pattern))
		for _, other := range paths {
			assert.Equal(t, other == path, matcher(ignoreGlob(pattern))(other), "%s on %s", pattern, other)
		}
	}
}
