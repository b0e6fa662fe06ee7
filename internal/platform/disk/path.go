package disk

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf16"
)

// Relative returns path as a slash-separated path below root ("" for root itself), links resolved if need be.
func Relative(root, path string) (relative string, inside bool) {
	for _, pair := range [][2]string{{root, path}, {Resolve(root), Resolve(path)}} {
		if relative, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(relative) {
			if relative == "." {
				return "", true
			}
			return filepath.ToSlash(relative), true
		}
	}
	return "", false
}

// Holds reports whether path is root or lies below it.
func Holds(root, path string) bool {
	_, inside := Relative(root, path)
	return inside
}

// Resolve follows the links in as much of path as exists.
func Resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// SamePath reports whether a and b name one file or folder.
func SamePath(a, b string) bool {
	if a == b || Resolve(a) == Resolve(b) {
		return true
	}
	// Two spellings can name one folder on a disk that ignores case.
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)`)

func isTooLongForWindows(part string) bool {
	const mostUnits = 255
	return len(part) > mostUnits && len(utf16.Encode([]rune(part))) > mostUnits
}

// CheckWindowsName returns ErrBadName if Windows would refuse some part of name, or take it for another.
func CheckWindowsName(name string) error {
	if name == "." {
		return nil
	}
	for part := range strings.SplitSeq(name, "/") {
		illegal := strings.ContainsFunc(part, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"\|?*`, r) })
		if illegal || strings.TrimRight(part, ". ") != part || windowsDevice.MatchString(part) || isTooLongForWindows(part) {
			return ErrBadName
		}
	}
	return nil
}
