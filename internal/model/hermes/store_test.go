package hermes

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSizeCountsAsHermesDoes(t *testing.T) {
	for data, want := range map[string]int{"": 0, " \n": 0, "喝茶😀": 3, "ab\n§\ncd": 7, "\uFEFFa\r\nb \r\n§\r\n\r\ncd\r\n": 8, "ab\n§\nab": 2} {
		assert.Equal(t, want, Size([]byte(data)), "%q", data)
	}
}

func TestConfigSetsLimits(t *testing.T) {
	for config, want := range map[string][2]int{
		"": {2200, 1375},
		"memory:\r\n  # user_char_limit: 9\r\n  memory_char_limit: 4000 # more\r\n": {4000, 1375},
		"memory: {memory_char_limit: '10', user_char_limit: 20}":                    {10, 20},
	} {
		limits := Limits([]byte(config))
		assert.Equal(t, want, [2]int{limits[0].Characters, limits[1].Characters}, config)
	}
}
