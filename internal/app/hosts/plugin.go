package hosts

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
)

//go:embed plugins/*.js plugins/*.json
var pluginSources embed.FS

// scriptStart comes before the Program, in JSON.
const scriptStart = "// Written by `relic-sync connect`, which also replaces and removes it.\nconst program = "

// plugin is a file of ours in the folder of a host that has no hooks but in JavaScript.
type plugin struct{ path, source string }

func (p plugin) isScript() bool { return path.Ext(p.source) == ".js" }

func (p plugin) content(program Program) []byte {
	source, _ := pluginSources.ReadFile("plugins/" + p.source)
	if !p.isScript() {
		return source
	}
	shared, _ := pluginSources.ReadFile("plugins/ask.js")
	values, _ := json.Marshal(program)
	return fmt.Appendf(nil, "%s%s;\n\n%s\n%s", scriptStart, values, shared, source)
}

func (p plugin) plan(d *draft, program *Program) {
	change := Change{Path: filepath.Join(d.dir, p.path), IsPlugin: true, edit: func(old []byte) ([]byte, error) {
		switch isAnothers := p.isScript() && len(old) > 0 && !bytes.Contains(old, []byte("`relic-sync connect`")); {
		case isAnothers && program == nil:
			return old, nil
		case isAnothers:
			return nil, fmt.Errorf("it is not our plugin, and needs another name than %s", path.Base(p.path))
		case program == nil:
			return nil, nil
		}
		return p.content(*program), nil
	}}
	d.plugins = append(d.plugins, change.planned())
}

func (p plugin) inspect(s Site) error {
	file := filepath.Join(s.dir, p.path)
	content, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("the plugin cannot be read: %w", err)
	}
	var program Program
	_ = json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(content, []byte(scriptStart)))).Decode(&program) // Without it, the content differs.
	if !bytes.Equal(content, p.content(program)) {
		return fmt.Errorf("%s was edited, or is from another version of relic-sync", file)
	}
	return checkProgram(program.Binary)
}

// openClawEntry turns our plugin on.
type openClawEntry struct{}

var (
	openClawPlugin = conf.Path{"plugins", "entries", ourName}
	// openClawAllowed, unless it is empty, lists the only plugins that load.
	openClawAllowed = conf.Path{"plugins", "allow"}
)

func (openClawEntry) plan(d *draft, program *Program) {
	d.edit(d.settings, func(doc *conf.Doc) {
		allowed := doc.Items(openClawAllowed)
		at := slices.IndexFunc(allowed, func(id *jsondoc.Value) bool { return id.Text == ourName })
		if program == nil {
			if doc.Remove(openClawPlugin); at >= 0 && len(allowed) > 1 {
				doc.Remove(openClawAllowed.At(at))
			}
			return
		}
		doc.Set(openClawPlugin.To("enabled"), conf.Of(true))
		// Without this, a plugin may not add to the prompt.
		doc.Set(openClawPlugin.To("hooks", "allowConversationAccess"), conf.Of(true))
		if at < 0 && len(allowed) > 0 {
			doc.Append(openClawAllowed, conf.Of(ourName))
		}
	})
}

func (openClawEntry) inspect(s Site) error {
	d := s.draft()
	openClawEntry{}.plan(d, &Program{})
	if changes := d.work(nil).Changes; len(changes) > 0 {
		return fmt.Errorf("%s does not turn the plugin on", changes[0].Path)
	}
	return nil
}
