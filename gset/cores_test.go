package gset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAUsersNameIsNoRivalOfThePreferredName(t *testing.T) {
	const named, both = "# User\n- Name: Sam\n", "# User\n- Name: Sam\n- Call me: Sammy\n"
	for _, sides := range [][2]string{{named, both}, {both, named}} {
		files, err := Merge("relic", "USER.md", nil, []byte(sides[0]), []byte(sides[1]))
		require.NoError(t, err)
		assert.Equal(t, map[string][]byte{"USER.md": []byte(both)}, files)
	}
}
