package profile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
)

// The profiles' names.
const (
	Relic      = "relic"
	ACRS       = "acrs"
	Soul       = "soul"
	OpenClaw   = "openclaw"
	Generic    = "generic"
	Hermes     = "hermes"
	ClaudeCode = "claude-code"
	Gemini     = "gemini"

	OpenClawMemory = "openclaw-memory"
	ClaudeHome     = "claude-home"
	GeminiHome     = "gemini-home"
	CodexHome      = "codex-home"
)

// A definition is what a profile says about one kind of brain. The first row that matches a path wins.
type definition struct {
	name    string
	rows    []Row
	folders []string
	// curates is set for a host that tidies its own memory. The guard then only stops ruin.
	curates bool
	// state names the host's own files, at any depth. If only is set, so is everything at the top that it lacks.
	state names
	only  []string
	// home says what the folder is, if most of it is a host's credentials and conversations.
	home string
	// firstRun is a script that the agent follows until it has a name, and then deletes.
	firstRun string
	// self is what an export at the soul level holds, and work what the standard level adds.
	self, work []string
}

var (
	soulRow = Row{Pattern: "SOUL.md", Rule: Identity, Core: []CoreField{Name, Mission}}
	userRow = Row{Pattern: "USER.md", Rule: Identity, Core: []CoreField{PreferredName}}

	// archiveRows join any rules that have a ledger or an identity file, whose old text goes there.
	archiveRows = []Row{
		{Pattern: brain.ArchiveDir + "/index.md", Rule: Open, Pinned: true},
		{Pattern: brain.ArchiveDir + "/**", Rule: Archive},
	}
	// lastRows end every profile.
	lastRows = []Row{
		{Pattern: ".relic-version", Rule: Version},
		{Pattern: everything, Rule: Open},
	}
	// noteRows end a profile whose Markdown is all memory.
	noteRows = []Row{
		{Pattern: "**/" + date + "{,.*}.md", Rule: Journal},
		{Pattern: "**/*.md", Rule: Curated},
		{Pattern: "**/*.MD", Rule: Curated},
		{Pattern: "**/*.markdown", Rule: Curated},
	}
)

const date = "[12]???-[01]?-[0-3]?"

// mainFiles are a host's main memory and instructions.
func mainFiles(paths ...string) (rows []Row) {
	for _, path := range paths {
		rows = append(rows, Row{Pattern: path, Rule: Curated, Pinned: true})
	}
	return rows
}

// openClaw takes the whole workspace, or only these places.
func openClaw(name string, only ...string) definition {
	return definition{
		name:     name,
		only:     only,
		curates:  true,
		state:    namesOf(".openclaw"),
		firstRun: "BOOTSTRAP.md",
		self:     []string{"IDENTITY.md", "SOUL.md", "USER.md", "MEMORY.md"},
		work:     []string{"AGENTS.md", "HEARTBEAT.md", "TOOLS.md", "skills/**"},
		rows: append(mainFiles("MEMORY.md", "AGENTS.md"),
			Row{Pattern: "IDENTITY.md", Rule: Identity, Core: []CoreField{Name}},
			soulRow,
			userRow,
			// The host empties or regenerates these.
			Row{Pattern: "{HEARTBEAT,TOOLS,DREAMS,dreams}.md", Rule: Open},
			Row{Pattern: "memory/dreaming/**/*.md", Rule: Open},
			Row{Pattern: "memory/**/" + date + "*.md", Rule: Journal},
			Row{Pattern: "{*,memory/**/*}.{md,MD,markdown}", Rule: Curated},
		),
	}
}

// hostHome is the folder of a host that reads one file of instructions, and keeps the other places beside it.
func hostHome(name, host, instructions string, others ...string) definition {
	return definition{
		name: name, home: "the home of " + host, curates: true, only: append([]string{instructions}, others...),
		self: []string{instructions}, work: []string{"**"},
		rows: append(mainFiles(instructions), Row{Pattern: "agent-memory/**/*.md", Rule: Curated}),
	}
}

var definitions = []definition{
	{
		name:    Relic,
		folders: []string{brain.ArchiveDir, "INBOX", "PROJECTS", "SESSIONS", "SKILLS"},
		self:    []string{".relic-version", "SOUL.md", "USER.md", "MEMORY.md"},
		work:    []string{"SKILLS/**", "PROJECTS/**"},
		rows: []Row{
			{Pattern: "MEMORY.md", Rule: Ledger},
			soulRow,
			userRow,
			{Pattern: "SESSIONS/**", Rule: Log},
		},
	},
	{
		name: ACRS,
		self: []string{"BOOTSTRAP.md", "SOUL.md", "MEMORY.md"},
		work: []string{"COEVOLUTION.md", "STATEFILE.json", "skills/**"},
		rows: []Row{
			{Pattern: "BOOTSTRAP.md", Rule: Sealed},
			soulRow,
			{Pattern: "MEMORY.md", Rule: Ledger},
			{Pattern: "COEVOLUTION.md", Rule: Open},
			{Pattern: "STATEFILE.json", Rule: State, Fields: Fields{
				Fixed:   []string{"agent_id"},
				Latched: []string{"bootstrapped"},
				// ACRS asks for an audit trail but does not name its key.
				Growing:  []string{"*[Aa]udit*", "*[Aa]udit*.*", "*.*[Aa]udit*"},
				Counters: []string{"cycle", "metrics.*"},
				Latest:   map[string]string{"last_run": "timestamp"},
			}},
		},
	},
	{
		name: Soul,
		self: []string{"manifest.json", "persona.md", "profile.json"},
		work: []string{"skills/**", "notes/**"},
		rows: []Row{
			{Pattern: "manifest.json", Rule: State, Fields: Fields{Fixed: []string{"format", "name", "created_at"}}},
			{Pattern: "persona.md", Rule: Identity, Core: []CoreField{Name, Mission}},
			{Pattern: "profile.json", Rule: Records},
			{Pattern: "examples.jsonl", Rule: Log, Distinct: true},
			{Pattern: "journal/**", Rule: Log},
		},
	},
	openClaw(OpenClaw),
	{
		name:    Generic,
		curates: true,
		self:    []string{"SOUL.md", "USER.md", "MEMORY.md"},
		work:    []string{"**/*.{md,MD,markdown}"},
		rows: slices.Concat(mainFiles("MEMORY.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "IDENTITY.md", "SOUL.md", "USER.md"),
			storeRows(PossibleStore), noteRows),
	},
	{
		name:    Hermes,
		home:    "a Hermes home",
		curates: true,
		state:   namesOf(".usage.json .curator_* .hub .bundled_manifest"),
		only:    []string{"SOUL.md", "memories", "skills", brain.ArchiveDir},
		self:    []string{"SOUL.md", "memories/**"},
		work:    []string{"skills/**"},
		rows: append(storeRows(LikelyStore),
			soulRow,
			Row{Pattern: "memories/**/" + date + "{,.*}.md", Rule: Journal},
			Row{Pattern: "memories/**/*.md", Rule: Curated},
		),
	},
	{
		name:    ClaudeCode,
		curates: true,
		self:    []string{"**/*.md"},
		rows:    append(mainFiles("MEMORY.md", "CLAUDE.md"), noteRows...),
	},
	{
		name:    Gemini,
		curates: true,
		state:   namesOf(".extraction* .inbox"),
		self:    []string{"**/*.md"},
		rows:    append(mainFiles("MEMORY.md", "GEMINI.md"), noteRows...),
	},
	openClaw(OpenClawMemory, "*.{md,MD,markdown}", "memory", "skills", brain.ArchiveDir),
	hostHome(ClaudeHome, "Claude Code", "CLAUDE.md", "agent-memory"),
	hostHome(GeminiHome, "Gemini CLI", "GEMINI.md", "skills"),
	hostHome(CodexHome, "Codex", "AGENTS.md"),
}

// HomeOf reports whether the profile is for a host's home, which no other profile may sync, and says whose.
func HomeOf(name string) (what string, isHome bool) {
	found, _ := findDefinition(name)
	return found.home, found.home != ""
}

// Names lists the profiles.
func Names() []string {
	names := make([]string, len(definitions))
	for i, f := range definitions {
		names[i] = f.name
	}
	return names
}

// Named returns a profile with no overrides.
func Named(name string) (*Rules, error) {
	if _, err := findDefinition(name); err != nil {
		return nil, err
	}
	return newRules(settings{Profile: name}), nil
}

func findDefinition(name string) (definition, error) {
	at := slices.IndexFunc(definitions, func(f definition) bool { return f.name == name })
	if at < 0 {
		return definition{}, fmt.Errorf("there is no profile %q; choose one of %s", name, strings.Join(Names(), ", "))
	}
	return definitions[at], nil
}
