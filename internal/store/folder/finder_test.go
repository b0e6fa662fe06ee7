package folder

import (
	"strings"
	"testing"

	"github.com/relic-sync/relic-sync/internal/dev/disktest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/stretchr/testify/assert"
)

var personalities = map[string]disktest.Personality{
	"linux": disktest.Linux, "macOS": disktest.MacOS, "windows": disktest.Windows,
	"no exchange": disktest.NoExchange, "FAT": disktest.FAT,
}

func TestAFileKeepsItsSpelling(t *testing.T) {
	const kelvin = "\u212a"
	for name, personality := range personalities {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, personality, files{nfd + "/" + nfd: "1", kelvin: "1"})
			path := nfc + "/" + nfc
			assert.Equal(t, brain.MapTree{path: r.file("1"), "K": r.file("1")}, r.known)
			for _, root := range []string{nfc, nfd, path, nfd + "/" + nfc, "K"} {
				r.restart()
				r.expect(nil, nil, root)
			}
			r.restart()
			r.apply(files{path: "2", nfc + "/new": "n", "K": "2"})
			want := files{nfd + "/" + nfd: "2", nfd + "/new": "n", kelvin: "2"}
			assert.Equal(t, want, r.files())

			r.must(r.disk.Remove("/brain/" + nfd))
			r.capture()
			r.apply(files{path: "2", nfc + "/new": "n"})
			assert.Equal(t, want, r.files(), "even when it is put back")

			r.must(r.disk.Rename("/brain/"+nfd, "/brain/"+nfc))
			r.expect(nil, nil, nfd)
			r.expect(nil, nil)
		})
	}
}

func TestOfTwoSpellingsTheFirstGoesOnSyncing(t *testing.T) {
	for first, second := range map[string]string{nfc: nfd, nfd: nfc} {
		for _, below := range []string{"", "/file"} {
			r := newRig(t, disktest.Linux, files{first + below: "first"})
			r.must(r.SaveCache())
			r.restart()
			r.write(second+below, "second")
			r.expect(nil, files{nfc: "two Unicode spellings"})
			r.expect(nil, files{nfc: "two Unicode spellings"}, second)
			r.apply(files{nfc + below: "merged"})
			assert.Equal(t, files{first + below: "merged", second + below: "second"}, r.files())
		}
	}
}

func TestCaseLookalikesAreNeverOverwritten(t *testing.T) {
	for _, personality := range []disktest.Personality{disktest.MacOS, disktest.Windows} {
		r := newRig(t, personality, files{"Notes.md": "mine", "Deploy/a": "a"})
		lookalikes := files{"notes.md": "theirs", "deploy/a": "x", "deploy/b": "x", "NEW.md": "1", "new.md": "2", "Dir/a": "1", "dir/b": "2"}
		applied := r.apply(lookalikes, "notes.md", "deploy/a")
		r.expectMessages(
			files{"notes.md": `"Notes.md"`, "deploy/a": `"Deploy"`, "deploy/b": `"Deploy"`, "new.md": `"NEW.md"`, "dir/b": `"Dir"`},
			messages(applied.Problems))
		want := files{"Notes.md": "mine", "Deploy/a": "a", "NEW.md": "1", "Dir/a": "1"}
		assert.Equal(t, want, r.files())
		r.expect(nil, nil)
		r.expect(nil, nil, "notes.md", "deploy", "deploy/a")

		r.known["notes.md"], r.known["deploy/a"] = r.file("mine"), r.file("a")
		r.expect(nil, files{"notes.md": "Notes.md", "deploy/a": "Deploy"})
		r.apply(files{"notes.md": gone, "deploy/a": gone}, "notes.md")
		assert.Equal(t, want, r.files())
		r.expectTidy(nil)
	}
}

func TestARenameThatChangesOnlyCase(t *testing.T) {
	for name, personality := range personalities {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, personality, files{"a.md": "a", "deploy/sub/x": "x"})
			r.must(r.disk.Rename("/brain/a.md", "/brain/A.md"))
			r.must(r.disk.Rename("/brain/deploy", "/brain/Deploy"))
			renamed := files{"a.md": gone, "A.md": "a", "deploy/sub/x": gone, "Deploy/sub/x": "x"}
			r.expect(renamed, nil)
			r.expect(renamed, nil, "a.md", "A.md", "deploy", "Deploy")
			r.capture()

			r.write("Deploy/.DS_Store", "litter")
			applied := r.apply(files{"A.md": gone, "a.md": "a", "Deploy/sub/x": gone, "deploy/sub/x": "x"})
			assert.Len(t, applied.Done, 4)
			assert.Equal(t, files{"a.md": "a", "deploy/sub/x": "x"}, r.files())
			r.expect(nil, nil)
		})
	}
}

func TestNamesThatTheDiskCannotHold(t *testing.T) {
	r := newRig(t, disktest.Windows, nil)
	texts, want := files{"fine.md": "x"}, files{}
	for _, path := range []string{"10:30.md", "aux.md", "space /a", "new/what?.md", "new/" + strings.Repeat("n", 256)} {
		texts[path], want[path] = "x", "cannot hold"
	}
	r.expectMessages(want, messages(r.apply(texts).Problems))
	assert.Equal(t, files{"fine.md": "x"}, r.files())
	assert.False(t, r.exists("new"))
	r.expect(nil, nil, "aux.md")

	for path := range want {
		r.known[path] = r.file("x")
	}
	r.expect(nil, want)
}
