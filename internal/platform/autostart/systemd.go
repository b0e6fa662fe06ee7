package autostart

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const unitTemplate = `# Written by "relic-sync service install", which replaces it.
[Unit]
Description=relic-sync for %s
StartLimitIntervalSec=0

[Service]
ExecStart=%s
%sRestart=always
RestartSec=%.0f
TimeoutStopSec=%.0f

[Install]
WantedBy=default.target
`

func systemdUnit(in Installation) string {
	var environment strings.Builder
	for _, name := range slices.Sorted(maps.Keys(in.Environment)) {
		fmt.Fprintf(&environment, "Environment=%s\n", systemdWord(name+"="+in.Environment[name]))
	}
	return fmt.Sprintf(unitTemplate, systemdWord(in.serves()), execStart(in), environment.String(),
		restartDelay.Seconds(), stopTimeout.Seconds())
}

func execStart(in Installation) string {
	command := append([]string{in.Binary}, in.arguments()...)
	// systemd refuses these in a program's path however they are escaped, but not in an argument.
	if strings.ContainsAny(in.Binary, `"'\$*?[`) || strings.ContainsFunc(in.Binary, unicode.IsControl) {
		command = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, command...)
	}
	for i, word := range command {
		command[i] = systemdWord(strings.ReplaceAll(word, "$", "$$"))
	}
	return strings.Join(command, " ")
}

// systemdWord quotes any bytes as one word on one line.
func systemdWord(text string) string {
	word := []byte{'"'}
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '%':
			word = append(word, "%%"...)
		case r == '"' || r == '\\':
			word = append(word, '\\', byte(r))
		case r == utf8.RuneError || !unicode.IsPrint(r):
			for _, b := range []byte(text[:size]) {
				word = fmt.Appendf(word, `\x%02x`, b)
			}
		default:
			word = append(word, text[:size]...)
		}
		text = text[size:]
	}
	return string(word) + `"`
}
