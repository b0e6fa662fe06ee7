package hosts

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// AwaitsApproval reports whether the host has no record that the user approved one of our hooks.
// Such records are the user's word, so they are only ever read.
func (s Site) AwaitsApproval() bool {
	return s.isApproved != nil && slices.ContainsFunc(s.parts, func(p part) bool {
		h, isHook := p.(hook)
		return isHook && !s.isApproved(s, h)
	})
}

// handler returns the host's hooks, and where ours is among them.
func (h hook) handler(s Site) (doc *conf.Doc, path conf.Path, found bool) {
	doc, err := s.settings.read(s)
	if err != nil || len(h.handlers(s.Host, doc)) == 0 {
		return nil, nil, false
	}
	return doc, h.handlers(s.Host, doc)[0], true
}

// codexApproves looks for a key such as FILE:pre_tool_use:0:0. Only Codex can tell whether its hash is still right.
func codexApproves(s Site, h hook) bool {
	_, path, found := h.handler(s)
	doc, err := codexSettings.read(s)
	if !found || err != nil {
		return false
	}
	places := slices.DeleteFunc(slices.Clone(path), func(step string) bool { return step == "hooks" })
	for key, state := range doc.Get(conf.Path{"hooks", "state"}).ByKey() {
		fields := strings.Split(key, ":")
		split := max(len(fields)-len(places), 0)
		if strings.EqualFold(strings.ReplaceAll(strings.Join(fields[split:], ":"), "_", ""), strings.Join(places, ":")) &&
			disk.SamePath(strings.Join(fields[:split], ":"), filepath.Clean(s.settings.path(s.dir))) {
			return state.Get("trusted_hash") != nil
		}
	}
	return false
}

func hermesApproves(s Site, h hook) bool {
	settings, path, found := h.handler(s)
	approvals, err := file{conf.JSON{}, named("shell-hooks-allowlist.json")}.read(s)
	if !found || err != nil {
		return false
	}
	return settings.Get(conf.Path{"hooks_auto_accept"}).IsTrue() || slices.ContainsFunc(approvals.Items(conf.Path{"approvals"}), func(approval *jsondoc.Value) bool {
		return jsondoc.Equal(approval.Get("event"), conf.Of(h.event)) && jsondoc.Equal(approval.Get("command"), settings.Get(path.To("command")))
	})
}
