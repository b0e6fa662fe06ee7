package gitstore

import (
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/branch"
	"github.com/relic-sync/relic-sync/internal/platform/asof"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func onBranch(config RemoteConfig, name string) RemoteConfig {
	config.Branch = branch.Of(name, config.Key)
	return config
}

func startHub(t *testing.T) (server *gittest.HTTPS, path string, config RemoteConfig) {
	gittest.Isolate(t)
	server = gittest.StartHTTPS(t)
	gittest.Setenv(t, server.Env())
	path = filepath.Join(server.Root, "hub.git")
	gittest.Bare(t, path, "main")
	return server, path, RemoteConfig{URL: server.URL("hub.git"), Token: gittest.Token}
}

func TestBranchesOfOneRemoteStayApart(t *testing.T) {
	for _, key := range []string{"", newTestKey(t)} {
		_, path, network := startHub(t)
		network.Key = key
		folder := RemoteConfig{URL: path, Key: key}
		shop, blog := testTwoPeers(t, onBranch(network, "shop")), newPeer(t, onBranch(folder, "blog")).publish("blog.md", "By rsync.\n")
		// A forge makes the first branch that it gets its default.
		gittest.Git(t, path, "symbolic-ref", "HEAD", branch.Of("shop", key))
		lone := newPeer(t, network)
		require.Zero(t, lone.fetched())
		lone.publish("MEMORY.md", "Alone\n")
		for _, config := range []RemoteConfig{network, folder} {
			assert.Equal(t, shop, newPeer(t, onBranch(config, "shop")).fetched())
			assert.Equal(t, blog, newPeer(t, onBranch(config, "blog")).fetched())
			assert.Equal(t, lone.fetched(), newPeer(t, config).fetched())
			names, err := ListBranches(t.Context(), disk.OS, config)
			require.NoError(t, err)
			assert.ElementsMatch(t, []string{branch.Of("blog", key), branch.Of("shop", key), Branch}, names)
		}
		requireFsck(t, path)
	}
}

func TestAHostCannotServeOneEncryptedBrainForAnother(t *testing.T) {
	_, path, _ := startHub(t)
	config := RemoteConfig{URL: path, Key: newTestKey(t)}
	shop, blog := onBranch(config, "shop"), onBranch(config, "blog")
	newPeer(t, shop).publish("deploy.md", "By FTP.\n")
	gittest.Git(t, path, "update-ref", blog.Branch, shop.Branch)
	assert.ErrorContains(t, newPeer(t, blog).fetchError(), "altered")
}

func TestBrainsShareOneListing(t *testing.T) {
	server, _, config := startHub(t)
	var peers []peer
	for i := range 6 {
		peers = append(peers, newPeer(t, onBranch(config, fmt.Sprint("brain-", i))))
		peers[i].publish("MEMORY.md", fmt.Sprintln(i))
	}
	pollAll := func() (requests int64, failures []error) {
		ctx, before := asof.With(t.Context(), time.Now()), server.Requests.Load()
		failures = make([]error, len(peers))
		var all sync.WaitGroup
		for i, p := range peers {
			all.Go(func() { _, failures[i] = p.Fetch(ctx, nil) })
		}
		all.Wait()
		return server.Requests.Load() - before, failures
	}
	requests, failures := pollAll()
	assert.EqualValues(t, 1, requests)
	assert.Equal(t, make([]error, len(peers)), failures)

	other := newPeer(t, onBranch(config, "brain-3"))
	tip := other.publish("MEMORY.md", "News\n")
	pollAll()
	assert.Equal(t, tip, must(peers[3].Tip()))

	// After a lost race the shared listing is known to be too old.
	ctx := asof.With(t.Context(), time.Now())
	must(peers[0].Fetch(ctx, nil))
	newer := other.publish("MEMORY.md", "More news\n")
	require.Equal(t, tip, must(peers[3].Fetch(ctx, nil)))
	require.ErrorIs(t, peers[3].Push(ctx, peers[3].commit(tip, "USER.md", "Sam\n"), nil), ErrMoved)
	assert.Equal(t, newer, must(peers[3].Fetch(ctx, nil)))

	server.Intercept(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	requests, failures = pollAll()
	assert.EqualValues(t, 1, requests)
	assert.NotContains(t, failures, nil)
}

func TestOriginHasOneSpelling(t *testing.T) {
	home := gittest.Isolate(t)
	gittest.WriteFile(t, filepath.Join(home, ".ssh", "config"), "Match host nothing\n  User a\nHost work\n  HostName forge.test\nHost forge.test\n  HostName 10.0.0.5\n")
	t.Setenv("GIT_CONFIG_GLOBAL", gittest.WriteFile(t, filepath.Join(home, "gitconfig"), "[url \"https://forge.test/\"]\n\tinsteadOf = f:\n"))
	origin := func(name, address string) string {
		return Origin(t.Context(), fmt.Appendf(nil, "\ufeff[core]\r\n\tbare = false\r\n[remote %q]\r\n\turl = %s\r\n", name, address))
	}
	for _, address := range []string{
		"git@forge.test:sam/shop.git", "forge.test:/sam/shop", "ssh://git@forge.test:2222/sam/shop.git/", "ssh://git@ssh.forge.test:443/sam/shop",
		"https://Forge.test/Sam/Shop.git", "https://sam:sesame@www.forge.test/sam/shop/", "git://forge.test/sam/shop", "git@work:sam/shop.git", "f:sam/shop",
	} {
		assert.Equal(t, "forge.test/sam/shop", origin("origin", address), address)
	}
	assert.Equal(t, "forge.test/sam/shop", origin("upstream", "https://forge.test/sam/shop"))
	assert.Empty(t, origin("origin", "/media/usb/shop.git"))
	assert.Empty(t, Origin(t.Context(), nil))
}
