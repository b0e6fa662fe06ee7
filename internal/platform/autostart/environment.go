package autostart

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const homeVariable = "RELIC_SYNC_HOME"

// The variables that make git, ssh and HTTPS work, and the hosts' memory be found, in the service as they do in the terminal.
var (
	pathVariables = []string{
		"PATH", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO",
		"CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "CODEX_HOME", "HERMES_HOME", "OPENCLAW_STATE_DIR",
	}
	// These are carried unless they look like an address with a login in it.
	plainVariables = []string{
		"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy",
		"GIT_SSH", "GIT_SSH_VARIANT",
	}
	// These are never carried: a command line can hold a password in any shape.
	secretVariables = []string{"RELIC_SYNC_TOKEN", "GIT_SSH_COMMAND"}
)

// carriedEnvironment always pins the home, since the OS's idea of the user's data folder may not be the terminal's.
func carriedEnvironment(home string) (carried map[string]string, withheld []string) {
	carried = map[string]string{homeVariable: home}
	for _, name := range pathVariables {
		if value := os.Getenv(name); value != "" {
			carried[name] = absolutePaths(name, value)
		}
	}
	for _, name := range slices.Concat(plainVariables, secretVariables) {
		switch value := os.Getenv(name); {
		case value == "":
		case strings.ContainsAny(value, "@?") || slices.Contains(secretVariables, name):
			withheld = append(withheld, name)
		default:
			carried[name] = value
		}
	}
	return carried, withheld
}

// Inherit takes over the variables of a service that this one replaces, unless this terminal sets them, even to nothing.
// It returns their names, and the names of those for which the old service had another value.
func (in Installation) Inherit(old Installation) (kept, changed []string) {
	for _, name := range slices.Sorted(maps.Keys(old.Environment)) {
		value, have := old.Environment[name], in.Environment[name]
		switch {
		case name == homeVariable || value == have:
		case name == "PATH":
			in.Environment[name] = joinSearchPaths(have, value)
		case have != "" || isSet(name):
			changed = append(changed, name)
		default:
			in.Environment[name], kept = value, append(kept, name)
		}
	}
	return kept, changed
}

// isSet takes a proxy's two spellings for one variable.
func isSet(name string) bool {
	_, upper := os.LookupEnv(strings.ToUpper(name))
	_, lower := os.LookupEnv(strings.ToLower(name))
	return upper || lower
}

// joinSearchPaths adds the folders of old that are still there.
func joinSearchPaths(path, old string) string {
	dirs := filepath.SplitList(path)
	for _, dir := range filepath.SplitList(old) {
		if _, err := os.Stat(dir); err == nil && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// absolutePaths makes a list of paths mean the same from any folder. PATH loses its relative entries instead.
// A path that starts with ~ is left for its reader to expand.
func absolutePaths(name, value string) string {
	paths := filepath.SplitList(value)
	if name == "PATH" {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
	}
	for i, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
			paths[i] = absolute
		}
	}
	return strings.Join(paths, string(filepath.ListSeparator))
}

// goRunPath matches the go command's work folder, and the build cache where it keeps what it ran.
var goRunPath = regexp.MustCompile(`/go-build\d+/b\d+/|/[0-9a-f]{2}/[0-9a-f]{64}-d/`)

// LastingBinary is the path of this program. A link that it was started through is preferred to its target,
// since package managers keep the link and replace the target.
func LastingBinary() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot tell where this program is: %w", err)
	}
	if goRunPath.MatchString(filepath.ToSlash(binary)) {
		return "", fmt.Errorf("%s was built by `go run` and will be deleted; run `go install ./cmd/relic-sync`, "+
			"then repeat this command with the installed relic-sync", binary)
	}
	return preferLink(os.Args[0], binary), nil
}

func preferLink(startedAs, binary string) string {
	link, err := exec.LookPath(startedAs)
	if err == nil {
		link, err = filepath.Abs(link)
	}
	if err != nil {
		return binary
	}
	linked, _ := os.Stat(link)
	if own, _ := os.Stat(binary); os.SameFile(linked, own) {
		return link
	}
	return binary
}
