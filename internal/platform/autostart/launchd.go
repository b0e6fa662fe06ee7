package autostart

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The service keeps its own bounded log, so its output goes to no file. Any other ProcessType has launchd throttle
// its CPU and disk, while an agent waits for the guard.
const plistTemplate = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>RunAtLoad</key>
	<true/>
	<key>KeepAlive</key>
	<true/>
	<key>ProcessType</key>
	<string>Interactive</string>
	<key>ThrottleInterval</key>
	<integer>%.0f</integer>
	<key>ExitTimeOut</key>
	<integer>%.0f</integer>
</dict>
</plist>
`

func launchdPlist(in Installation) string {
	var arguments, environment strings.Builder
	for _, word := range append([]string{in.Binary}, in.arguments()...) {
		fmt.Fprintf(&arguments, "\t\t<string>%s</string>\n", xmlText(word))
	}
	for _, name := range slices.Sorted(maps.Keys(in.Environment)) {
		fmt.Fprintf(&environment, "\t\t<key>%s</key>\n\t\t<string>%s</string>\n", name, xmlText(in.Environment[name]))
	}
	return fmt.Sprintf(plistTemplate, xmlText(in.Name), arguments.String(), environment.String(),
		restartDelay.Seconds(), stopTimeout.Seconds())
}

func xmlText(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder never fails.
	return escaped.String()
}

// checkXML refuses a path that XML has no way to spell, which escaping would turn into another path.
func checkXML(in Installation) error {
	const replacement = "\ufffd"
	for _, path := range append(slices.Collect(maps.Values(in.Environment)), in.Binary, in.Brain) {
		if strings.Count(xmlText(path), replacement) != strings.Count(path, replacement) {
			return fmt.Errorf("%q has a character that a %s cannot hold; rename it", path, in.Kind)
		}
	}
	return nil
}
