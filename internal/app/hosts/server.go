package hosts

import (
	"cmp"
	"fmt"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/conf"
)

// serverTimeout is for hosts whose own is so short that a busy laptop loses the server.
const serverTimeout = time.Minute

// server is `relic-sync mcp` in a host's list of MCP servers.
type server struct {
	in   file
	list conf.Path
	// kind is its "type", if the host wants one. OpenCode's "local" has the arguments in the command.
	kind string
	// timeout names the setting for serverTimeout, in milliseconds.
	timeout string
}

// plan goes field by field, since hosts note the user's approvals in the same entry.
func (s server) plan(d *draft, program *Program) {
	entry := s.list.To(ourName)
	d.edit(s.in, func(doc *conf.Doc) {
		if program == nil {
			doc.Remove(entry)
			return
		}
		if s.kind != "" {
			doc.Set(entry.To("type"), conf.Of(s.kind))
		}
		stateHome := entry.To("env", homeVariable)
		if s.kind == "local" {
			doc.Set(entry.To("command"), conf.Of([]string{program.Binary, "mcp"}))
			stateHome = entry.To("environment", homeVariable)
		} else {
			doc.Set(entry.To("command"), conf.Of(program.Binary))
			doc.Set(entry.To("args"), conf.Of([]string{"mcp"}))
		}
		if program.StateHome == "" {
			doc.Remove(stateHome)
		} else {
			doc.Set(stateHome, conf.Of(program.StateHome))
		}
		if s.timeout != "" && doc.Get(entry.To(s.timeout)) == nil {
			doc.Set(entry.To(s.timeout), conf.Of(serverTimeout.Milliseconds()))
		}
	})
}

func (s server) inspect(site Site) error {
	doc, err := s.in.read(site)
	if err != nil {
		return err
	}
	command := s.list.To(ourName, "command")
	binary := cmp.Or(doc.Text(command), doc.Text(command.At(0)))
	if binary == "" {
		return fmt.Errorf("%s lacks the MCP server", s.in.path(site.dir))
	}
	return checkProgram(binary)
}
