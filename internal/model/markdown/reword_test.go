package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func isRewording(a, b string) bool { return NewRewordings([]string{a}).Has(b) }

func TestRewordings(t *testing.T) {
	long := strings.Repeat("the quick brown fox jumps. ", 40)
	for want, pairs := range map[bool][][2]string{
		true: {
			{"- Takes coffee black", "- Takes coffee white"},
			{"- Bees [Desk] | Importance: low", "- Bees [A much longer host] | Importance: high"},
			{"- 早饭喜欢吃牛肉面", "- 早饭喜欢吃羊肉面"},
			{"abcdefgxxx", "abcdefgyyy"},
			{"a " + long + "b", "c " + long + "d"},
		},
		false: {
			{"- Bees [Desk] | Importance: low", "- Jazz [Desk] | Importance: low"},
			{"- 早饭喜欢吃牛肉面", "- 晚上喜欢去游泳"},
			{"abcdefxxxx", "abcdefyyyy"},
			{"\xc3\xe6\xcc\xf5", "\xb2\xe8\xd2\xf6"},
			{long, strings.Repeat("pack my box with five jugs. ", 40)},
		},
	} {
		for _, pair := range pairs {
			assert.Equal(t, want, isRewording(pair[0], pair[1]), pair)
		}
	}
}

func TestSpentBudgetKeepsTheLine(t *testing.T) {
	rewordings := NewRewordings([]string{"same"})
	rewordings.budget = 1
	assert.True(t, rewordings.Has("same"))
	assert.False(t, rewordings.Has("same"))
}
