package gitstore

import (
	"io/fs"
	"os"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readOnly is a process that fails the test if it writes.
func readOnly(t *testing.T, d *disktest.Disk) *disktest.Process { return d.Process(noWrites(t)) }

func noWrites(t *testing.T) disktest.Hook {
	return func(op disktest.Op) error {
		assert.False(t, op.Writes(), "%v", op)
		return nil
	}
}

func TestStockGitReadsWhatWeWrite(t *testing.T) {
	a := realLaptop(t)
	a.save(nil)
	a.save(texts{"a.b": "1", "a/b": "2", "a0": "3", "a-": "4", "灵魂\t\"x\".md": "5"})
	a.save(manyTexts(1, 400, 7000))
	tip := a.save(texts{"a/b": "", "a": "now a file"})

	requireFsck(t, a.path)
	assert.Equal(t, tip.String(), a.git("rev-parse", "HEAD"))
	assert.Equal(t, "now a file", a.git("show", "HEAD:a"))
	assert.Len(t, packFiles(a.path), 1, "a large commit is one pack, a small one loose")
	assert.FileExists(t, loosePath(a.path, tip))
}

func TestGitGCUnderARunningProcess(t *testing.T) {
	a := realLaptop(t)
	a.save(manyTexts(1, 100, 100))
	a.grow(20, nil)
	require.NoError(t, a.SetRef("refs/relic/position", brain.ID{}, a.head()))
	before := a.texts(a.head())

	a.git("gc", "-q", "--aggressive", "--prune=now")

	assert.Equal(t, before, a.texts(a.head()))
	require.NoError(t, a.SetRef("refs/relic/position", a.head(), brain.ID{}))
	assert.Zero(t, must(a.Ref("refs/relic/position")), "the packed value must not show through")
	tip := a.save(texts{"new": "1"})
	assert.Equal(t, tip.String()+"\n", string(must(os.ReadFile(a.path+"/"+Branch))))
	a.verify()
	requireFsck(t, a.path)
}

func TestReadersWriteNothing(t *testing.T) {
	d := newDisk()
	a := initLaptop(t, d, "/a")
	a.grow(2*generationBand, nil)
	require.NoError(t, d.Remove("/a/"+generationsFile))

	reader := laptop{must(Open(readOnly(t, d), "/a")), t}
	assert.Len(t, must(reader.Compare(reader.head(), brain.ID{})).Ours, 2*generationBand)
	reader.verify()
	require.NoError(t, reader.Close())
}

func TestOpenNeedsARepository(t *testing.T) {
	d := newDisk()
	_, err := Open(d, "/a")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, d.MkdirAll("/a"))
	_, err = Open(d, "/a")
	require.ErrorIs(t, err, ErrDamaged)
}

func TestSetRefComparesFirst(t *testing.T) {
	a := memoryLaptop(t)
	first, second := a.save(texts{"a": "1"}), a.save(texts{"a": "2"})
	require.ErrorIs(t, a.SetRef(Branch, first, first), ErrMoved)
	require.ErrorIs(t, a.SetRef(Branch, first, brain.ID{}), ErrMoved)
	assert.Equal(t, second, a.head())
	require.ErrorContains(t, a.SetRef("refs/../config", brain.ID{}, first), "not a valid name")
	require.NoError(t, a.SetRef(Branch, second, brain.ID{}))
	assert.Zero(t, a.head())
}
