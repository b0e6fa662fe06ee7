package doctor

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const consentFix = "allow relic-sync when macOS asks, or under System Settings, Privacy & Security, Files & Folders; " +
	"it asks again after each upgrade, since the program is signed only ad hoc"

// checkConsent names what macOS keeps from the service. This command has its terminal's consent, so trying proves nothing.
func (e *exam) checkConsent() {
	home, _ := os.UserHomeDir()
	paths := []string{e.store.Brain, e.store.Path}
	for _, remote := range e.config.Remotes {
		paths = append(paths, strings.TrimPrefix(remote.URL, "file://"))
	}
	for _, path := range paths {
		if place := guardedPlace(home, path); place != "" {
			e.add(Service, Advice, path+" is "+place+", which macOS keeps from a service until you consent", consentFix)
		}
	}
}

// guardedPlace says in which of the places that need consent a path is, or is "".
func guardedPlace(home, path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	path = disk.Resolve(path)
	for _, name := range []string{"Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"} {
		if disk.Holds(filepath.Join(home, name), path) {
			return "in ~/" + name
		}
	}
	if strings.HasPrefix(path, "/Volumes/") {
		return "on a removable or network volume"
	}
	return ""
}

// checkGatekeeper looks for the mark that a browser leaves on a download.
func (e *exam) checkGatekeeper(isQuarantined func(path string) bool) {
	if program := e.installation.Binary; e.installed && isQuarantined(program) {
		e.add(Service, Advice, program+" is marked as a download and is not notarised, so Gatekeeper may refuse to start it",
			"if you trust where it came from, run: xattr -d com.apple.quarantine "+plain.Quote(program))
	}
}
