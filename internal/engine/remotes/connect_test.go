package remotes

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATokenStaysWithItsServer(t *testing.T) {
	const old = "https://git.example/me/brain.git"
	for address, want := range map[string]bool{
		"https://GIT.example/me/renamed.git": true, "https://other.example/me/brain.git": false, "https://git.example:8443/me/brain.git": false,
		"http://git.example/me/brain.git": false, "git@git.example:me/brain.git": false, "/media/usb/brain.git": false,
	} {
		assert.Equal(t, want, isSameServer(old, address), address)
	}
}
