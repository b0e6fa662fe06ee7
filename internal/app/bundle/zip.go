package bundle

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"golang.org/x/text/encoding/charmap"
)

// maxUnpacked bounds a whole zip. A folder has no such limit, since it cannot be larger than it looks.
const maxUnpacked = 1 << 30

var errTooMany = fmt.Errorf("it has more than %d files, the limit for a brain", brain.MaxFiles)

// ReadZip checks a zip and lists its files. One bad member refuses all of it.
func ReadZip(data io.ReaderAt, size int64, rules *profile.Rules, progress brain.Progress) (*Source, error) {
	archive, err := zip.NewReader(data, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, brain.Refuse("", "it is not a zip file, or it is cut short", "import takes a .relic zip, a brain folder or a soul/1 folder")
	}
	var members []member
	var total uint64
	for _, file := range archive.File {
		name := memberName(&file.FileHeader)
		slashed := strings.ReplaceAll(name, `\`, "/")
		m := member{name: name, path: path.Clean(slashed), mode: file.Mode(), size: file.UncompressedSize64, open: file.Open}
		// A member past the limit for one file gets the better message from newSource.
		total += min(m.size, brain.MaxFileSize)
		switch {
		case leavesRoot(slashed):
			return nil, m.refuse("leads out of the brain", "do not trust this zip")
		case m.mode.IsDir() || strings.HasSuffix(slashed, "/"):
			continue
		case file.Flags&1 != 0:
			return nil, m.refuse("has a password", "unzip it yourself and import the folder")
		case total > maxUnpacked:
			return nil, m.refuse(fmt.Sprintf("takes the unpacked size past the limit of %d MiB", maxUnpacked>>20),
				"if you trust this zip, unzip it yourself and import the folder")
		case len(members) == brain.MaxFiles:
			return nil, errTooMany
		}
		members = append(members, m)
	}
	return newSource(members, rules, progress)
}

func leavesRoot(name string) bool {
	hasDrive := len(name) > 1 && name[1] == ':' && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
	return hasDrive || strings.HasPrefix(name, "/") || slices.Contains(strings.Split(name, "/"), "..")
}

// memberName decodes a name. Finder writes UTF-8 without saying so, and Explorer the machine's code page.
func memberName(header *zip.FileHeader) string {
	if name, found := unicodePath(header); found {
		return name
	}
	if name, ok := text.ToUTF8(header.Name); ok {
		return name
	}
	name, _ := charmap.CodePage437.NewDecoder().String(header.Name) // Every byte has a meaning in it.
	return name
}

// unicodePath reads the extra field in which some tools repeat the name as UTF-8: a version, a checksum, the name.
func unicodePath(header *zip.FileHeader) (string, bool) {
	const tag = 0x7075
	for extra := header.Extra; len(extra) >= 4; {
		end := min(4+int(binary.LittleEndian.Uint16(extra[2:])), len(extra))
		field := extra[4:end]
		if binary.LittleEndian.Uint16(extra) == tag && len(field) > 5 && utf8.Valid(field[5:]) &&
			binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(header.Name)) {
			return string(field[5:]), true
		}
		extra = extra[end:]
	}
	return "", false
}
