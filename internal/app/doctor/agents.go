package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/hosts"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

func (e *exam) checkAgents() {
	for _, host := range hosts.All {
		settings, connected := host.Connected(e.store.Home())
		if !connected {
			continue
		}
		if err := host.Inspect(settings); err != nil {
			e.add(Agents, Advice, fmt.Sprintf("%s does not ask the guard before it writes: %v", host.Title, err), "")
		} else {
			e.add(Agents, Sound, host.Title+" asks the guard before it writes", "")
		}
		if e.view != nil && e.view.Rules.Profile() == profile.Relic {
			e.checkAnchor(host, filepath.Dir(settings))
		}
	}
}

// checkAnchor looks where the host would, if it were started here or in the brain.
func (e *exam) checkAnchor(host hosts.Host, configDir string) {
	dirs := slices.AppendSeq([]string{configDir}, upwards(e.store.Brain))
	if here, err := os.Getwd(); err == nil {
		dirs = slices.AppendSeq(dirs, upwards(here))
	}
	for _, dir := range dirs {
		if hasAnchor(filepath.Join(dir, host.Instructions), e.store.Brain, true) {
			return
		}
	}
	e.add(Agents, Advice, fmt.Sprintf("%s has no Relic anchor in %s, so it starts without reading the brain",
		host.Title, filepath.Join(configDir, host.Instructions)),
		"ask the agent to plant the anchor from section 9 of Relic's protocol again; if you keep it in one project only, run doctor there")
}

var (
	anchorSign = regexp.MustCompile(`(?is)relic soul chip|relic.*(SOUL|MEMORY)\.md`)
	// importLine is how both hosts pull another file into their instructions.
	importLine = regexp.MustCompile(`(?:^|\s)@(\S+\.md)`)
)

func hasAnchor(file, brain string, followImports bool) bool {
	data, _ := os.ReadFile(file)
	content := text.Of(data)
	if anchorSign.MatchString(content) || strings.Contains(content, filepath.Join(brain, "MEMORY.md")) {
		return true
	}
	return followImports && slices.ContainsFunc(importLine.FindAllStringSubmatch(content, -1), func(match []string) bool {
		return hasAnchor(hosts.Locate(filepath.Dir(file), match[1]), brain, false)
	})
}
