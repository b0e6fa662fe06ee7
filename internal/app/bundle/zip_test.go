package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRezippedBrainsReadAlike(t *testing.T) {
	want := sourceOf(t, finch)
	for name, respell := range map[string]func(string) string{
		"wrapped":         func(path string) string { return "My brain/" + path },
		"wrapped twice":   func(path string) string { return "backup/brain/" + path },
		"wrapped in kind": func(path string) string { return "memory/" + path },
		"dotted":          func(path string) string { return "./" + path },
		"backslashes":     func(path string) string { return strings.ReplaceAll("brain/"+path, "/", `\`) },
	} {
		files := texts{"__MACOSX/brain/._SOUL.md": "fork", ".DS_Store": "x", respell("SKILLS/"): ""}
		for path, text := range finch.with(texts{".relic-sync/marker": "id", ".git/HEAD": "ref", "SOUL.md~": "old"}) {
			files[respell(path)] = text
		}
		got := sourceOf(t, files)
		assert.Equal(t, want.Files, got.Files, name)
		assert.Equal(t, want.Digest(), got.Digest(), name)
		assert.Equal(t, []string{"SOUL.md~"}, got.Ignored, name)
	}
}

func TestABrainsOwnFolderIsNoWrapper(t *testing.T) {
	assert.Contains(t, sourceOf(t, texts{"SKILLS/tax/README.md": "x"}).Files, "SKILLS/tax/README.md")
}

func TestNamesInOtherEncodings(t *testing.T) {
	extra := binary.LittleEndian.AppendUint32([]byte{0x75, 0x70, 12, 0, 1}, crc32.ChecksumIEEE([]byte("??.md")))
	source, err := readZip(t, zipOf(t,
		texts{"SOUL.md": "", "cafe\u0301.md": "", "\xbc\xbc\xc4\xdc\\\xbc\xc7\xd2\xe4\xd5\x5c.md": "", "r\x82sum\x82s.md": ""},
		zip.FileHeader{Name: "??.md", Extra: append(extra, "яд.md"...)}))
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"SOUL.md", "caf\u00e9.md", "技能/记忆誠.md", "résumés.md", "яд.md"}, sortedPaths(source.Files))
}

func TestOneBadMemberRefusesTheZip(t *testing.T) {
	var many []zip.FileHeader
	for n := range 30 {
		many = append(many, zip.FileHeader{Name: fmt.Sprint("part", n), UncompressedSize64: 40 << 20})
	}
	for want, members := range map[string][]zip.FileHeader{
		`"../stray.md" leads out`:              {{Name: "../stray.md"}},
		`"a/../../b" leads out`:                {{Name: "a/../../b"}},
		`"..\\stray.md" leads out`:             {{Name: `..\stray.md`}},
		`"/etc/x" leads out`:                   {{Name: "/etc/x"}},
		`"C:\\x" leads out`:                    {{Name: `C:\x`}},
		`"../" leads out`:                      {{Name: "../"}},
		`"__MACOSX/../../x" leads out`:         {{Name: "__MACOSX/../../x"}},
		`".GIT/config" cannot be part`:         {{Name: ".GIT/config"}},
		`"notes" is a link`:                    {withMode("notes", fs.ModeSymlink|0o777)},
		`"pipe" is not a regular file`:         {withMode("pipe", fs.ModeNamedPipe)},
		`"big" is 51 MiB unpacked`:             {{Name: "big", UncompressedSize64: brain.MaxFileSize + 1}},
		`"vast" is 17592186044416 MiB`:         {{Name: "vast", UncompressedSize64: 1<<64 - 1}},
		`"part25" takes the unpacked size`:     many,
		`"short" is damaged`:                   {{Name: "short", UncompressedSize64: 5}},
		`"locked" has a password`:              {{Name: "locked", Flags: 1}},
		`"./SOUL.md" is there twice`:           {{Name: "./SOUL.md"}},
		`"SKILLS" is both a file and a folder`: {{Name: "SKILLS"}},
	} {
		_, err := readZip(t, zipOf(t, finch, members...))
		assert.ErrorContains(t, err, want)
	}
}

func TestDamagedZips(t *testing.T) {
	good := zipOf(t, finch)
	_, err := readZip(t, good[:len(good)/2])
	assert.ErrorContains(t, err, "cut short")
	_, err = readZip(t, bytes.Replace(good, []byte("goats"), []byte("boats"), 1))
	assert.ErrorContains(t, err, `"USER.md" is damaged`)
}

func TestWhatIsNoBrainIsRefused(t *testing.T) {
	for want, files := range map[string]texts{
		"holds no brain":                       {"README.md": "", "main.go": "", "go.mod": ""},
		"check the path":                       {},
		`the brain in it is the folder "mind"`: {"README.md": "", "mind/SOUL.md": ""},
	} {
		_, err := readZip(t, zipOf(t, files))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReadZip(f *testing.F) {
	f.Add(zipOf(f, texts{"b/SOUL.md": "x", "b/SKILLS/\xbc\xbc": ""}))
	f.Add(zipOf(f, texts{"MEMORY.md": "x"}, withMode("link", fs.ModeSymlink), zip.FileHeader{Name: `..\x`}))
	f.Fuzz(func(t *testing.T, data []byte) {
		source, err := readZip(t, data)
		if err != nil {
			return
		}
		for name, text := range contents(t, source.Files, NewWorkspace(nil, source)) {
			require.NoError(t, brain.CheckPath(name))
			require.Equal(t, source.Files[name].ID, brain.BlobID([]byte(text)))
		}
	})
}
