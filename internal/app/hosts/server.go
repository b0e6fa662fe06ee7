package hosts

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/conf"
	"github.com/relic-sync/relic-sync/internal/model/jsondoc"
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

func (s server) entry() conf.Path { return s.list.To(ourName) }

// fields says where the entry has the program, the list of its arguments, and its variables.
func (s server) fields() (binary, arguments, variables conf.Path) {
	if s.kind == "local" {
		return s.entry().To("command").At(0), s.entry().To("command"), s.entry().To("environment")
	}
	return s.entry().To("command"), s.entry().To("args"), s.entry().To("env")
}

func (s server) commandLine(doc *conf.Doc) (binary string, arguments []*jsondoc.Value) {
	binaryAt, argumentsAt, _ := s.fields()
	if arguments = doc.Items(argumentsAt); s.kind == "local" && len(arguments) > 0 {
		arguments = arguments[1:]
	}
	return doc.Text(binaryAt), arguments
}

// isIndirect reports whether the user has the entry reach us some other way, as through ssh or a script.
func (s server) isIndirect(doc *conf.Doc) bool {
	binary, arguments := s.commandLine(doc)
	if binary == "" {
		return doc.Get(s.entry().To("url")) != nil || doc.Get(s.entry().To("httpUrl")) != nil
	}
	at := slices.IndexFunc(arguments, func(word *jsondoc.Value) bool { return word.Text == "mcp" })
	return at < 0 || at > 0 && !isOurName(binary)
}

// isTheUsers reports whether the entry has more than we and the host write.
func (s server) isTheUsers(site Site, doc *conf.Doc) bool {
	_, _, variables := s.fields()
	for name := range doc.Get(variables).ByKey() {
		if name != homeVariable || site.isUsersHome(doc.Text(variables.To(name))) {
			return true
		}
	}
	for name := range doc.Get(s.entry()).ByKey() {
		// Codex notes approvals in "tools".
		if !slices.Contains([]string{"type", "command", "args", "env", "environment", "tools", "enabled", s.timeout}, name) {
			return true
		}
	}
	_, arguments := s.commandLine(doc)
	return len(arguments) > 1 || s.isIndirect(doc)
}

// isUsersHome reports whether a state home is there, and the host was never connected from it.
func (s Site) isUsersHome(dir string) bool {
	return dir != "" && dir != s.home.Path && isThere(Locate("", dir)) && !isThere(filepath.Join(Locate("", dir), recordsDir, s.Name))
}

// plan goes field by field, since the entry may have the user's arguments, such as --brain, and their approvals.
func (s server) plan(d *draft, program *Program) {
	d.edit(s.in, func(doc *conf.Doc) {
		switch {
		case program == nil && !s.isTheUsers(d.Site, doc):
			doc.Remove(s.entry())
		case program != nil && !s.isIndirect(doc):
			s.update(d.Site, doc, *program)
		}
	})
}

func (s server) update(site Site, doc *conf.Doc, program Program) {
	if s.kind != "" {
		doc.Set(s.entry().To("type"), conf.Of(s.kind))
	}
	binary, arguments, variables := s.fields()
	if s.kind == "local" && len(doc.Items(arguments)) == 0 {
		doc.Set(arguments, conf.Of([]string{program.Binary}))
	}
	doc.Set(binary, conf.Of(program.Binary))
	if _, given := s.commandLine(doc); len(given) == 0 {
		doc.Append(arguments, conf.Of("mcp"))
	}
	switch stateHome := variables.To(homeVariable); {
	case site.isUsersHome(doc.Text(stateHome)):
	case program.StateHome == "":
		doc.Remove(stateHome)
	default:
		doc.Set(stateHome, conf.Of(program.StateHome))
	}
	if s.timeout != "" && doc.Get(s.entry().To(s.timeout)) == nil {
		doc.Set(s.entry().To(s.timeout), conf.Of(serverTimeout.Milliseconds()))
	}
}

func (s server) inspect(site Site) error {
	doc, err := s.in.read(site)
	if err != nil || s.isIndirect(doc) {
		return err
	}
	binary, _ := s.commandLine(doc)
	if binary == "" {
		return fmt.Errorf("%s lacks the MCP server", s.in.path(site.dir))
	}
	return checkProgram(binary)
}

// UsersServer returns the file in which Disconnect leaves an MCP server that the user has set up or added to, or "".
func (s Site) UsersServer() string {
	for _, p := range s.parts {
		if mcp, is := p.(server); is {
			if doc, err := mcp.in.read(s); err == nil && mcp.isTheUsers(s, doc) {
				return mcp.in.path(s.dir)
			}
		}
	}
	return ""
}
