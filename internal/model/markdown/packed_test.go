package markdown

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// jumble is a seeded text of all that a parser or a formatter cares about.
func jumble(seed uint64) string {
	pieces := strings.Split("\n,\n,\n,\r\n,\n- ,\n  ,\n## ,\n1. ,\n> ,\n```,\n---\n,\n|, | ,*,**,_,`,\\,[X],[x],tea,Oslo,茶,。, ,\u3000,<http://a.b>,"+
		"](a 'b'),\xb2\xe8,\n*Entries: 3*\n,\n## Agent Registry\n,<!--,-->", ",")
	random := rand.New(rand.NewPCG(seed, 1))
	var out strings.Builder
	for range 40 {
		out.WriteString(pieces[random.IntN(len(pieces))])
	}
	return out.String()
}

func TestPackedLinesComeOutAsTheyWentIn(t *testing.T) {
	for seed := range uint64(300) {
		content := jumble(seed)
		lines := parseText(content)
		packed := Pack(content, lines)
		require.Equal(t, lines, slices.Collect(packed.All()))
	}
}

func TestAPassageHasTheSketchOfItsGist(t *testing.T) {
	for seed := range uint64(500) {
		_, _, passages := readPassages(jumble(seed))
		for _, p := range passages {
			require.Equal(t, p.sketch(), sketch(0).with(p.gist()), "%q", p.gist())
		}
	}
}

func TestEachHeaderLabelPassesTheQuickTest(t *testing.T) {
	for label, kind := range bookkeepingLabels {
		require.Equal(t, kind != Status && kind != Notes, mayBeHeader(label) && mayBeHeader(strings.ToUpper(label)), label)
	}
}
