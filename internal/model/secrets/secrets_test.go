package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits   = "0123456789"
	alnum    = capitals + "abcdefghijklmnopqrstuvwxyz" + digits
)

// maker builds tokens at run time, so that none sits in the repository for a scanner to find.
type maker struct{ *rand.Rand }

func newMaker(seed uint64) maker { return maker{rand.New(rand.NewPCG(seed, 1))} }

func (m maker) of(alphabet string, length int) string {
	out := make([]byte, length)
	for i := range out {
		out[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(out)
}

func (m maker) github() string { return "ghp_" + m.of(alnum, 36) }

func armor(word, label string) string { return "-----" + word + " " + label + "-----" }

func (m maker) block(label, headers string) string {
	lines := []string{armor("BEGIN", label) + headers}
	for range 5 {
		lines = append(lines, m.of(alnum+"+/", 64))
	}
	return strings.Join(append(lines, m.of(alnum, 6)+"==", armor("END", label)), "\n")
}

type credential struct{ kind, value string }

func (m maker) tokens() []credential {
	return []credential{
		{"GitHub token", m.github()},
		{"GitHub token", "github_pat_" + m.of(alnum, 22) + "_" + m.of(alnum, 59)},
		{"GitLab token", "glpat-" + m.of(alnum+"_-", 20)},
		{"GitLab token", "glpat-" + m.of(alnum+"_-", 34) + ".01." + m.of(alnum, 9)},
		{"Anthropic key", "sk-ant-api03-" + m.of(alnum+"_-", 93) + "AA"},
		{"OpenAI key", "sk-proj-" + m.of(alnum+"_-", 155) + "A"},
		{"OpenAI-style key", "sk-" + m.of(alnum, 48)},
		{"OpenAI-style key", "sk-" + m.of(digits+"abcdef", 32)},
		{"OpenRouter key", "sk-or-v1-" + m.of(digits+"abcdef", 64)},
		{"AWS access key", "AKIA" + m.of(capitals+"234567", 16)},
		{"Google API key", "AIza" + m.of(alnum+"_-", 35)},
		{"Slack token", "xoxb-" + m.of(digits, 12) + "-" + m.of(digits, 13) + "-" + m.of(alnum, 24)},
		{"Slack webhook", "hooks.slack.com/services/T" + m.of(capitals, 8) + "/B" + m.of(capitals, 10) + "/" + m.of(alnum, 24)},
		{"Stripe key", "sk_live_" + m.of(alnum, 24)},
		{"age key", "AGE-SECRET-KEY-1" + m.of(capitals+digits, 58)},
		{"GitHub token", "ghs_" + m.of(digits, 7) + "_" + m.jwt()},
		{"AWS access key", "ACCA" + m.of(capitals, 15) + "7"},
		{"Hugging Face token", "hf_" + m.of(alnum, 34)},
		{"Perplexity key", "pplx-" + m.of(alnum, 48)},
		{"Groq key", "gsk_" + m.of(alnum, 52)},
		{"xAI key", "xai-" + m.of(alnum, 80)},
		{"Replicate token", "r8_" + m.of(alnum, 37)},
		{"Tavily key", "tvly-dev-" + m.of(alnum, 32)},
		{"Bedrock key", "ABSK" + m.of(alnum+"+/", 127) + "A"},
		{"npm token", "npm_" + m.of(alnum, 36)},
		{"PyPI token", "pypi-AgEI" + "cHlwaS5vcmc" + m.of(alnum+"_-", 150) + "A"},
		{"RubyGems token", "rubygems_" + m.of(digits+"abcdef", 48)},
		{"Notion token", "ntn_" + m.of(digits, 11) + m.of(alnum, 35)},
		{"Linear key", "lin_api_" + m.of(alnum, 40)},
		{"DigitalOcean token", "dop_v1_" + m.of(digits+"abcdef", 64)},
		{"SendGrid key", "SG." + m.of(alnum+"_-", 22) + "." + m.of(alnum+"_-", 43)},
		{"1Password token", "ops_eyJ" + m.of(alnum, 260)},
		{"Doppler token", "dp.pt." + m.of(alnum, 43)},
		{"Vault token", "hvs." + m.of(alnum+"_-", 90)},
		{"Heroku key", "HRKU-AA" + m.of(alnum+"_-", 57) + "A"},
		{"Postman key", "PMAK-" + m.of(digits+"abcdef", 24) + "-" + m.of(digits+"abcdef", 34)},
		{"Sentry token", "sntryu_" + m.of(digits+"abcdef", 64)},
		{"Shopify token", "shpat_" + m.of(digits+"abcdef", 32)},
		{"Telegram bot token", m.telegram()},
		{"JSON Web Token", m.jwt()},
	}
}

func (m maker) telegram() string { return m.of(digits, 10) + ":AA" + m.of(alnum+"_-", 33) }

func (m maker) jwt() string {
	return "eyJ" + m.of(alnum, 33) + ".eyJ" + m.of(alnum+"_-", 60) + "." + m.of(alnum+"_-", 42) + "A"
}

func TestTokensInParts(t *testing.T) {
	m := newMaker(6)
	assert.Equal(t, "/bot${REDACTED_TELEGRAM_BOT_TOKEN}/getMe", Mask("/bot"+m.telegram()+"/getMe"))
	assert.Equal(t, `\u3002${REDACTED_TELEGRAM_BOT_TOKEN}`, Mask(`\u3002`+m.telegram()))
	for _, text := range []string{
		"eyJ" + m.of(alnum, 200), "eyJ" + m.of(alnum, 33) + ".eyJ" + m.of(alnum, 20) + "...\n", "12:AA" + m.of(alnum, 33), "00:11:22:AA:BB:CC",
		"eyJ" + m.of(alnum, 33) + "." + manualClaims + "n0." + m.of(alnum, 43), "npm_config_cache", "hf_hub_download", "ghs_token_here",
	} {
		assert.Empty(t, Find([]byte(text)), text)
	}
}

func kinds(findings []Finding) (names []string) {
	for _, f := range findings {
		names = append(names, f.Kind)
	}
	return names
}

func all(Finding) bool { return true }

func TestTokensAreFoundWholeInEverySetting(t *testing.T) {
	settings := []string{
		"%s", "key: %s.", "密钥是%s，别告诉别人", "`%s`", "_%s_", "**%s**", `{"text":"first\n%s\n"}`, `"\u662f%s\u3002"`,
		"?q=a%%3D%s&b\n", "\x1b[32m%s\x1b[0m\n", "\xc3\x4f%s", "https://%s@host/repo\n", "KEY=%s\r\n",
	}
	for seed := range uint64(20) {
		for _, c := range newMaker(seed).tokens() {
			for _, setting := range settings {
				text := fmt.Sprintf(setting, c.value)
				require.Equal(t, []string{c.kind}, kinds(Find([]byte(text))), text)
				require.Equal(t, fmt.Sprintf(setting, pointer(c.kind)), Mask(text))
			}
		}
	}
}

func TestATokenGluedToAWord(t *testing.T) {
	m := newMaker(1)
	assert.Len(t, Find([]byte("no newline"+m.github())), 1)
	assert.Empty(t, Find([]byte("task-"+m.of(alnum, 48))))
	assert.Empty(t, Find([]byte(m.of(alnum, 200)+m.github())), "inside a blob")
}

func TestNoFalseAlarms(t *testing.T) {
	m := newMaker(2)
	blob := make([]byte, 1<<20)
	for i := range blob {
		blob[i] = byte(m.Uint32())
	}
	for _, text := range []string{
		"sk-...", "sk-ant-api03-...", "the key is in $MY_API_KEY", "ghp_" + strings.Repeat("x", 36), "ghp_" + strings.Repeat("0", 36),
		"sk-ant-api03-" + "YOUR_API_KEY_GOES_HERE_AND_NOWHERE_ELSE_AT_ALL", "xoxb-" + "your-bot-token-goes-right-here",
		"sk-admin-" + "dashboard-redesign-2026-second-draft-with-notes", "risk-" + m.of(digits+"abcdef", 40),
		"AKIA" + "IOSFODNN7EXAMPLE", "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY", "ASIA" + "PACIFICDIVISIONS",
		m.of(digits+"abcdef", 40), m.of(digits+"abcdef", 64), "123e4567-e89b-12d3-a456-426614174000", "pk_live_" + m.of(alnum, 24),
		"hf_loadPretrainedModelFromLocalCacheDirectory()", "npm_installAllWorkspaceDependenciesRecursively",
		"npm_" + m.of(digits+"abcdef", 40), "hf_" + m.of(digits+"abcdef", 40), "rubygems_" + m.of(digits+"abcdef", 64),
		"postgres://user:password@host/db", "postgres://app:${DB_PASS}@host", "redis://:$REDIS_PW@host", "amqp://guest:guest@localhost",
		"https://me:<password>@host", "https://me:****@host", "mysql://root:{pw}@db", "https://me:YOUR_PAT_TOKEN@host", "ssh://git@host:22/repo",
		"http://localhost:8080?to=sam@home.org", "http://localhost:3000/@sam", "https://[::1]:443,sam@home.org",
		"A key starts with " + armor("BEGIN", "RSA PRIVATE KEY") + " and commit " + m.of(digits+"abcdef", 40),
		armor("BEGIN", "PRIVATE KEY") + "\n...\n" + armor("END", "PRIVATE KEY"),
		armor("BEGIN", "PRIVATE KEY") + `\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC...\n` + armor("END", "PRIVATE KEY"),
		m.block("CERTIFICATE", ""), m.block("PUBLIC KEY", ""),
		string(blob), base64.StdEncoding.EncodeToString(blob), base64.URLEncoding.EncodeToString(blob),
	} {
		assert.Empty(t, Find([]byte(text)), text[:min(len(text), 100)])
	}
}

func TestURLPasswords(t *testing.T) {
	m := newMaker(3)
	for _, password := range []string{m.of(alnum, 12), "hunter2", "p@ss#" + m.of(alnum, 4), "correcthorse", "$uperS3cret"} {
		for _, setting := range []string{"postgres://app:%s@db.internal:5432/x", "redis://:%s@10.0.0.1", `"https:\/\/sam@home.org:%s@host\/"`} {
			assert.Equal(t, fmt.Sprintf(setting, "${REDACTED_URL_PASSWORD}"), Mask(fmt.Sprintf(setting, password)))
		}
	}
	assert.Equal(t, []string{"GitHub token"}, kinds(Find([]byte("https://oauth2:"+m.github()+"@host"))))
	assert.Equal(t, []string{"GitHub token", "URL password"}, kinds(Find([]byte("https://"+m.github()+":"+m.of(alnum, 9)+"@host"))))
}

func TestAWSSecrets(t *testing.T) {
	m := newMaker(4)
	id, secret := "AKIA"+m.of(capitals, 16), m.of(alnum+"/+", 40)
	assert.Equal(t, "${REDACTED_AWS_ACCESS_KEY},${REDACTED_AWS_SECRET_KEY}", Mask(id+","+secret))
	assert.Equal(t, `"${REDACTED_AWS_ACCESS_KEY}\n${REDACTED_AWS_SECRET_KEY}"`, Mask(`"`+id+`\n`+secret+`"`))
	assert.Equal(t, []string{"AWS access key", "AWS secret key"}, kinds(Find([]byte(id+"\naws_secret_access_key = "+secret))))
	assert.Equal(t, `"SecretAccessKey": "${REDACTED_AWS_SECRET_KEY}"`, Mask(`"SecretAccessKey": "`+secret+`"`))
}

func TestKeyBlocks(t *testing.T) {
	m := newMaker(5)
	key := m.block("OPENSSH PRIVATE KEY", "")
	for name, block := range map[string]string{
		"plain":     key,
		"CRLF":      strings.ReplaceAll(key, "\n", "\r\n"),
		"quoted":    strings.ReplaceAll(key, "\n", "\n> "),
		"numbered":  strings.ReplaceAll(key, "\n", "\n    12→"),
		"one line":  strings.ReplaceAll(key, "\n", " "),
		"escaped":   strings.NewReplacer("\n", `\n`, "/", `\/`).Replace(key),
		"cut off":   key[:len(key)/2],
		"encrypted": m.block("RSA PRIVATE KEY", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,"+m.of(digits, 32)+"\n"),
		"PGP":       m.block("PGP PRIVATE KEY BLOCK", "\nVersion: GnuPG v2\n"),
	} {
		text := "Here:\n" + block + "\nThat was the key.\n"
		assert.Equal(t, "Here:\n${REDACTED_PRIVATE_KEY}\nThat was the key.\n", Mask(text), name)
	}
	found := Find([]byte("one\n" + key + "\n"))
	require.Len(t, found, 1)
	assert.Equal(t, [2]int{2, 9}, [2]int{found[0].Line, found[0].LastLine})
	assert.Empty(t, Added([]byte(key), []byte(strings.ReplaceAll(key, "\n", "\r\n  "))))
}

func TestRedactKeepsJSONValid(t *testing.T) {
	key := newMaker(6).block("PRIVATE KEY", "")
	for _, document := range []any{
		map[string]string{"private_key": key + "\n", "z": "kept"},
		[]string{key[:200] + `"`, "kept"},
		append(strings.Split(key, "\n"), "kept"),
	} {
		data, err := json.MarshalIndent(document, "", "  ")
		require.NoError(t, err)
		redacted := Redact(data, all)
		assert.True(t, json.Valid(redacted), string(redacted))
		assert.Contains(t, string(redacted), "kept")
		assert.Contains(t, string(redacted), "REDACTED")
		assert.NotContains(t, string(redacted), key[40:60])
	}
}

func inUTF16(text string, order binary.AppendByteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestUTF16(t *testing.T) {
	token := newMaker(7).github()
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		data := inUTF16("\ufeff上\n中"+token+"中\n", order)
		assert.Equal(t, Find([]byte("\n"+token)), Find(data))
		assert.Equal(t, inUTF16("\ufeff上\n中${REDACTED_GITHUB_TOKEN}中\n", order), Redact(data, all))
		assert.Len(t, Find(append(data, "sk-"+newMaker(8).of(alnum, 48)...)), 2, "UTF-8 appended")
	}
	for _, start := range []string{"odd\n\n", "even\n\n"} {
		assert.Len(t, Find(append([]byte(start), inUTF16(token+"\r\n", binary.LittleEndian)...)), 1, "UTF-16 appended")
	}
}

func TestAdded(t *testing.T) {
	m := newMaker(9)
	known, fresh := m.github(), m.github()
	filler := strings.Repeat("an ordinary line\n", 5000)
	old := known + "\n" + filler + filler

	assert.Len(t, Added(nil, []byte(old)), 1)
	assert.Empty(t, Added([]byte(old), []byte(old+"more\n")))
	assert.Empty(t, Added([]byte(old), []byte(old+known)), "a second mention far from the first")
	assert.Len(t, Added([]byte(old+fresh[:20]), []byte(old+fresh)), 1, "finished by the change")
	added := Added([]byte(old), []byte(known+"\n"+filler+fresh+"\n"+filler))
	require.Len(t, added, 1)
	assert.Equal(t, 5002, added[0].Line)
}

func TestRedactOnlyWhatIsPicked(t *testing.T) {
	m := newMaker(10)
	first, second := m.github(), m.github()
	redacted := Redact([]byte(first+"\n"+second), func(f Finding) bool { return f.Line == 2 })
	assert.Equal(t, first+"\n${REDACTED_GITHUB_TOKEN}", string(redacted))
}

func FuzzRedact(f *testing.F) {
	m := newMaker(11)
	for _, c := range m.tokens() {
		f.Add([]byte("a " + c.value + "\n"))
	}
	f.Add([]byte(m.block("PRIVATE KEY", "\nProc-Type: 4\n")))
	f.Add([]byte("x://a:" + m.of(alnum, 8) + "@h"))
	f.Add(inUTF16("\ufeff"+m.github()+"\r\n", binary.LittleEndian))
	f.Fuzz(func(t *testing.T, data []byte) {
		findings, redacted := Find(data), Redact(data, all)
		require.Equal(t, len(findings) == 0, bytes.Equal(data, redacted))
		require.Empty(t, Added(data, data))
		for _, found := range findings {
			require.True(t, 1 <= found.Line && found.Line <= found.LastLine)
		}
	})
}

func BenchmarkFind(b *testing.B) {
	m := newMaker(12)
	var prose strings.Builder
	for prose.Len() < 1<<20 {
		prose.WriteString(m.of("etaoinshrdlucmfwypgk", 2+m.IntN(8)) + " ")
	}
	texts := map[string]string{"prose": prose.String()}
	for name, unit := range map[string]string{
		"prefixes": "sk-ant-", "short": "glpat-", "urls": "a://a:", "aws": "AKIA", "labels": "secret_access_key",
		"headers": armor("BEGIN", "PRIVATE KEY"), "tokens": m.github() + " ", "jwts": "eyJ-", "parts": "eyJ" + alnum + ".", "apps": "ghs_1_", "bots": "12345:AA",
	} {
		texts[name] = strings.Repeat(unit, 1<<20/len(unit))
	}
	for name, text := range texts {
		b.Run(name, func(b *testing.B) {
			data := []byte(text)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				Find(data)
			}
		})
	}
}
