package engine_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sign = "\n§\n"

func (l *lab) hermesPair(entries ...string) (a, b *laptop) {
	home := map[string]string{soul: "You are a helper.\n", profile.MemoryStore: strings.Join(entries, sign)}
	return l.laptop("a", disktest.Linux, home).join(hub), l.laptop("b", disktest.Linux, nil).join(hub)
}

func (p *laptop) writeStore(entries ...string) {
	p.write(profile.MemoryStore, strings.Join(entries, sign))
}

func (p *laptop) readStore() []string { return strings.Split(p.read(profile.MemoryStore), sign) }

func TestStaleStoreKeepsWhatASyncBrought(t *testing.T) {
	all := []string{"Likes rye.", "Van:\n- blue\n- old", "喝茶。"}
	for count := range len(all) + 1 {
		seen := all[:count:count]
		writes := [][]string{append(seen, "Plays the oboe."), append(seen, "Ok", "Shell: fish")}
		for i, entry := range seen {
			if count > 1 {
				writes = append(writes, slices.Delete(slices.Clone(seen), i, i+1))
			}
			for _, edit := range []string{entry + " Since May.", "Cycles to the market."} {
				writes = append(writes, slices.Replace(slices.Clone(seen), i, i+1, edit))
			}
		}
		for _, brought := range [][]string{{"Allergic to walnuts."}, {"Dog."}, {"Shell: zsh", "Boat:\n- tar"}} {
			for _, written := range writes {
				a, b := newLab(t).hermesPair(seen...)
				b.writeStore(append(seen, brought...)...)
				converge(b, a)
				a.writeStore(written...)
				converge(a, b)
				assert.ElementsMatch(t, slices.Concat(written, brought), b.readStore(), "from %q", seen)
				assert.Len(t, b.files(), 2)
			}
		}
	}
}

func TestStoresLastLineIsNoHalfLine(t *testing.T) {
	a, b := newLab(t).hermesPair("Likes rye.")
	a.writeStore("Likes rye.", "Owns a van.")
	a.notice(profile.MemoryStore)
	require.Equal(t, "Likes rye.", a.committed(profile.MemoryStore), "a sign is not committed without its entry")
	a.wait(2 * time.Second)
	converge(a, b)
	b.writeStore("Likes rye.", "Owns a van.", "Sails.")
	converge(b, a)
	a.writeStore("Likes rye.", "Owns a van.", "Sails. Races too.")
	converge(a, b)
	assert.Equal(t, []string{"Likes rye.", "Owns a van.", "Sails. Races too."}, b.readStore())
}

func TestEntryThatASyncBroughtMayBeRemoved(t *testing.T) {
	for _, left := range [][]string{{"Likes rye.", "Owns a van.", "Sails."}, {"Likes rye."}} {
		a, b := newLab(t).hermesPair("Likes rye.", "Owns a van.", "Sails.")
		b.writeStore("Likes rye.", "Owns a van.", "Sails.", "Allergic to walnuts.")
		converge(b, a)
		a.writeStore(left...)
		converge(a, b)
		assert.Equal(t, left, b.readStore())
	}
}
