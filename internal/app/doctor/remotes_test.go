package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHTTPSRemote(t *testing.T) {
	p := newPatient(t)
	server := gittest.StartHTTPS(t)
	gittest.Setenv(t, server.Env())
	gittest.Bare(t, filepath.Join(server.Root, "brain.git"), "main")
	p.setRemote(server.URL("brain.git"))
	p.expect(Fault, "wants credentials.*--token-file")

	t.Setenv("RELIC_SYNC_TOKEN", gittest.Token)
	p.expect(Sound, "origin .* answers")
	installed := variables(append(server.Env(), "PATH="+os.Getenv("PATH")))
	p.install(os.Args[0], installed)
	p.expect(Fault, "works in this terminal, but not for the service.*wants credentials")
	assert.Equal(t, gittest.Token, os.Getenv("RELIC_SYNC_TOKEN"))

	require.NoError(t, p.store.SaveToken("origin", gittest.Token))
	assert.Equal(t, 1, p.expect(Sound, "origin .* answers").Count(Exposure), "only the service that is not running")
	server.Public.Store(true)
	p.expect(Exposure, "origin is PUBLIC")
}

func TestAnSSHRemoteWithNoTwinIsSaidToBeUnchecked(t *testing.T) {
	p := newPatient(t)
	server := gittest.StartSSH(t)
	gittest.Setenv(t, server.Env())
	p.setRemote(server.URL(gittest.Bare(t, t.TempDir(), "main")))
	p.expect(Advice, "not checked whether origin is public, because its host has no name")
}

func TestSilentRemote(t *testing.T) {
	previous := probeTimeout
	defer func() { probeTimeout = previous }()
	probeTimeout = 100 * time.Millisecond
	p := newPatient(t)
	p.setRemote("https://" + gittest.Listen(t).Addr().String() + "/brain.git")
	p.expect(Fault, "did not answer in time")
}

func TestARunningServiceHasTheLastWord(t *testing.T) {
	failed := errors.New("no key")
	for name, c := range map[string]struct {
		running   bool
		asService error
		last      state.RemoteNotes
		want      Level
	}{
		"its push is refused":      {true, nil, state.RemoteNotes{Error: "refused"}, Fault},
		"an old failure":           {false, nil, state.RemoteNotes{Error: "offline"}, Advice},
		"a refused sync":           {false, nil, state.RemoteNotes{Error: "no", Kind: brain.RemoteRefused}, Fault},
		"a token that only reads":  {false, nil, state.RemoteNotes{Error: "no", Kind: brain.NeedsCredentials}, Fault},
		"it has an agent of yours": {true, failed, state.RemoteNotes{LastSync: time.Unix(1, 0)}, Sound},
		"it never got through":     {true, failed, state.RemoteNotes{}, Fault},
	} {
		e := exam{running: c.running}
		e.judgeRemote(state.Remote{}, c.asService, nil, c.last)
		assert.Equal(t, c.want, e.report[0].Level, name)
	}
}

func TestServiceEnvironment(t *testing.T) {
	terminal, installed := []string{"HOME=/h", "SSH_AUTH_SOCK=/s", "GIT_SSH_COMMAND=x", "PATH=/new"}, map[string]string{"PATH": "/old"}
	assert.Equal(t, map[string]string{"HOME": "/h", "PATH": "/old"}, serviceEnvironment("linux", terminal, installed))
	assert.Equal(t, map[string]string{"HOME": "/h", "PATH": "/old", "SSH_AUTH_SOCK": "/s"}, serviceEnvironment("darwin", terminal, installed))
	assert.Len(t, serviceEnvironment("windows", terminal, installed), 4)
}
