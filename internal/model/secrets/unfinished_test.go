package secrets

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A stream is a credential as it is written: what anyone may know, what nobody may, and what follows.
type stream struct{ public, private, after string }

// codePrefixes are those whose tokens' first characters pass.
var codePrefixes = strings.Fields("ACCA hf_ pplx- gsk_ xai- r8_ tvly-dev- ABSK npm_ rubygems_ ntn_ lin_api_ SG. dp.pt. hvs. HRKU- PMAK-")

func (m maker) streams() []stream {
	header := armor("BEGIN", "RSA PRIVATE KEY")
	key := m.of(alnum+"+/", 64) + "\n" + m.of(alnum+"+/", 64) + "\n"
	all := []stream{
		{"aws_secret_access_key = ", m.of(alnum+"/+", 40), "\n"},
		{`"SecretAccessKey": "`, m.of(alnum+"/+", 40), `"`},
		{"ASIA", m.of(capitals, 15) + "7", "\n"},
		{"postgres://app:", m.of(alnum, 16), "@db.internal/x"},
		{"https://sam@home.org:", "p@ss#" + m.of(alnum, 4), "@host"},
		{`redis:\/\/:`, "$uperS3cret", "@host"},
		{header + "\n", key, armor("END", "RSA PRIVATE KEY")},
		{header + "\n> ", strings.ReplaceAll(key, "\n", "\n> "), ""},
		{header + `\n`, strings.ReplaceAll(key, "\n", `\n`), ""},
		{header + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC," + m.of(digits, 32) + "\n\n", key, ""},
	}
	header, claims, _ := strings.Cut(m.jwt(), ".eyJ")
	all = append(all, stream{header + ".eyJ", claims, "\n"}, stream{"1234567:AA" + m.of(alnum, 7), m.of(alnum, 26), "\n"})
	for _, shape := range shapes() {
		for _, prefix := range shape.prefixes {
			for _, c := range m.tokens() {
				// The rest of a longer prefix is public too.
				if rest, has := strings.CutPrefix(c.value, prefix); has && (prefix != "sk-" || c.kind == "OpenAI-style key") && prefix != "eyJ" && prefix != "tvly-" {
					passing := 0
					if slices.Contains(codePrefixes, prefix) {
						if isWord([]byte(rest[:longestCode+1])) {
							continue
						}
						passing = longestCode
					}
					all = append(all, stream{prefix + rest[:passing], rest[passing:], "\n"})
				}
			}
		}
	}
	return all
}

var encodings = map[string]func(string) []byte{
	"UTF-8":    func(text string) []byte { return []byte(text) },
	"UTF-16LE": func(text string) []byte { return inUTF16("\ufeff"+text, binary.LittleEndian) },
	"UTF-16BE": func(text string) []byte { return inUTF16("\ufeff"+text, binary.BigEndian) },
}

func TestNoCutLetsOutMoreThanThePrefix(t *testing.T) {
	const before = "# Log\n\n**Wren**: 密钥 is "
	for seed := range uint64(20) {
		for _, s := range newMaker(seed).streams() {
			// The two starts that cannot be told from ordinary text.
			if isWord([]byte(s.private[:shortestWord])) || strings.Contains(s.public, "://") && isPort([]byte(s.private[:2])) {
				continue
			}
			for name, encode := range encodings {
				public, data := encode(before+s.public), encode(before+s.public+s.private+s.after)
				for cut := len(public) + 1; cut <= len(data); cut++ {
					if cut == len(public)+1 && data[cut-1] == 0 {
						continue // Half of a big-endian unit says nothing.
					}
					if len(Added(public, data[:cut])) == 0 {
						require.Failf(t, "let out", "seed %d, %s: %q", seed, name, data[:cut])
					}
				}
			}
		}
	}
}

func TestOrdinaryEndsAreNotUnfinished(t *testing.T) {
	for _, end := range []string{
		"task-", "ask-me", "task-7", "sk-", "sk-learn", "sk-xxx", "ghp_", "glpat-...", "xoxb-your-token", "ASIA", "EURASIAN", "ASIA-Pacific",
		"api_org_id", "hvs.txt", "tvly-cli", "pplx-7b", "hf_cache2", "SG.Next", "20261231:AAPL", "PMAK-42", "ACCA2026", "HRKU-123", "ABSK1", "ghs_2024_report",
		"https://example.com", "https://example.com:", "http://localhost:8080", "http://localhost:8080.", "(http://10.0.0.1:80)",
		"**http://localhost:3000**", "http://localhost:8080/a:b", "http://localhost:8080?q=a", "http://[::1]:8080", "http://localhost:$PORT",
		"ssh://git@host:22", "postgres://app:${DB_", "[a](https://example.com):b", "rotate the secret access key today", "aws_secret_access_key = ",
		armor("BEGIN", "PRIVATE KEY"), armor("BEGIN", "PRIVATE KEY") + " is how it starts", armor("BEGIN", "CERTIFICATE") + "\nMII",
	} {
		for name, encode := range encodings {
			assert.Empty(t, Find(encode("Notes\n"+end)), "%s in %s", end, name)
		}
	}
}

func TestAStartIsJudgedByWhatItBecomes(t *testing.T) {
	for _, s := range newMaker(1).streams() {
		start := "one\n" + s.public + s.private[:3]
		found := Find([]byte(start))
		require.Len(t, found, 1, start)
		assert.True(t, found[0].Unfinished, start)
		assert.Empty(t, Find([]byte(start+"!\n")), "it ended too soon")
		assert.Empty(t, Added([]byte(start), []byte("zero\n"+start)), "it was there before")
		assert.Equal(t, start, Mask(start), "a message is complete")
		for _, encode := range encodings {
			assert.Empty(t, Find(Redact(encode(start), all)), start)
		}
	}
}

func TestAllowingAStartAllowsNothingLonger(t *testing.T) {
	m := newMaker(2)
	id := "AKIA" + m.of(capitals, 16)
	for _, c := range [][2]string{
		{m.github()[:20], "a"},
		{"postgres://app:a" + m.of(alnum, 9), "@host"},
		{id + ",", "a"},
		{armor("BEGIN", "PRIVATE KEY") + "\n" + m.of(alnum, 64) + "\n", "a"},
	} {
		assert.Len(t, Added([]byte(c[0]), []byte(c[0]+c[1])), 1, c[0])
	}
}

func TestRedactAStart(t *testing.T) {
	start := "key: " + newMaker(3).github()[:9]
	const redacted = "key: ${REDACTED_UNFINISHED_GITHUB_TOKEN}"
	assert.Equal(t, redacted, string(Redact([]byte(start), all)))
	wide := encodings["UTF-16LE"]
	assert.Equal(t, wide(redacted), Redact(wide(start)[:len(wide(start))-1], all), "cut inside a unit")
}

func TestGoesOn(t *testing.T) {
	for next, goesOn := range map[string]bool{"a\nuse sk-le": true, "b\na\nuse sk-l\n": true, "b\na\nuse sk-l": false, "a\nuse it\n": false, "": false} {
		assert.Equal(t, goesOn, GoesOn([]byte("a\nuse sk-l"), []byte(next)), "%q", next)
	}
}
