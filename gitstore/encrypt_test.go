package gitstore

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// incompressible is text that fills several parts of a test's encrypted link.
func incompressible(seed byte) string {
	data := make([]byte, 2500)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return fmt.Sprintf("%x\n", data)
}

// sealedHub is an encrypted path remote on a disk in memory.
type sealedHub struct {
	t      *testing.T
	disk   *disktest.Disk
	config RemoteConfig
}

func newSealedHub(t *testing.T) sealedHub {
	t.Helper()
	hub := sealedHub{t, disktest.New(disktest.Options{}), RemoteConfig{URL: "/hub", Key: newTestKey(t)}}
	require.NoError(t, hub.peer("/maker").Create())
	return hub
}

func (h sealedHub) peer(path string) peer { return openPeer(h.t, h.disk, path, h.config) }

// host opens the remote's repository, as its host could.
func (h sealedHub) host() peer { return openPeer(h.t, h.disk, "/hub", RemoteConfig{URL: "/nowhere"}) }

// outer lists the remote's commits, oldest first, and the file of each.
func (h sealedHub) outer() (commits []brain.ID, files []string) {
	repo := h.host().repo
	head, err := repo.Ref(Branch)
	require.NoError(h.t, err)
	all, err := repo.Compare(head, brain.ID{})
	require.NoError(h.t, err)
	for _, id := range all.Ours {
		outer, err := readOuter(repo, id)
		require.NoError(h.t, err)
		file, err := repo.ReadBlob(outer.sealed)
		require.NoError(h.t, err)
		files = append(files, string(file))
	}
	return all.Ours, files
}

func (h sealedHub) setBranch(id brain.ID) {
	repo := h.host().repo
	old, err := repo.Ref(Branch)
	require.NoError(h.t, err)
	require.NoError(h.t, repo.SetRef(Branch, old, id))
}

func TestEncryptedRemoteNeedsItsKey(t *testing.T) {
	hub := newSealedHub(t)
	keyless := openPeer(t, hub.disk, "/keyless", RemoteConfig{URL: "/hub"})
	stranger := openPeer(t, hub.disk, "/stranger", RemoteConfig{URL: "/hub", Key: newTestKey(t)})
	require.Zero(t, keyless.fetched())
	hub.peer("/a").publish("MEMORY.md", "one")
	before, _ := hub.outer()

	require.ErrorIs(t, keyless.fetchError(), errNeedsKey)
	require.ErrorIs(t, stranger.fetchError(), errWrongKey)
	for _, p := range []peer{keyless, stranger} {
		require.Error(t, p.Push(t.Context(), p.commit(brain.ID{}, "MEMORY.md", "two"), nil))
	}
	after, _ := hub.outer()
	assert.Equal(t, before, after)
}

func TestKeyIsRefusedForPlainRemote(t *testing.T) {
	hub := newSealedHub(t)
	hub.host().commit(brain.ID{}, "MEMORY.md", "plain")
	a := hub.peer("/a")
	require.ErrorIs(t, a.fetchError(), errPlainRemote)
	require.ErrorIs(t, a.Push(t.Context(), a.commit(brain.ID{}, "MEMORY.md", "private"), nil), errPlainRemote)
}

func TestBoilerplateOnEncryptedRemote(t *testing.T) {
	hub := newSealedHub(t)
	hub.host().commit(brain.ID{}, "LICENSE", "MIT")
	a := hub.peer("/a")
	require.Zero(t, a.fetched())
	first := a.publish("MEMORY.md", "one")
	commits, _ := hub.outer()
	hub.host().commit(commits[len(commits)-1], "README.md", "Added on the web")

	require.ErrorIs(t, openPeer(t, hub.disk, "/keyless", RemoteConfig{URL: "/hub"}).fetchError(), errNeedsKey)
	require.Equal(t, first, a.fetched())
	require.Equal(t, a.publish("MEMORY.md", "two"), hub.peer("/b").fetched())
}

func TestAlteredEncryptedRemote(t *testing.T) {
	flip := func(file string) string { return file[:len(file)-1] + string([]byte{file[len(file)-1] ^ 1}) }
	for name, alter := range map[string]func(files []string) (keep int, then []string){
		"changed":           func(f []string) (int, []string) { return 2, []string{flip(f[2])} },
		"changed mid-chain": func(f []string) (int, []string) { return 1, []string{flip(f[1]), f[2]} },
		"cut short":         func(f []string) (int, []string) { return 2, []string{f[2][:300]} },
		"dropped":           func(f []string) (int, []string) { return 1, f[2:] },
		"first dropped":     func(f []string) (int, []string) { return 0, f[1:] },
		"reordered":         func(f []string) (int, []string) { return 1, []string{f[2], f[1]} },
		"replayed":          func(f []string) (int, []string) { return 3, f[:1] },
		"last replayed":     func(f []string) (int, []string) { return 3, f[2:] },
	} {
		t.Run(name, func(t *testing.T) {
			hub := newSealedHub(t)
			a := hub.peer("/a")
			a.publish("MEMORY.md", "one")
			a.publish("MEMORY.md", "two")
			tip := a.publish("MEMORY.md", "three")
			commits, files := hub.outer()
			keep, then := alter(files)
			head := append([]brain.ID{{}}, commits...)[keep]
			for _, file := range then {
				head = hub.host().commit(head, sealedFile, file)
			}
			require.ErrorContains(t, hub.peer("/new").fetchError(), "altered or damaged")
			require.ErrorContains(t, a.fetchError(), "altered or damaged")
			require.ErrorContains(t, a.Push(t.Context(), a.commit(tip, "USER.md", "unsent"), nil), "altered or damaged")

			hub.setBranch(commits[2])
			require.Equal(t, tip, a.fetched())
		})
	}
}

func TestForeignCommitsOnEncryptedRemote(t *testing.T) {
	hub := newSealedHub(t)
	a := hub.peer("/a")
	tip := a.publish("MEMORY.md", "one")
	commits, _ := hub.outer()

	key, err := newSealKey(hub.config.Key, "")
	require.NoError(t, err)
	key.proof = strings.Repeat("0", len(key.proof)) // all that is left is the public recipient
	sealed, err := key.seal(part{parent: commits[0], tip: tip, number: 1, last: true})
	require.NoError(t, err)
	hub.host().commit(commits[0], sealedFile, string(sealed))
	require.ErrorContains(t, a.fetchError(), "was not written with the key")

	hub.host().commit(commits[0], "notes.md", "plain")
	require.ErrorContains(t, a.fetchError(), "adds unencrypted files")
}

func TestRewoundEncryptedRemoteIsRefilled(t *testing.T) {
	hub := newSealedHub(t)
	a := hub.peer("/a")
	first := a.publish("MEMORY.md", "one")
	tip := a.publish("MEMORY.md", incompressible(1))
	commits, _ := hub.outer()
	require.Greater(t, len(commits), 3)
	for i, c := range []struct{ head, want brain.ID }{{commits[0], first}, {commits[2], first}, {}} {
		hub.setBranch(c.head)
		require.Equal(t, c.want, a.fetched())
		require.NoError(t, a.Push(t.Context(), tip, nil))
		require.Equal(t, tip, hub.peer(fmt.Sprint("/new", i)).fetched())
	}
}

func TestEncryptedCostFollowsTheChange(t *testing.T) {
	hub := newSealedHub(t)
	a := hub.peer("/a")
	a.publish("ARCHIVE/big.md", incompressible(1))
	before, _ := hub.outer()
	tip := a.publish("ARCHIVE/big.md", incompressible(1)+"one more line\n")
	after, _ := hub.outer()
	assert.Len(t, after, len(before)+1, "a new line takes one part, though its file fills several")

	writes := 0
	restarted := openPeer(t, hub.disk.Process(func(op disktest.Op) error {
		if op.Writes() {
			writes++
		}
		return nil
	}), "/a", hub.config)
	restarted.fetched()
	writes = 0
	restarted.fetched()
	assert.Zero(t, writes, "an idle poll")

	hub.peer("/b").publish("USER.md", "first")
	stored := hub.disk.Files("/a/encrypted")
	require.ErrorIs(t, a.Push(t.Context(), a.commit(tip, "USER.md", incompressible(2)), nil), ErrMoved)
	assert.Equal(t, stored, hub.disk.Files("/a/encrypted"), "a failed push leaves nothing")
}

func TestCatchingUpOverAnEncryptedRevert(t *testing.T) {
	hub := newSealedHub(t)
	a, b := hub.peer("/a"), hub.peer("/b")
	tip := a.publish("MEMORY.md", incompressible(1))
	require.Equal(t, tip, b.fetched())
	for i := range 40 {
		tip = a.publish("MEMORY.md", incompressible(1)+strings.Repeat("more\n", (i+1)%3))
	}
	for _, p := range []peer{b, hub.peer("/new")} {
		require.Equal(t, tip, p.fetched())
		require.NoError(t, p.repo.Verify(t.Context(), nil))
	}
}

func TestEncryptedFetchAfterOneThatLeftOnlyItsCommit(t *testing.T) {
	hub := newSealedHub(t)
	a, b := hub.peer("/a"), hub.peer("/b")
	require.Equal(t, a.publish("USER.md", "Likes tea\n"), b.fetched())
	half := a.publish("MEMORY.md", incompressible(1))
	loose := "/objects/" + half.String()[:2] + "/" + half.String()[2:]
	require.NoError(t, hub.disk.Save("/b"+loose, hub.disk.Files("/a")[loose[1:]]))
	tip := a.publish("MEMORY.md", incompressible(1)+"a delta on the file that did not arrive\n")

	require.Equal(t, tip, b.fetched())
	require.NoError(t, b.repo.Verify(t.Context(), nil))
}

func TestEncryptedCopyGetsPacked(t *testing.T) {
	hub := newSealedHub(t)
	a := hub.peer("/a")
	a.link.(*encryptedLink).partSize = 100
	var tip brain.ID
	for seed := byte(0); len(hub.disk.Files("/a/encrypted/origin/objects/pack")) == 0; seed++ {
		require.Less(t, seed, byte(255))
		tip = a.publish("MEMORY.md", incompressible(seed)[:1000])
		require.Empty(t, hub.disk.Files("/a/encrypted/origin/objects/pack"), "a small push is stored loose")
		require.NoError(t, a.Pack(t.Context()))
	}
	require.Equal(t, tip, hub.peer("/a").fetched())
}

func TestDamagedCopyIsFetchedAgain(t *testing.T) {
	hub := newSealedHub(t)
	tip := hub.peer("/a").publish("MEMORY.md", "one")
	for name := range hub.disk.Files("/a/encrypted/origin/objects") {
		damaged := sealedHub{t, hub.disk.Clone(), hub.config}
		require.NoError(t, damaged.disk.Save("/a/encrypted/origin/objects/"+name, "junk"))
		a := damaged.peer("/a")
		require.Equal(t, tip, a.fetched())
		require.Equal(t, a.publish("MEMORY.md", "two"), damaged.peer("/b").fetched())
	}
}

func TestEncryptedSyncSurvivesPowerCuts(t *testing.T) {
	start := newSealedHub(t)
	first := start.peer("/b").publish("MEMORY.md", "one")
	testPowerCuts(t, start, first, peer.fetchError)

	a := start.peer("/a")
	next := a.commit(a.fetched(), "USER.md", "two")
	testPowerCuts(t, start, next, func(a peer) error {
		if tip, err := a.Fetch(t.Context(), nil); err != nil || tip == next {
			return err
		}
		return a.Push(t.Context(), next, nil)
	})
}

// testPowerCuts cuts sync off at each of its writes in turn. Run again, it must bring everyone to want.
func testPowerCuts(t *testing.T, start sealedHub, want brain.ID, sync func(peer) error) {
	t.Helper()
	for step, killed := 0, true; killed; step = nextFault(step) {
		hub := sealedHub{t, start.disk.Clone(), start.config}
		process := hub.disk.Process(nil)
		a, left := openPeer(t, process, "/a", hub.config), step
		process.SetHook(func(op disktest.Op) error {
			if op.Writes() {
				if left--; left < 0 {
					return disktest.ErrKilled
				}
			}
			return nil
		})
		_ = sync(a)
		killed = process.Killed()
		hub.disk.PartialPowerCut("/", uint64(step))
		require.NoError(t, hub.disk.Remove("/hub/"+Branch+".lock")) // rather than wait until it is stale

		a = hub.peer("/a")
		require.NoError(t, sync(a), "cut at write %d", step)
		require.NoError(t, a.repo.Verify(t.Context(), nil), "cut at write %d", step)
		require.Equal(t, want, a.fetched(), "cut at write %d", step)
		require.Equal(t, want, hub.peer("/c").fetched(), "cut at write %d", step)
	}
}

func TestDocumentedRecovery(t *testing.T) {
	gittest.Need(t, "age")
	home := gittest.Isolate(t)
	hub := gittest.Bare(t, filepath.Join(home, "hub"), "main")
	config := RemoteConfig{URL: hub, Key: newTestKey(t)}
	testTwoPeers(t, config)
	a := newPeer(t, config)
	a.publish("ARCHIVE/big.md", incompressible(1))
	gittest.Git(t, hub, "update-ref", "HEAD", "HEAD~")
	for _, text := range []string{incompressible(2), incompressible(2) + "more\n", incompressible(2)} {
		a.publish("ARCHIVE/big.md", text)
	}
	tip := newPeer(t, config).fetched()

	gittest.Git(t, hub, "fsck", "--strict")
	visible := gittest.Git(t, hub, "cat-file", "--batch-all-objects", "--batch")
	for _, private := range []string{"voicemail", "MEMORY.md", "ARCHIVE", "Wren", "Change", tip.String()} {
		assert.NotContains(t, visible, private)
	}

	page, err := os.ReadFile("../docs/encryption.md")
	require.NoError(t, err)
	_, script, _ := strings.Cut(string(page), "#!/bin/sh\n")
	script, _, _ = strings.Cut(script, "```")
	gittest.WriteFile(t, filepath.Join(home, "key.txt"), config.Key+"\n")
	gittest.WriteFile(t, filepath.Join(home, "recover.sh"), script)
	command := exec.CommandContext(t.Context(), gittest.Need(t, "sh"), "recover.sh", hub, "key.txt", "my brain")
	command.Dir = home
	said, err := command.CombinedOutput()
	require.NoError(t, err, "%s", said)
	assert.NotContains(t, string(said), "warning")

	assert.Equal(t, tip.String(), gittest.Git(t, filepath.Join(home, "my brain"), "rev-parse", "HEAD"))
	big, err := os.ReadFile(filepath.Join(home, "my brain/ARCHIVE/big.md"))
	require.NoError(t, err)
	assert.Equal(t, incompressible(2), string(big))
}
