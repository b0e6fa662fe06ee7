package notify

import (
	"strings"
	"unicode"
)

const maxRunes = 240

// lookAlikes stand in for characters that a desktop would act on, since beeep escapes none of them. On Windows the
// text lands in XML CDATA inside a PowerShell string that expands $(...); Linux desktops read it as markup;
// notify-send and osascript read backslash escapes.
var lookAlikes = map[rune]rune{'$': '＄', '`': '\'', '<': '‹', '>': '›', '&': '＆', '\\': '⧵'}

// plain makes one short line that is only ever text.
func plain(text string) string {
	var line []rune
	for _, r := range strings.TrimSpace(text) {
		if len(line) == maxRunes {
			return string(line) + "…"
		}
		if safe, found := lookAlikes[r]; found {
			r = safe
		} else if !unicode.IsPrint(r) {
			r = ' '
		} else if r == '-' && len(line) == 0 {
			r = '‐' // Not an option of notify-send or kdialog.
		}
		line = append(line, r)
	}
	return string(line)
}
