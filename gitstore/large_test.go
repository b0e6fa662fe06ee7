package gitstore

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/relic-sync/relic-sync/gitstore/internal/pack"
	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const largeSize = pack.Large + 1000

// largeNoise does not compress, so each whole copy of it shows.
func largeNoise() string {
	data := make([]byte, largeSize)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return string(data)
}

// largeText is quick to store.
func largeText() string { return strings.Repeat(prose(1, 999)[:1000], largeSize/1000+1) }

func requireCopies(t *testing.T, path string, copies int64) {
	t.Helper()
	require.InDelta(t, copies*largeSize, folderBytes(path), largeSize/10, path)
	requireFsck(t, path)
}

func TestLargeFileIsStoredOnceEverywhere(t *testing.T) {
	t.Parallel()
	a, byPath, byPack, hub := realLaptop(t), realLaptop(t), realLaptop(t), t.TempDir()
	text := largeNoise()
	for _, change := range []texts{{"a": text}, {"a": text + "end"}, {"a": "start" + text[:999] + text[1005:]}, {"a": "", "moved": text}} {
		old, tip := a.head(), a.save(change)
		a.publish(hub)
		byPath.pull(hub)
		var sent bytes.Buffer
		require.NoError(t, a.writePack(t.Context(), &sent, old, tip, true, nil))
		require.NoError(t, byPack.readPack(t.Context(), &sent, nil))
	}
	require.NoError(t, byPack.SetRef(Branch, brain.ID{}, a.head()))
	for _, path := range []string{a.path, hub, byPath.path, byPack.path} {
		requireCopies(t, path, 1)
	}
}

func TestRefusedLargeVersionIsADelta(t *testing.T) {
	t.Parallel()
	a, text := realLaptop(t), largeNoise()
	a.save(texts{"a": text})
	require.NoError(t, a.Flush(must(stageCommit(a.Repo, texts{"refused": text[9:]}))))
	requireCopies(t, a.path, 1)
}

func TestSaveOfALargeFileBuildsNoOlderVersion(t *testing.T) {
	a, text := realLaptop(t), largeNoise()
	a.save(texts{"a": text})
	next := []byte(text + "end")
	assert.Less(t, allocatedBy(func() {
		must(a.ReadBlob(must(a.Tree(a.treeOf(a.head())).File("a")).ID))
		tree := must(a.EditTree(a.treeOf(a.head()), brain.Edits{"a": {ID: must(a.PutBlob(next))}}))
		require.NoError(t, a.Flush(must(a.PutCommit(Commit{Tree: tree, Parents: []brain.ID{a.head()}}))))
	}), 4*largeSize, "most of it is for compressing the small objects")
	own := packFiles(a.path)
	require.NoError(t, padLooseFile(a))
	require.NoError(t, a.Pack(t.Context()))
	assert.Len(t, packFiles(a.path), 2)
	assert.Subset(t, packFiles(a.path), own, "packing leaves it alone")
}

func padLooseFile(l laptop) error {
	name := loosePath(l.path, l.head())
	if err := os.Chmod(name, 0o600); err != nil {
		return err
	}
	return os.Truncate(name, 1<<20)
}

func TestLargeVersionsAreHeldOnlyWhileInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, text := memoryLaptop(t), largeText()
		a.save(texts{"a": text})
		id := brain.BlobID([]byte(text))
		held := must(a.ReadBlob(id))
		time.Sleep(10 * time.Second)
		assert.Same(t, &held[0], &must(a.ReadBlob(id))[0])
		time.Sleep(time.Minute)
		assert.NotSame(t, &held[0], &must(a.ReadBlob(id))[0])
	})
}

func TestDamagedLargeVersionIsNotBuiltOn(t *testing.T) {
	t.Parallel()
	a, text := realLaptop(t), largeNoise()
	a.save(texts{"a": text})
	name := packFiles(a.path)[0]
	damaged := must(os.ReadFile(name))
	damaged[5000] ^= 1
	require.NoError(t, os.Chmod(name, 0o600))
	require.NoError(t, os.WriteFile(name, damaged, 0o600))
	tip := a.save(texts{"a": text + "end"})
	assert.Equal(t, fmt.Sprint(largeSize+3), a.git("cat-file", "-s", tip.String()+":a"))
	assert.True(t, a.git("cat-file", "blob", tip.String()+":a") == strings.TrimSpace(text+"end"))
	assert.FileExists(t, name)
}

func TestPushOfALargeFileLeavesOutWhatItIsStoredOn(t *testing.T) {
	t.Parallel()
	a, hub, text, held := realLaptop(t), t.TempDir(), largeText(), prose(7, 300)
	first := a.save(texts{"a": text})
	a.publish(hub)
	refused := must(stageCommit(a.Repo, texts{"a": text + held + "kept"}, first))
	require.NoError(t, a.Flush(refused))
	require.NoError(t, a.Flush(must(stageCommit(a.Repo, texts{"a": text + "kept"}, refused))))
	a.save(texts{"a": text + "kept"})
	a.publish(hub)
	remote := laptop{must(Open(noSync{}, hub)), t}
	defer remote.Close()
	assert.Len(t, must(remote.stored.IDs(0, 255)), 6)
	assert.False(t, remote.hasObject(brain.BlobID([]byte(text+held+"kept"))))
	requireFsck(t, hub)
}

func TestIdleLargePacksAreMergedWithoutCopies(t *testing.T) {
	t.Parallel()
	a, text := realLaptop(t), largeNoise()
	// A pack that is to be kept is not replaced, so each save copies the first version.
	for n := range 7 {
		a.save(texts{"a": text + fmt.Sprint(n)})
		for _, name := range packFiles(a.path) {
			require.NoError(t, os.WriteFile(strings.TrimSuffix(name, "pack")+"keep", nil, 0o600))
		}
	}
	require.Len(t, packFiles(a.path), 7)
	for _, name := range packFiles(a.path) {
		require.NoError(t, os.Remove(strings.TrimSuffix(name, "pack")+"keep"))
	}
	require.NoError(t, a.Pack(t.Context()))
	assert.LessOrEqual(t, len(packFiles(a.path)), 5)
	requireCopies(t, a.path, int64(len(packFiles(a.path))))
}

// replacingWriter saves a new version when a push has begun to send the last one.
type replacingWriter struct {
	bytes.Buffer
	save func()
}

func (w *replacingWriter) Write(p []byte) (int, error) {
	if w.Len() == 0 {
		w.save()
	}
	return w.Buffer.Write(p)
}

func TestSaveDoesNotBreakAPushUnderWay(t *testing.T) {
	t.Parallel()
	a, text := realLaptop(t), largeNoise()
	tip := a.save(texts{"a": text})
	sent := replacingWriter{save: func() { a.save(texts{"a": text + "end"}) }}
	require.NoError(t, a.writePack(t.Context(), &sent, brain.ID{}, tip, false, nil))
	realLaptop(t).gitWithInput(sent.Bytes(), "index-pack", "--stdin", "--strict")
}

func TestLargeCommitSurvivesFaults(t *testing.T) {
	if brief() {
		t.Skip("each try hashes the file several times")
	}
	text := largeText()
	crashCase{
		prepare: func(_ *disktest.Disk, a laptop) { a.save(texts{"a": text}) },
		run: func(_ *testing.T, r *Repo) error {
			_, err := saveCommit(r, texts{"a": text + "end"})
			return err
		},
		done: func(_ *disktest.Disk, a laptop) { require.True(a.tb, a.texts(a.head())["a"] == text+"end") },
	}.test(t)
}
