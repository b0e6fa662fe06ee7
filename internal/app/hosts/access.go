package hosts

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// access is how a host is told that its agent may work in a folder outside the project.
type access interface {
	// isSettled reports whether the settings have an answer for the folder already.
	isSettled(s Site, folder string) bool
	grant(d *draft, folder string)
	revoke(d *draft, folder string)
}

// IsShared reports whether a brain is for any agent to work in. A host's own memory is not,
// and neither is a folder that has a host's, with its credentials and the settings that bind its agent.
func IsShared(folder, profileName string) bool {
	return slices.Contains([]string{profile.Relic, profile.ACRS, profile.Soul, profile.Generic}, profileName) &&
		!slices.ContainsFunc(All, func(host Host) bool {
			chosen, _ := host.Folder()
			return slices.ContainsFunc([]string{chosen, Locate("", "~/"+host.folder)}, func(own string) bool {
				return disk.Holds(own, folder) || disk.Holds(folder, own)
			})
		})
}

// Lacks reports whether the agent may not reach the folder from a project, and Grant can change that.
func (s Site) Lacks(folder string) bool { return s.access != nil && !s.access.isSettled(s, folder) }

// Grant plans to let the agent reach folders that it Lacks.
func (s Site) Grant(folders []string) Work {
	d := s.draft()
	for _, folder := range folders {
		s.access.grant(d, folder)
	}
	return d.work(func() error {
		record, _ := json.Marshal(slices.Compact(slices.Sorted(slices.Values(append(s.granted(), folders...)))))
		return writeFile(s.grantsRecord(), record)
	})
}

func (s Site) grantsRecord() string { return s.record() + ".granted" }

// granted lists the folders that we added, since those that the user did are not ours to take out.
func (s Site) granted() (folders []string) {
	if record, err := os.ReadFile(s.grantsRecord()); err != nil || s.access == nil || json.Unmarshal(record, &folders) != nil {
		return nil
	}
	return folders
}

// folderList is a setting that lists folders.
type folderList struct {
	in   file
	list conf.Path
}

func (l folderList) isSettled(s Site, folder string) bool {
	doc, err := l.in.read(s)
	return err == nil && slices.ContainsFunc(doc.Items(l.list), func(item *jsondoc.Value) bool { return covers(item.Text, folder) })
}

func covers(listed, folder string) bool {
	listed = Locate("", listed+"/")
	return filepath.IsAbs(listed) && disk.Holds(listed, folder)
}

func (l folderList) grant(d *draft, folder string) {
	d.edit(l.in, func(doc *conf.Doc) {
		if l.find(doc, folder) < 0 {
			doc.Append(l.list, conf.Of(folder))
		}
	})
}

func (l folderList) revoke(d *draft, folder string) {
	d.edit(l.in, func(doc *conf.Doc) {
		if at := l.find(doc, folder); at >= 0 {
			doc.Remove(l.list.At(at))
		}
	})
}

func (l folderList) find(doc *conf.Doc, folder string) int {
	return slices.IndexFunc(doc.Items(l.list), func(item *jsondoc.Value) bool { return item.Text == folder })
}

// openCodeRules answer allow, ask or deny by pattern. One word in their place answers for every path.
type openCodeRules struct{}

var outsideProject = conf.Path{"permission", "external_directory"}

func (openCodeRules) isSettled(s Site, folder string) bool {
	doc, err := s.settings.read(s)
	// A pattern has no way to say a wildcard as text, so it would grant more than the folder.
	if strings.ContainsAny(folder, "*?") {
		return true
	} else if err != nil {
		return false
	}
	for pattern, answer := range doc.Get(outsideProject).ByKey() {
		listed := strings.Replace(strings.TrimRight(pattern, "*"), "$HOME", "~", 1)
		if listed == "" && answer.Text == "allow" || listed != "" && covers(listed, folder) {
			return true
		}
	}
	return doc.Text(outsideProject) == "allow" || doc.Text(outsideProject[:1]) == "allow"
}

func (openCodeRules) grant(d *draft, folder string) {
	d.edit(d.settings, func(doc *conf.Doc) {
		for _, setting := range []conf.Path{outsideProject[:1], outsideProject} {
			if answer := doc.Text(setting); answer != "" {
				doc.Set(setting, conf.Of(map[string]string{"*": answer})) // The same in full. The last rule that matches wins.
			}
		}
		doc.Set(openCodeRule(folder), conf.Of("allow"))
	})
}

func (openCodeRules) revoke(d *draft, folder string) {
	d.edit(d.settings, func(doc *conf.Doc) {
		if doc.Text(openCodeRule(folder)) == "allow" {
			doc.Remove(openCodeRule(folder))
		}
	})
}

func openCodeRule(folder string) conf.Path { return outsideProject.To(filepath.ToSlash(folder) + "/*") }
