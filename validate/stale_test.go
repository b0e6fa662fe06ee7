package validate

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

func TestFirstWriteAfterASync(t *testing.T) {
	const seen = "Apples\nPears\nQuinces\nPlums\n"
	edited := edit(seen, "Apples", "Figs")
	for name, test := range map[string]struct {
		syncs         []string
		written, want string
	}{
		"missed an addition":    {[]string{seen + "Cherries\n"}, edited, edited + "Cherries\n"},
		"missed a removal":      {[]string{edit(seen, "Plums\n", "")}, edited, edit(edited, "Plums\n", "")},
		"missed two syncs":      {[]string{seen + "Cherries\n", seen + "Cherries\nNuts\n"}, edited, edited + "Cherries\nNuts\n"},
		"missed the second":     {[]string{seen + "Cherries\n", seen + "Cherries\nNuts\n"}, edited + "Cherries\n", edited + "Cherries\nNuts\n"},
		"a step back":           {[]string{seen + "Cherries\n", seen + "Cherries\nNuts\n"}, seen, seen},
		"rewords what came":     {[]string{seen + "Cherries\n"}, edited + "Cherries, red\n", edited + "Cherries, red\n"},
		"has some of it":        {[]string{seen + "Cherries\nNuts\n"}, edited + "Nuts\n", edited + "Nuts\n"},
		"takes turns on a line": {[]string{edit(seen, "Apples", "Dates")}, edited, edited},
	} {
		t.Run(name, func(t *testing.T) {
			for _, path := range []string{note, "USER.md"} {
				b := newBrain(t, profile.Relic, files{path: seen})
				for _, text := range test.syncs {
					b.sync(path, text)
				}
				verdict := b.save(path, test.written)
				assert.False(t, verdict.Rejected)
				assert.Equal(t, test.want != test.written, verdict.Note != "")
				assert.Equal(t, files{path: test.want}, b.files())
			}
		})
	}
}

func TestStaleWriteThatClashesKeepsTheSyncedVersion(t *testing.T) {
	const path, synced = "PROJECTS/plan.yaml", "a: 1\nfrom: elsewhere\n"
	b := newBrain(t, profile.Relic, files{path: "a: 1\n"})
	b.sync(path, synced)
	b.save(path, "a: 1\nz: 26\n")
	assert.Equal(t, files{path: "a: 1\nz: 26\n", brain.ConflictCopy(path, brain.BlobID([]byte(synced))): synced}, b.files())
}

func TestStaleWriteCannotChangeACoreField(t *testing.T) {
	b := identity(t, soul)
	b.sync("SOUL.md", soul+"Hums.\n")
	b.refuses("SOUL.md", edit(soul, "Juniper", "Holly"))
}
