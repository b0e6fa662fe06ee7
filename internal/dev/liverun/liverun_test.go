package main

import (
	"path/filepath"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
	"github.com/stretchr/testify/assert"
)

func TestCompareFindsEachFault(t *testing.T) {
	written := []string{"one", "two", "three"}
	assert.Zero(t, compare(written, "three\n\none\ntwo\n"))
	assert.Equal(t, faults{lost: []string{"three"}, doubled: []string{"one"}, torn: []string{"ree", "th"}}, compare(written, "one\nth\ntwo\none\nree\n"))
}

func TestEverySaverLeavesJustItsText(t *testing.T) {
	file := target{path: filepath.Join(t.TempDir(), "notes.md")}
	for _, save := range []saver{byTruncating, byRenaming, tailFirst(0)} {
		for _, text := range []string{"short\n", "longer than the old text\n"} {
			rig.Write(file.path, "the old text\n")
			save(file.path, text)
			assert.Equal(t, text, file.read())
		}
	}
}
