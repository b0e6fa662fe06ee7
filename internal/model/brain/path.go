package brain

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"
)

const (
	// OwnDir is relic-sync's folder inside a brain.
	OwnDir = ".relic-sync"
	// RulesPath is the one file of a commit that is never written to the folder.
	RulesPath = OwnDir + "/rules.toml"
	// ArchiveDir is where consolidated and displaced text goes.
	ArchiveDir = "ARCHIVE"
)

// Limits on a brain; docs/guarantees.md says what happens past them.
const (
	MaxFileSize = 50 << 20
	MaxFiles    = 500_000
	MaxDepth    = 64
)

// Within reports whether name is root or lies below it. Every name is within "".
func Within(name, root string) bool {
	rest, found := strings.CutPrefix(name, root)
	return found && (root == "" || rest == "" || rest[0] == '/')
}

// IsMarkdown goes by the name's extension.
func IsMarkdown(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx", ".mdown", ".mkd":
		return true
	}
	return false
}

// IsJSON goes by the name's extension.
func IsJSON(name string) bool { return strings.EqualFold(path.Ext(name), ".json") }

// CheckName refuses a path component that git must not store.
func CheckName(name string) error {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
		return errors.New("its name leads out of its folder")
	}
	// git reads a backslash as a separator here, because Windows does.
	for part := range strings.SplitSeq(name, `\`) {
		if folded := FoldName(part); folded == ".git" || folded == "git~1" {
			return errors.New("its name is reserved by git")
		}
	}
	return nil
}

// CheckPath refuses a path that must never be synced to or from a brain folder.
func CheckPath(name string) error {
	if strings.Count(name, "/") >= MaxDepth {
		return fmt.Errorf("it lies more than %d folders deep", MaxDepth)
	}
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		if folded := FoldName(part); folded == ".gitmodules" || folded == ".gitattributes" {
			return errors.New("git allows no folder of that name")
		}
	}
	for part := range strings.SplitSeq(name, "/") {
		if err := CheckName(part); err != nil {
			return err
		}
		if folded := FoldName(part); folded == OwnDir || folded == "relic-~1" {
			return errors.New("its name is reserved by relic-sync")
		}
	}
	return nil
}

// FoldName drops what NTFS and HFS+ ignore when they look a name up.
func FoldName(name string) string {
	name, _, _ = strings.Cut(name, ":")
	name = strings.Map(func(r rune) rune {
		if r >= 0x200c && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x206a && r <= 0x206f || r == 0xfeff {
			return -1
		}
		return r
	}, name)
	return strings.ToLower(strings.TrimRight(name, ". "))
}

// A CopyNamer names the copy of a version of the file at name: ArchivedVersion, KeptCopy or ConflictCopy.
type CopyNamer func(name string, id ID) string

// ArchivedVersion is where the losing version of an identity file is kept: beside it, if the archive would be too deep.
func ArchivedVersion(name string, id ID) string {
	archived := path.Join(ArchiveDir, "raw", id.Short(), name)
	if strings.Count(archived, "/") >= MaxDepth {
		return ConflictCopy(name, id)
	}
	return archived
}

// ArchivedVersionOf returns the path that name is an ArchivedVersion of.
func ArchivedVersionOf(name string) (original string, ok bool) {
	rest, archived := strings.CutPrefix(name, ArchiveDir+"/raw/")
	digits, original, nested := strings.Cut(rest, "/")
	return original, archived && nested && isShortID(digits)
}

func isShortID(text string) bool {
	return len(text) == 7 && strings.Trim(text, "0123456789abcdef") == ""
}

// KeptCopy names a second document kept beside a log or archive: 2026-04.1a2b3c4.raw.md.
func KeptCopy(name string, id ID) string { return tagged(name, id.Short()) }

// ConflictCopy names the version that lost a clash: README.conflict-1a2b3c4.md.
func ConflictCopy(name string, id ID) string { return tagged(name, conflictTag+id.Short()) }

// KeptCopyOf returns the path that name is a KeptCopy of.
func KeptCopyOf(name string) (original string, ok bool) { return untagged(name, "") }

// ConflictCopyOf returns the path that name is a ConflictCopy of.
func ConflictCopyOf(name string) (original string, ok bool) { return untagged(name, conflictTag) }

// OriginalOf returns the path that name is a KeptCopy or a ConflictCopy of.
func OriginalOf(name string) (original string, ok bool) {
	if original, ok = ConflictCopyOf(name); ok {
		return original, true
	}
	return KeptCopyOf(name)
}

const conflictTag = "conflict-"

// tagged keeps both ends of the name, so that the user's .gitignore patterns still match.
func tagged(name, tag string) string {
	const longestName = 255
	head, tail := splitFirstPart(name)
	start := strings.LastIndexByte(head, '/') + 1
	for len(head)-start+1+len(tag)+len(tail) > longestName {
		if len(head)-start > utf8.UTFMax {
			_, size := utf8.DecodeLastRuneInString(head)
			head = head[:len(head)-size]
		} else {
			_, size := utf8.DecodeRuneInString(tail[1:])
			tail = "." + tail[1+size:]
		}
	}
	return head + "." + tag + tail
}

func untagged(name, prefix string) (string, bool) {
	head, tail := splitFirstPart(name)
	rest, found := strings.CutPrefix(tail, "."+prefix)
	digits, _, _ := strings.Cut(rest, ".")
	if !found || !isShortID(digits) {
		return "", false
	}
	return head + rest[len(digits):], true
}

// splitFirstPart cuts before the first dot of the base name, a leading one aside.
func splitFirstPart(name string) (head, tail string) {
	start := min(strings.LastIndexByte(name, '/')+2, len(name))
	if dot := strings.IndexByte(name[start:], '.'); dot >= 0 {
		return name[:start+dot], name[start+dot:]
	}
	return name, ""
}

// DatabaseHeader is how every SQLite database starts.
const DatabaseHeader = "SQLite format 3\x00"

// IsDatabase reports whether a file that starts with these bytes is a database.
func IsDatabase(data []byte) bool { return bytes.HasPrefix(data, []byte(DatabaseHeader)) }
