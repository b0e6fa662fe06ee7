package validate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/stretchr/testify/assert"
)

const (
	token    = "ghp_" + "Xk29fLq8Zr41MvB7tYc03NdW6hJs5PaE8uGo"
	keyBody  = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7x9Zk2Lq4Tn8e"
	keyBlock = "-----BEGIN " + "PRIVATE KEY-----\n" + keyBody + "\n" + keyBody + "\n-----END PRIVATE KEY-----\n"
)

func redacted(text string) string {
	return string(secrets.Redact([]byte(text), func(secrets.Finding) bool { return true }))
}

func TestCredentialMayAlwaysGo(t *testing.T) {
	for _, secret := range []string{"- The token is " + token + "\n", keyBlock} {
		for _, test := range []struct{ path, before, after string }{
			{"MEMORY.md", "# Memory\n", coffee},
			{"ARCHIVE/a.md", chat, otherChat},
			{"ARCHIVE/a.md", chat, ""},
			{"SOUL.md", "## Mission\nGuard it.\n", ""},
			{"BOOTSTRAP.md", "Born.\n", "Named.\n"},
			{note, "", ""},
		} {
			old := test.before + secret + test.after
			for _, next := range []string{test.before + test.after, redacted(old)} {
				assert.False(t, newBrain(t, profile.ACRS, files{test.path: old}).accepts(test.path, next).OnlyAdds)
				newBrain(t, profile.ACRS, files{test.path: utf16(old)}).accepts(test.path, utf16(next))
			}
		}
	}
}

func TestCredentialExcusesNothingElse(t *testing.T) {
	line := "Ada: use " + token + "\n"
	old := "One\n" + line + "Two\nThree\n"
	for _, path := range []string{"MEMORY.md", session} {
		for _, next := range []string{"One\nThree\n", edit(redacted(old), "Three", "3"), edit(old, "Ada: use", "Bo: try"), ""} {
			verdict := newBrain(t, profile.Relic, files{path: old}).refuses(path, next)
			assert.NotContains(t, fmt.Sprint(verdict), token)
		}
	}
	newBrain(t, profile.Relic, files{session: old}).refuses(session, edit(old, line, "a\nb\n"))
}

func TestCredentialInJSONExcusesOnlyItsRecord(t *testing.T) {
	const path = "profile.json"
	old := `[{"fact": "a"}, {"fact": "the token is ` + token + `"}]`
	fresh := func() *fakeBrain { return newBrain(t, profile.Soul, files{path: old}) }
	fresh().accepts(path, redacted(old))
	fresh().accepts(path, `[{"fact": "a"}]`)
	fresh().refuses(path, `[]`)
}

func TestNotKeptIsSafeToShow(t *testing.T) {
	long := strings.Repeat("长", 190) + " " + token + strings.Repeat(" 长", 50)
	verdict := ledger(t, memory).refuses("MEMORY.md", "\x1b[2Jwiped\n"+long+"\n"+keyBlock+numbered("Line %d\n", 30))
	assert.Equal(t, 36, verdict.NotKeptCount)
	assert.Len(t, verdict.NotKept, 20)
	assert.Equal(t, " [2Jwiped", verdict.NotKept[0])
	assert.Len(t, []rune(verdict.NotKept[1]), 200)
	assert.NotContains(t, fmt.Sprint(verdict), token[:9])
	assert.NotContains(t, fmt.Sprint(verdict), keyBody)
}
