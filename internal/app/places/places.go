// Package places finds where agents keep their memory on this laptop, and names each place as every laptop would.
// It only reads.
package places

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

// Place is a folder for one brain. It need not exist yet.
type Place struct {
	Folder string
	// Profile is "" for a folder that is no host's.
	Profile string
	// name is "" for a project's, which takes work to find out.
	name string
	// project is set if that is known without a search.
	project string
	host    *layout
}

// layout is where one host keeps its memory, below its folder.
type layout struct {
	host string
	// findMain gives the memory that the host has once, unless that is its folder itself.
	findMain func(hosts.Site) string
	// others starts the paths of its further agents, which have one of the marks.
	profile, others string
	marks           []string
	// projects has a folder for each project, whose path findProject gives.
	projects, projectProfile string
	findProject              func(folder string) string
	// ofSession is the reverse: those folders, with their projects, for a session in dir.
	ofSession func(projects, dir string) map[string]string
}

var layouts = []layout{
	{host: "openclaw", findMain: hosts.OpenClawWorkspace, profile: profile.OpenClawMemory, others: "workspace-", marks: []string{"AGENTS.md", "SOUL.md"}},
	{host: "hermes", profile: profile.Hermes, others: "profiles/", marks: []string{"config.yaml", "SOUL.md", "memories"}},
	{host: "claude-code", profile: profile.ClaudeHome, projects: "projects", projectProfile: profile.ClaudeCode, findProject: claudeProject, ofSession: claudeSession},
	{host: "gemini", profile: profile.GeminiHome, projects: "tmp", projectProfile: profile.Gemini, findProject: geminiProject, ofSession: geminiSession},
	{host: "codex", profile: profile.CodexHome},
}

// OfHosts lists the places of every host that has been run here, with or without memory in them.
func OfHosts() (found []Place) {
	for i := range layouts {
		found = append(found, layouts[i].places()...)
	}
	return found
}

// OfSession lists the places for the memory of the project in which a session of the host works.
func OfSession(host hosts.Host, dir string) (found []Place) {
	i := slices.IndexFunc(layouts, func(l layout) bool { return l.host == host.Name && l.projects != "" })
	top, err := host.Folder()
	if i < 0 || err != nil || !filepath.IsAbs(dir) {
		return nil
	}
	l := &layouts[i]
	for kept, project := range l.ofSession(filepath.Join(top, l.projects), filepath.Clean(dir)) {
		found = append(found, Place{Folder: filepath.Join(kept, "memory"), Profile: l.projectProfile, project: project, host: l})
	}
	return found
}

func (l *layout) places() []Place {
	host, err := hosts.Named(l.host)
	if err != nil || !host.IsPresent() {
		return nil
	}
	top, _ := host.Folder() // IsPresent has just asked.
	found := []Place{{Folder: top, Profile: l.profile, name: l.host, host: l}}
	if site, err := host.Here(state.Home{}); l.findMain != nil && err == nil {
		found[0].Folder = l.findMain(site)
	}
	if parent, prefix := filepath.Split(l.others); l.others != "" {
		for _, other := range foldersIn(filepath.Join(top, parent)) {
			if agent, is := strings.CutPrefix(filepath.Base(other), prefix); is && hasAny(other, l.marks...) && other != found[0].Folder {
				found = append(found, Place{Folder: other, Profile: l.profile, name: nameOf(l.host, agent), host: l})
			}
		}
	}
	if l.projects != "" {
		for _, project := range foldersIn(filepath.Join(top, l.projects)) {
			found = append(found, Place{Folder: filepath.Join(project, "memory"), Profile: l.projectProfile, host: l})
		}
	}
	return found
}

// foldersIn follows links. A folder that cannot be read has none.
func foldersIn(parent string) (folders []string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if path := filepath.Join(parent, entry.Name()); entry.IsDir() || isFolder(path) {
			folders = append(folders, path)
		}
	}
	return folders
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func hasAny(folder string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	})
}

// Host is the name of the host that reads it, or "".
func (p Place) Host() string {
	if p.host == nil {
		return ""
	}
	return p.host.host
}

// IsProject reports whether it is for one project's memory.
func (p Place) IsProject() bool { return p.name == "" }

// IsAgent reports whether it is for an agent with an identity of its own, rather than a tool's notes and instructions.
func (p Place) IsAgent() bool { return p.host == nil || p.host.others != "" }

// HasMemory reports whether any file of it would sync, or would if it were no link.
func (p Place) HasMemory() bool {
	inventory, err := p.inventory()
	return err != nil || len(inventory.Synced)+len(inventory.Problems) > 0 // Adopting it gives the error.
}

func (p Place) inventory() (folder.Inventory, error) {
	if _, err := os.Stat(p.Folder); err != nil {
		return folder.Inventory{}, disk.IgnoreMissing(err)
	}
	rules, _ := profile.Named(cmp.Or(p.Profile, profile.Generic)) // The layouts name real ones.
	return folder.TakeInventory(disk.OS, p.Folder, folder.Scope{Rules: rules, Wanted: brain.MapTree{}, Blobs: &brain.MemoryBlobs{}})
}

// LinkedInstructions names what a tool's home has as a link at its top, as those do who keep dot-files in git. It may be "".
func (p Place) LinkedInstructions() string {
	if p.IsAgent() || p.IsProject() {
		return ""
	}
	rules, _ := profile.Named(p.Profile)
	for _, name := range profile.Only(rules) {
		if info, err := os.Lstat(filepath.Join(p.Folder, name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return name
		}
	}
	return ""
}

// IsEmpty reports whether the folder is missing, or holds nothing that would sync.
func IsEmpty(folder string) bool { return !Place{Folder: folder}.HasMemory() }

// ToolFolders are the folders of the hosts whose memory is taken up unasked, whether or not they exist yet.
func ToolFolders() (folders []string) {
	for _, l := range layouts {
		host, _ := hosts.Named(l.host)
		if folder, err := host.Folder(); err == nil && l.others == "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

// Identify says what the place is called.
func (p Place) Identify(ctx context.Context) Identity {
	if !p.IsProject() {
		return Identity{Name: p.name, IsHere: true}
	}
	kept := filepath.Dir(p.Folder)
	if p.project == "" {
		p.project = p.host.findProject(kept)
	}
	if p.project != "" {
		return identifyProject(ctx, p.host.host, p.project)
	}
	// Another laptop may have a folder of this name for another project.
	machine, _ := os.Hostname()
	sum := sha256.Sum256([]byte(machine + kept))
	return Identity{Name: nameOf(p.host.host, fmt.Sprintf("%s-%x", filepath.Base(kept), sum[:3])), IsGone: true}
}

// NameFor returns the name of the first agent that has this profile, or "" if it is no agent's.
func NameFor(kind string) string {
	switch kind {
	case profile.Relic, profile.ACRS, profile.Soul:
		return RelicName
	case profile.OpenClaw:
		kind = profile.OpenClawMemory
	}
	for _, l := range layouts {
		if l.profile == kind && l.others != "" {
			return l.host
		}
	}
	return ""
}

// ForName is a place at folder for the brain of this name, unless that is a tool's, which only reads its own folder.
func ForName(name, folder string) (Place, bool) {
	host, _, _ := strings.Cut(name, ":")
	for i, l := range layouts {
		if l.host == host {
			return Place{Folder: folder, Profile: l.profile, name: name, host: &layouts[i]}, l.others != ""
		}
	}
	return Place{Folder: folder, name: name}, true
}
