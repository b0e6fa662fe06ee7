package disk

import (
	"regexp"
	"strings"
)

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)`)

// CheckWindowsName returns ErrBadName if Windows would refuse some part of name, or take it for another.
func CheckWindowsName(name string) error {
	if name == "." {
		return nil
	}
	for part := range strings.SplitSeq(name, "/") {
		illegal := strings.ContainsFunc(part, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"\|?*`, r) })
		if illegal || strings.TrimRight(part, ". ") != part || windowsDevice.MatchString(part) {
			return ErrBadName
		}
	}
	return nil
}
