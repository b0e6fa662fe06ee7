package engine_test

import (
	"testing"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// damage kills the laptop and empties a file of its repository.
func (p *laptop) damage(name string) {
	p.process.Kill()
	path := p.store().Repository() + "/" + name
	_, err := p.disk.ReadFile(path)
	require.NoError(p.t, err)
	require.NoError(p.t, p.disk.WriteFile(path, ""))
}

func (p *laptop) repair(t *testing.T) {
	require.NoError(t, engine.Repair(t.Context(), p.store(), p.now, p.hear, nil))
	p.start()
}

func looseName(text string) string {
	id := brain.BlobID([]byte(text)).String()
	return "objects/" + id[:2] + "/" + id[2:]
}

func TestRepairKeepsCommitsThatNoRemoteHas(t *testing.T) {
	for name, file := range map[string]string{"the branch": gitstore.Branch, "a file that the folder has": looseName("note\n")} {
		t.Run(name, func(t *testing.T) {
			a := newLab(t).alone()
			a.write("note.md", "note\n")
			a.sync()
			a.append(memory, entry("last"))
			a.sync()
			head, want := a.head(), a.files()
			a.damage(file)
			a.remove(archive)
			if file != gitstore.Branch {
				// Only with its branch is the history sure enough of the folder to refuse an edit.
				a.replace(session, "nine", "ten")
			}
			a.repair(t)
			a.sync()
			assert.Equal(t, head, a.head())
			assert.Equal(t, want, a.files())
		})
	}
}

func TestEditMadeWhileDamagedStaysAnEdit(t *testing.T) {
	a, b := newLab(t).pair()
	b.replace(skill, "5. Bake", "5. Bake hot")
	b.sync()
	a.process.Kill()
	require.NoError(t, a.disk.Remove(a.store().Repository()))
	a.replace(skill, "1. Mix", "1. Knead")
	a.repair(t)
	converge(a.join(hub), b)
	assert.Equal(t, "# Bread\n\n1. Knead\n2. Rest\n3. Fold\n4. Shape\n5. Bake hot\n", b.read(skill))
}
