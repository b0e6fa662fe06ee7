package transport

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSSH(t *testing.T) {
	for address, want := range map[string]sshTarget{
		"git@hub.test:you/brain.git":     {user: "git", host: "hub.test", path: "you/brain.git"},
		"nas:/srv/a:b@c/100%":            {host: "nas", path: "/srv/a:b@c/100%"},
		"me@corp.test@nas:~/brain":       {user: "me@corp.test", host: "nas", path: "~/brain"},
		"me@[fe80::1%eth0]:brain":        {user: "me", host: "fe80::1%eth0", path: "brain"},
		"ssh://nas/~other/my%20brain":    {host: "nas", path: "~other/my brain"},
		"git+ssh://me@[::1]:2222/brain":  {user: "me", host: "::1", port: "2222", path: "/brain"},
		"SSH://[::1]/brain":              {host: "::1", path: "/brain"},
		"ssh://me%40corp.test@nas:/home": {user: "me@corp.test", host: "nas", path: "/home"},
	} {
		require.True(t, IsNetwork(address), address)
		endpoint, err := Parse(address)
		require.NoError(t, err, address)
		assert.Equal(t, want, endpoint.ssh, address)
	}
}
