package state

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readConfig(t *testing.T, text string) (Config, error) {
	store := Store{System: disk.OS, Path: t.TempDir()}
	require.NoError(t, store.Write(configName, []byte(text)))
	return store.Config()
}

// The text is what every later version must go on reading.
func TestConfigFormat1(t *testing.T) {
	config, err := readConfig(t, "\ufeff"+`format = 1
brain = '/home/ida/brain'
moved_from = '/home/ida/old'
machine = 'desk'
notifications = false
adopted = true
allowed_secrets = ['0a1b']

[[remote]]
name = 'usb'
url = '/media/usb/brain.git'
key = 'keys/0a1b.txt'
`)
	require.NoError(t, err)
	assert.Equal(t, Config{
		Format: 1, Brain: "/home/ida/brain", MovedFrom: "/home/ida/old", Machine: "desk", Adopted: true, AllowedSecrets: []string{"0a1b"},
		Remotes: []Remote{{Name: "usb", URL: "/media/usb/brain.git", Key: "keys/0a1b.txt"}},
	}, config)
}

func TestBadConfigSaysWhere(t *testing.T) {
	const start = "format = 1\nbrain = '/b'\n"
	for text, want := range map[string]string{
		start + "notification = false\n":      `line 3: there is no setting "notification"`,
		start + "machine = desk\n":            "line 3",
		start + "[[remote]]\nname = '../x'\n": "cannot name a remote",
		"format = 3\nnew = true\n":            "upgrade",
		"":                                    "lacks its format",
	} {
		_, err := readConfig(t, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestARemotesNameHasUpToFortyLetters(t *testing.T) {
	assert.NoError(t, CheckRemoteName(strings.Repeat("盘", 40)))
	assert.Error(t, CheckRemoteName(strings.Repeat("a", 41)))
}

func TestOnlyABrainOnASharedRemoteHasTheNewerFormat(t *testing.T) {
	home, err := HomeAt(t.TempDir())
	require.NoError(t, err)
	store, err := home.FindOrCreate(t.TempDir())
	require.NoError(t, err)
	for name, format := range map[string]int{"": 1, "relic": 2} {
		require.NoError(t, store.SaveConfig(Config{Brain: store.Brain, Remotes: []Remote{{Name: "origin", URL: "/hub", Brain: name}}}))
		config, err := store.Config()
		require.NoError(t, err)
		require.Equal(t, format, config.Format)
	}
}
