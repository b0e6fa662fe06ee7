package gitstore

import (
	"bytes"
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/relic-sync/relic-sync/internal/dev/gittest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (l laptop) gitWithInput(input []byte, arguments ...string) []byte {
	l.tb.Helper()
	command := exec.Command(gittest.Need(l.tb, "git"), arguments...)
	command.Dir, command.Stdin = l.path, bytes.NewReader(input)
	output, err := command.Output()
	require.NoError(l.tb, err)
	return output
}

// accept reads a pack from a source that must not be read past its end, and takes tip as the branch.
func (l laptop) accept(data []byte, tip brain.ID) {
	l.tb.Helper()
	source := io.MultiReader(bytes.NewReader(data), iotest.ErrReader(errors.New("read past the end")))
	require.NoError(l.tb, l.readPack(l.tb.Context(), source, nil))
	require.NoError(l.tb, l.checkComplete(l.tb.Context(), tip, must(l.completeTips())))
	require.NoError(l.tb, l.SetRef(Branch, l.head(), tip))
	l.verify()
}

func TestPacksFromStockGit(t *testing.T) {
	a := realLaptop(t)
	a.grow(30, nil)
	middle := a.head()
	a.grow(30, nil)
	last := a.head()
	a.grow(1, nil)
	for _, options := range [][]string{{"--delta-base-offset"}, {}, {"--thin"}} {
		b := realLaptop(t)
		for _, tip := range []brain.ID{middle, last, a.head()} {
			revisions := tip.String() + "\n"
			if !b.head().IsZero() {
				revisions += "^" + b.head().String() + "\n"
			}
			b.accept(a.gitWithInput([]byte(revisions), append([]string{"pack-objects", "-q", "--revs", "--stdout"}, options...)...), tip)
		}
		assert.Len(t, packFiles(b.path), 2, "the small pack is unpacked")
		requireFsck(t, b.path)
	}
}

func TestPacksForStockGit(t *testing.T) {
	a, b := realLaptop(t), realLaptop(t)
	a.save(texts{"MEMORY.md": prose(1, 50_000)})
	a.grow(40, nil)
	old := a.head()
	a.grow(2, nil)
	var first, whole, thin bytes.Buffer
	require.NoError(t, a.writePack(t.Context(), &first, brain.ID{1}, old, false, nil))
	require.NoError(t, a.writePack(t.Context(), &whole, old, a.head(), false, nil))
	require.NoError(t, a.writePack(t.Context(), &thin, old, a.head(), true, nil))
	assert.Less(t, first.Len(), 2*whole.Len(), "versions are deltas")
	assert.Less(t, thin.Len(), 1000)

	b.gitWithInput(first.Bytes(), "index-pack", "--stdin", "--strict")
	b.gitWithInput(thin.Bytes(), "index-pack", "--stdin", "--strict", "--fix-thin")
	require.NoError(t, b.SetRef(Branch, brain.ID{}, a.head()))
	b.verify()
}

func TestTipAloneIsNotComplete(t *testing.T) {
	a, b := memoryLaptop(t), memoryLaptop(t)
	first, second := a.save(texts{"a": "1"}), a.save(texts{"b": "2"})
	var data bytes.Buffer
	require.NoError(t, a.writePack(t.Context(), &data, first, second, false, nil))
	require.NoError(t, b.readPack(t.Context(), &data, nil))
	err := b.checkComplete(t.Context(), second, nil)
	require.ErrorAs(t, err, new(incompleteError))
	require.NotErrorIs(t, err, ErrDamaged)
}

func TestBadPacksAreRefusedPlainly(t *testing.T) {
	for data, want := range map[string]string{
		"<html>Log in to the hotel's network":  "not a git pack",
		"PACK\x00\x00\x00\x02\x00\x00\x00\x01": "cut short",
		"PACK\x00\x00\x00\x02\xff\x00\x00\x00": "more than relic-sync accepts",
	} {
		err := memoryLaptop(t).readPack(t.Context(), strings.NewReader(data), nil)
		require.ErrorContains(t, err, want)
		require.NotErrorIs(t, err, ErrDamaged)
	}
}

func TestHavesThinOut(t *testing.T) {
	a := memoryLaptop(t)
	a.grow(40, nil)
	haves := must(a.haves([]brain.ID{{1}, a.head()}))
	assert.Equal(t, a.head(), haves[0])
	assert.Len(t, haves, 12)
}
