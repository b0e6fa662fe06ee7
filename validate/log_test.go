package validate

import (
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/stretchr/testify/assert"
)

const (
	chat      = "# Pruning\n\nAda: When?\nJuniper: In winter.\nAda: ok\n"
	otherChat = "# 施肥\n\n小明：什么时候？\n小满：春天。\nAda: ok\n"
)

func keptCopy(path, text string) string { return brain.KeptCopy(path, brain.BlobID([]byte(text))) }

func TestLogsAndArchivesOnlyGrowAtTheEnd(t *testing.T) {
	for _, path := range []string{session, monthly} {
		b := newBrain(t, profile.Relic, files{path: chat})
		for _, text := range []string{gone, "", chat[:20], "Short.\n", "Preface\n" + chat, edit(chat, "winter", "June"), windows(chat[:20])} {
			b.refuses(path, text)
		}
		assert.True(t, b.accepts(path, chat+"Ada: and").OnlyAdds)
		b.accepts(path, chat+"Ada: and pears?\n")
		b.accepts(path, windows(b.text(path)))
		b.accepts(path, utf16(chat+"Ada: and pears?\nJuniper: Too.\n"))
	}
}

func TestStaleLog(t *testing.T) {
	for name, test := range map[string]struct{ first, since, written, appended string }{
		"new turns":              {chat, "Bo: hi\n", chat + "Ada: bye\n", "Ada: bye\n"},
		"other line endings":     {chat, "Bo: hi\n", windows(chat + "Ada: bye\n"), "Ada: bye\n"},
		"turns already rescued":  {chat, "a\nBo: hi\nb\n", chat + "a\nb\nc\na\n", "c\na\n"},
		"a blank line first":     {chat, "\nBo: hi\n", chat + "\nAda: bye\n", "\nAda: bye\n"},
		"paragraphs rescued":     {chat, "Bo: hi\na\n\n", chat + "a\n\nb\n\n", "b\n\n"},
		"an unfinished line":     {chat, "Bo: h", chat + "Ada: bye\n", "\nAda: bye\n"},
		"nothing new":            {chat, "Bo: hi\n", chat, ""},
		"an edit of later text":  {chat, "a\nb\nc\nd\n", chat + "a\nB\nc\nd\n", ""},
		"an edit of the end":     {chat, "a\nb\nc\nd\n", chat + "a\nb\nc\nD\n", ""},
		"turns that look alike":  {chat, "Bo: 1\nok\n---\n", chat + "Bo: 2\nok\n---\n", "Bo: 2\nok\n---\n"},
		"a turn after one's own": {chat, "Bo: hi\na\nb\nc\nBo: bye\n", chat + "a\nb\nc\nd\n", "d\n"},
		"a closing blank cut":    {chat + "\n", "Bo: hi\n", chat + "Ada: bye\n", "Ada: bye\n"},
		"another order":          {chat, "a\nb\n", chat + "b\na\n", ""},
		"a conflict left by git": {chat, "a\nb\n", chat + "<<<<<<< HEAD\nb\n=======\na\n>>>>>>> main\n", ""},
		"an empty first version": {"", chat, "Short.\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBrain(t, profile.Relic, files{session: test.first})
			b.accepts(session, test.first+test.since)
			assert.True(t, b.save(session, test.written).Rejected)
			assert.Equal(t, files{session: test.first + test.since + test.appended}, b.files())
		})
	}
}

func TestStaleLogKeepsItsEncoding(t *testing.T) {
	b := newBrain(t, profile.Relic, files{session: utf16("一\r\n")})
	b.accepts(session, utf16("一\r\n二\r\n"))
	b.save(session, "一\n三\n")
	assert.Equal(t, utf16("一\r\n二\r\n三\r\n"), b.text(session))
}

func TestOtherDocumentIsKeptBesideALog(t *testing.T) {
	b := newBrain(t, profile.Relic, files{session: chat})
	kept := keptCopy(session, otherChat)
	verdict := b.save(session, otherChat)
	assert.Contains(t, verdict.Note, kept)
	assert.Empty(t, verdict.NotKept)
	b.refuses(session, otherChat)

	b.save(session, otherChat+"小明：好\n")
	b.save(session, windows(otherChat+"小明：好\n再见\n"))
	b.refuses(session, otherChat)
	assert.Equal(t, files{session: chat, kept: otherChat + "小明：好\n再见\n"}, b.files())
}

func TestKeptCopyNeverReplacesAFile(t *testing.T) {
	taken := keptCopy(session, otherChat)
	b := newBrain(t, profile.Relic, files{session: chat, taken: "Something else.\n"})
	assert.Len(t, b.save(session, otherChat).Copies, 1)
	assert.Equal(t, "Something else.\n", b.text(taken))
	assert.Len(t, b.files(), 3)
}

func TestLineEndingsCountInABinary(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"ARCHIVE/a.png": "PNG\x00\n"})
	assert.True(t, b.save("ARCHIVE/a.png", "PNG\x00\r\n").Rejected)
}

func TestOverwrittenBinaryIsKept(t *testing.T) {
	b := newBrain(t, profile.Relic, files{"ARCHIVE/a.png": "PNG\x00one"})
	b.save("ARCHIVE/a.png", "PNG\x00two")
	assert.Equal(t, files{"ARCHIVE/a.png": "PNG\x00one", keptCopy("ARCHIVE/a.png", "PNG\x00two"): "PNG\x00two"}, b.files())
}
