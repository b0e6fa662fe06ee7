package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// recordsDir, in the state home, has a file for each connected host, with the path of its settings.
const recordsDir = "hosts"

// Site is a host with its files in one folder.
type Site struct {
	Host
	dir  string
	home state.Home
}

// Here is the host where this user's environment puts it.
func (h Host) Here(home state.Home) (Site, error) {
	dir, err := h.Folder()
	return Site{h, dir, home}, err
}

// Connected lists the hosts that have a hook of ours, or were given one.
func Connected(home state.Home) (sites []Site) {
	for _, host := range All {
		site, err := host.Here(home)
		if recorded, missing := os.ReadFile(site.record()); missing == nil {
			site.dir = filepath.Dir(string(recorded))
		} else if err != nil || host.parts[0].inspect(site) != nil {
			continue
		}
		sites = append(sites, site)
	}
	return sites
}

func (s Site) record() string { return filepath.Join(s.home.Path, recordsDir, s.Name) }

func (s Site) files(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(s.dir, name))
	}
	return paths
}

// file is a file of settings.
type file struct {
	format conf.Format
	path   func(dir string) string
}

// read returns the settings, which may be used only without an error.
func (f file) read(s Site) (*conf.Doc, error) {
	data, err := os.ReadFile(f.path(s.dir))
	if disk.IgnoreMissing(err) != nil {
		return nil, fmt.Errorf("%w; check that file and its permissions", err)
	}
	doc, err := conf.Parse(f.format, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; correct it", f.path(s.dir), err)
	}
	return doc, nil
}

// named is the first of these files that the folder has, or else the last.
func named(names ...string) func(string) string {
	return func(dir string) string { return firstThere(Site{dir: dir}.files(names...)) }
}

func firstThere(paths []string) string {
	if at := slices.IndexFunc(paths, isThere); at >= 0 {
		return paths[at]
	}
	return paths[len(paths)-1]
}

func isThere(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// claudeStatePath is beside Claude Code's folder, unless that was chosen.
func claudeStatePath(dir string) string {
	if os.Getenv("CLAUDE_CONFIG_DIR") == "" && dir == Locate("", "~/.claude") {
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, ".claude.json")
}

func openClawSettingsPath(dir string) string {
	if path := os.Getenv("OPENCLAW_CONFIG_PATH"); path != "" {
		here, _ := os.Getwd()
		return Locate(here, path)
	}
	return filepath.Join(dir, "openclaw.json")
}
