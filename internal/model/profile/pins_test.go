package profile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var namePin, oddPin = Pin{"SOUL.md", "Wren"}, Pin{"a b/ü.md", "say \"no\" \\ '''\n[[pin]]\r\n\x1b[2J # x"}

func pinned(t *testing.T, rules string, pins ...Pin) string {
	edited, err := SetPins([]byte(rules), pins)
	require.NoError(t, err)
	assert.Equal(t, pins, Pins(parsed(t, string(edited))))
	return string(edited)
}

func TestPinningAndUnpinningGivesTheSameBytes(t *testing.T) {
	for _, rules := range []string{string(parsed(t, relicLine).Encode()), "# Mine.\r\nprofile = 'relic' # too\r\n"} {
		both := pinned(t, rules, namePin, oddPin)
		assert.Equal(t, pinned(t, rules, oddPin), pinned(t, both, oddPin))
		assert.Equal(t, rules, pinned(t, both))
		assert.Equal(t, []Pin{namePin, oddPin}, Pins(parsed(t, string(parsed(t, both).Encode()))))
	}
}

func TestPinsWrittenByHand(t *testing.T) {
	const tail = "# Kept.\n[[override]]\npattern = 'a'\nrule = 'free'\n"
	assert.Equal(t, "profile = 'relic'\n"+tail, pinned(t, "profile = 'relic'\n[[ pin ]]\ntext = \"\"\"a\nb\"\"\" # why\nfile = 'x'\n"+tail))
	pinned(t, "profile = 'relic'\npin = [{file = 'SOUL.md', text = 'Wren'}]", namePin, oddPin)
	pinned(t, "profile = 'relic'"+namePin.encode()+namePin.encode()+oddPin.encode(), oddPin)
	for _, bad := range []Pin{{"", "a"}, {"a", " "}, {"../a", "a"}, {"/a", "a"}, {".relic-sync/rules.toml", "a"}} {
		rules := Load([]byte(relicLine + bad.encode() + namePin.encode()))
		assert.Len(t, Warnings(rules), 1, bad)
		assert.Equal(t, []Pin{namePin}, Pins(rules))
	}
}

func TestPinsOfTwoLaptopsBothStay(t *testing.T) {
	gone := Pin{"SOUL.md", "old"}
	base := pinned(t, relicLine, gone)
	merged := Merge([]byte(base), []byte(pinned(t, base, namePin)), []byte(pinned(t, base, gone, oddPin)))
	assert.ElementsMatch(t, []Pin{namePin, oddPin}, Pins(parsed(t, string(merged))))
}
