package disktest

import (
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"golang.org/x/text/unicode/norm"
)

// Personality is how a filesystem differs from ext4. Every one keeps the spelling that a name was made with.
type Personality struct {
	IgnoresCase bool
	// IgnoresNormalization takes NFC and NFD for the same name, and refuses names that are not UTF-8.
	IgnoresNormalization bool
	WindowsNames         bool
	// NeverExecutable keeps only a read-only flag; AlwaysExecutable shows every file as 0755.
	NeverExecutable, AlwaysExecutable bool
	// NoExchange makes Swap link, then rename; a file renamed over the target between the two is lost, as in life.
	// With NoLinks too, Swap moves the old file aside first.
	NoExchange, NoLinks bool
	// HidesOpenFiles makes Use and WriteUse always say Unknown.
	HidesOpenFiles bool
}

// The filesystems that we imitate.
var (
	Linux      = Personality{}
	MacOS      = Personality{IgnoresCase: true, IgnoresNormalization: true, HidesOpenFiles: true}
	Windows    = Personality{IgnoresCase: true, WindowsNames: true, NeverExecutable: true}
	NoExchange = Personality{NoExchange: true}
	FAT        = Personality{IgnoresCase: true, WindowsNames: true, AlwaysExecutable: true, NoExchange: true, NoLinks: true}
)

const maxNameBytes = 255

func (p Personality) use(openers int) disk.Use {
	switch {
	case p.HidesOpenFiles:
		return disk.Unknown
	case openers > 0:
		return disk.Open
	}
	return disk.Closed
}

// key is what a folder looks a name up by.
func (p Personality) key(name string) string {
	if p.IgnoresNormalization {
		name = norm.NFC.String(name)
	}
	if p.IgnoresCase {
		name = strings.ToLower(name)
	}
	return name
}

func (p Personality) checkName(name string) error {
	if len(name) > maxNameBytes || p.IgnoresNormalization && !utf8.ValidString(name) {
		return disk.ErrBadName
	}
	if p.WindowsNames {
		return disk.CheckWindowsName(name)
	}
	return nil
}

// mode is what the filesystem makes of the bits that it is asked for.
func (p Personality) mode(wanted fs.FileMode) fs.FileMode {
	switch {
	case p.AlwaysExecutable, p.NeverExecutable && wanted.IsDir():
		return wanted.Type() | 0o755
	case p.NeverExecutable && wanted&0o200 == 0:
		return wanted.Type() | 0o444
	case p.NeverExecutable:
		return wanted.Type() | 0o666
	}
	return wanted
}
