package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// checkAgents looks at the connected hosts. For a host's own memory, it looks at that host alone.
func (e *exam) checkAgents() {
	sites := hosts.Connected(e.store.Home())
	if at := slices.IndexFunc(hosts.All, func(host hosts.Host) bool { return host.Holds(e.store.Brain) }); at >= 0 {
		sites = slices.DeleteFunc(sites, func(site hosts.Site) bool { return site.Name != hosts.All[at].Name })
	}
	var sound []string
	for _, site := range sites {
		if err := site.Inspect(); err != nil {
			e.add(Agents, Advice, fmt.Sprintf("%s is not fully connected: %v", site.Title, err), "")
		} else if site.AwaitsApproval() {
			e.add(Agents, Advice, site.Approval, "")
		} else {
			sound = append(sound, site.Title)
		}
		if e.view != nil && hosts.IsShared(e.store.Brain, e.view.Rules.Profile()) {
			e.checkReach(site)
		}
	}
	if len(sound) == 1 {
		e.add(Agents, Sound, sound[0]+" asks the guard before it writes", "")
	} else if len(sound) > 1 {
		e.add(Agents, Sound, plain.First(sound, len(sound))+" ask the guard before they write", "")
	}
}

// checkReach looks at what an agent needs to use a brain that is not its host's own.
func (e *exam) checkReach(site hosts.Site) {
	connect := "run: relic-sync connect " + site.Name + " --brain " + plain.Quote(e.store.Brain)
	if site.Lacks(e.store.Brain) {
		e.add(Agents, Advice, site.Title+" cannot reach the brain from a project elsewhere", connect)
	}
	if file := site.Instructions(); file != "" && e.view.Rules.Profile() == profile.Relic && !e.findsAnchor(file) {
		e.add(Agents, Advice, fmt.Sprintf("%s has no Relic anchor in %s, so it starts without reading the brain", site.Title, file),
			connect+"; if you keep the anchor in one project only, run doctor there")
	}
}

// findsAnchor looks where the host would, if it were started here or in the brain.
func (e *exam) findsAnchor(instructions string) bool {
	dirs := slices.AppendSeq([]string{filepath.Dir(instructions)}, upwards(e.store.Brain))
	if here, err := os.Getwd(); err == nil {
		dirs = slices.AppendSeq(dirs, upwards(here))
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return hosts.HasAnchor(filepath.Join(dir, filepath.Base(instructions)), e.store.Brain)
	})
}
