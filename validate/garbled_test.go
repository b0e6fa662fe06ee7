package validate

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"
)

func powerShell(content string) string {
	return string(text.UTF16LE.EncodePart(strings.ReplaceAll(content, "\n", "\r\n")))
}

func inGBK(content string) string {
	encoded, _ := simplifiedchinese.GBK.NewEncoder().String(content)
	return encoded
}

// garbledLines has a word of the reason that each is refused for.
var garbledLines = map[string]string{
	powerShell("- Walks the dog\n\n- 早上好\n"): "PowerShell",
	powerShell("晚上好\n上午在晚上\n"):               "PowerShell",
	"- Walks to the caf\xe9\n":               "another encoding",
	inGBK(swimming):                          "another encoding",
	"- Walks to the caf\uFFFD\n":             "U+FFFD",
}

// eachRule runs a test on a Markdown file of each rule that takes appends.
func eachRule(t *testing.T, test func(t *testing.T, path string, with func(content string) *fakeBrain)) {
	for path, name := range map[string]string{
		"MEMORY.md": profile.Relic, "SOUL.md": profile.Relic, session: profile.Relic, "ARCHIVE/a.md": profile.Relic, note: profile.Relic,
		"memory/2030-01-05.md": profile.OpenClaw, "AGENTS.md": profile.OpenClaw,
	} {
		t.Run(path, func(t *testing.T) {
			test(t, path, func(content string) *fakeBrain { return newBrain(t, name, files{path: content}) })
		})
	}
}

const readable = "# Notes\n\n" + coffee + noodles + trains

func TestGarbageIsRefusedAndCleanLinesStay(t *testing.T) {
	eachRule(t, func(t *testing.T, path string, with func(string) *fakeBrain) {
		for garbage, cause := range garbledLines {
			verdict := with(readable).refuses(path, readable+garbage)
			assert.Contains(t, verdict.Reason, cause)
			assert.NotEmpty(t, verdict.NotKept)
			with("- Open").refuses(path, "- Open"+garbage)

			b := with(readable)
			verdict = b.save(path, readable+bees+garbage+cello)
			assert.True(t, verdict.Rejected)
			assert.Equal(t, files{path: readable + bees + cello}, b.files(), garbage)
			assert.NotContains(t, strings.Join(verdict.NotKept, ""), "cello")
		}
		assert.Equal(t, []string{"- Walks the dog"}, with(readable).refuses(path, readable+powerShell("- Walks the dog\n")).NotKept)
	})
}

func TestFileSavedInTheWrongEncodingIsPutBack(t *testing.T) {
	eachRule(t, func(t *testing.T, path string, with func(string) *fakeBrain) {
		for _, garble := range []func(string) string{inGBK, func(s string) string { return strings.ToValidUTF8(inGBK(s), "\uFFFD") }} {
			with(readable).refuses(path, garble(readable))
			b := with(readable)
			assert.True(t, b.save(path, garble(readable+bees)).Rejected)
			assert.Equal(t, files{path: readable + bees}, b.files())
		}
		with(readable).refuses(path, powerShell(readable))
		with(readable).refuses(path, string(text.UTF16BE.EncodePart(readable)))
		with(readable).refuses(path, utf16(readable+"- \uFFFD\n"))
	})
}

func TestGarbledWriteTakesNothingAway(t *testing.T) {
	verdict := newBrain(t, profile.Relic, files{note: readable}).refuses(note, "# Notes\n\n"+bees+"- caf\xe9\n")
	assert.Equal(t, 2, verdict.NotKeptCount)
	newBrain(t, profile.Relic, files{"SOUL.md": soul}).refuses("SOUL.md", edit(soul, "Juniper\n", "Finch\ncaf\xe9\n"))
}

func TestNeitherStaleWriteNorCopyBringsGarbage(t *testing.T) {
	for _, path := range []string{"MEMORY.md", session, note} {
		for garbage := range garbledLines {
			b := newBrain(t, profile.Relic, files{path: readable})
			b.sync(path, readable+roof)
			assert.True(t, b.save(path, readable+garbage+cello).Rejected)
			assert.Equal(t, files{path: readable + roof + cello}, b.files(), "%s %q", path, garbage)
		}
	}
	b := newBrain(t, profile.Relic, files{session: chat})
	verdict := b.save(session, otherChat+"caf\xe9\n")
	assert.Equal(t, files{session: chat, keptCopy(session, otherChat): otherChat}, b.files())
	assert.Equal(t, []string{"caf\uFFFD"}, verdict.NotKept)
}

func TestGarbledEntryLeavesAStoreWhole(t *testing.T) {
	const old, garbled = "Likes tea.", "\n§\nBoat:\n- caf\uFFFD\n- tar"
	b := newBrain(t, profile.Hermes, files{profile.UserStore: old})
	b.refuses(profile.UserStore, old+garbled)
	b.refuses(profile.UserStore, old+powerShell("\n§\nSails.\n"))
	assert.True(t, b.save(profile.UserStore, old+garbled+"\n§\nSails.").Rejected)
	assert.Equal(t, old+"\n§\nSails.", b.text(profile.UserStore))
}

func TestUTF8IsNotAppendedToUTF16(t *testing.T) {
	eachRule(t, func(t *testing.T, path string, with func(string) *fakeBrain) {
		old := utf16(readable)
		for _, added := range []string{"- Dog\n", "- Dogs\n", "- Dog\r\n", "\n", swimming, "- Walks the dogs"} {
			verdict := with(old).refuses(path, old+added)
			assert.Contains(t, verdict.Reason, "UTF-8 to a UTF-16 file", added)
			with(old+added).accepts(path, old+added+bees)
			with(old+added).accepts(path, old)
		}
		with(old).refuses(path, old+"- Dog\n"+powerShell(bees))
		for _, added := range []string{bees, swimming, "你好", "上午\n", "ਸਤਿ ਸ੍ਰੀ\n", "привет", "😀\n"} {
			with(old).accepts(path, old+powerShell(added))
		}
	})
}

func TestOtherEncodingsStayLegal(t *testing.T) {
	ledger(t, readable).accepts("MEMORY.md", utf16(readable+swimming))
	newBrain(t, profile.Relic, files{"INBOX/a.txt": "a\n"}).accepts("INBOX/a.txt", "a\ncaf\xe9\n")
	eachRule(t, func(_ *testing.T, path string, with func(string) *fakeBrain) {
		for garbage := range garbledLines {
			with(gone).accepts(path, readable+garbage)
			with(readable+garbage).accepts(path, readable+garbage+bees+garbage)
		}
		gbk := inGBK(chinese)
		with(gbk).accepts(path, gbk+inGBK(swimming))
		with(gbk).accepts(path, chinese)
		with(gbk).refuses(path, gbk+powerShell(bees))
	})
}

func TestCharacterMayBeCutAtTheEnd(t *testing.T) {
	eachRule(t, func(_ *testing.T, path string, with func(string) *fakeBrain) {
		const line = "- 茶😀é\n"
		b := with(readable)
		for end := range len(line) {
			b.accepts(path, readable+line[:end+1])
		}
		with(readable+line[:3]).accepts(path, readable+line[:3]+bees)
	})
	line := powerShell("- 茶😀 \n")
	for end := 1; end < len(line); end++ {
		b := newBrain(t, profile.Relic, files{session: utf16(chat)})
		b.accepts(session, utf16(chat)+line[:end])
		b.accepts(session, utf16(chat)+line)
	}
}

func TestGarbageMayAlwaysGo(t *testing.T) {
	eachRule(t, func(t *testing.T, path string, with func(string) *fakeBrain) {
		for garbage := range garbledLines {
			for _, after := range []string{"", bees} {
				old := readable + garbage + after
				assert.False(t, with(old).accepts(path, readable+after).OnlyAdds)
				with(old).accepts(path, readable+"- Walks\n"+after)
			}
		}
	})
}

func TestGarbageExcusesNoCleanLine(t *testing.T) {
	for _, path := range []string{"MEMORY.md", session, "ARCHIVE/a.md"} {
		refuses := func(old, next string) {
			b := newBrain(t, profile.Relic, files{path: old})
			require.True(t, b.save(path, next).Rejected, "%s: %q", path, next)
			require.True(t, onlyAdds([]byte(old), []byte(b.text(path))))
		}
		for garbage := range garbledLines {
			old := readable + garbage + bees
			refuses(old, readable)
			refuses(old, edit(readable, trains, "")+bees)
			refuses(old, readable+edit(bees, "two", "six"))
		}
		refuses(utf16(readable)+"- Dogs\n", utf16("# Notes\n\n"+coffee))
		refuses(inGBK(chinese), inGBK(edit(chinese, noodles, "")))
		refuses(inGBK(chinese), edit(chinese, noodles, ""))
	}
}

func TestStaleWriteKeepsAGarbledLineThatItNeverSaw(t *testing.T) {
	const cafe = "- Walks to the caf\xe9 on Sundays\n"
	for _, path := range []string{"MEMORY.md", session, note} {
		b := newBrain(t, profile.Relic, files{path: readable})
		b.sync(path, readable+cafe)
		b.save(path, readable+bees)
		assert.Equal(t, readable+cafe+bees, b.text(path))

		b = newBrain(t, profile.Relic, files{path: readable})
		b.sync(path, readable+inGBK(swimming))
		b.accepts(path, readable+swimming)
	}
}
