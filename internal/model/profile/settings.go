package profile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// fileFormat is the version of rules.toml's layout.
const fileFormat = 1

// settings is rules.toml as written.
type settings struct {
	Format    int        `toml:"format"`
	Profile   string     `toml:"profile"`
	Ignore    []string   `toml:"ignore"`
	Overrides []override `toml:"override"`
	Pins      []Pin      `toml:"pin"`
}

type override struct {
	Pattern string `toml:"pattern"`
	Rule    Rule   `toml:"rule"`
}

// Parse reads rules.toml strictly; errors give line, cause and cure.
func Parse(data []byte) (*Rules, error) {
	s, faults := read(data)
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return newRules(s), nil
}

// Load reads the rules.toml of a commit, which a newer relic-sync or a stranger may have written.
// It never fails: what it cannot understand is passed over and listed by Warnings.
// An unknown profile is taken as generic.
func Load(data []byte) *Rules {
	s, faults := read(data)
	rules := newRules(s)
	for _, fault := range faults {
		rules.warnings = append(rules.warnings, fault.Error())
	}
	return rules
}

// read returns the usable part of data, and a fault for each of the other parts.
func read(data []byte) (s settings, faults []error) {
	data = text.TrimBOM(data)
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&s)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			faults = append(faults, faultAt(line, fmt.Errorf(
				"unknown key %q; the keys are format, profile and ignore, then pattern and rule under each [[override]], and file and text under each [[pin]]",
				strings.Join(e.Key(), "."))))
		}
	} else if err != nil {
		return settings{Profile: salvageProfile(data)}, []error{syntaxFault(data, err)}
	}
	check := func(text string, err error) bool {
		if err != nil {
			faults = append(faults, faultAt(lineOf(data, text), err))
		}
		return err == nil
	}
	if s.Format < 0 || s.Format > fileFormat {
		check("format", fmt.Errorf("format %d is not known to this relic-sync, which reads format %d; upgrade it", s.Format, fileFormat))
	}
	if _, err := findDefinition(s.Profile); !check("profile", err) {
		s.Profile = Generic
	}
	s.Ignore = slices.DeleteFunc(s.Ignore, func(pattern string) bool {
		return !check(pattern, CheckPattern(strings.TrimPrefix(pattern, includeMark)))
	})
	s.Overrides = slices.DeleteFunc(s.Overrides, func(o override) bool {
		return !check(o.Pattern, CheckPattern(o.Pattern)) || !check(string(o.Rule), ruleFault(o))
	})
	s.Pins = usablePins(s.Pins, check)
	return s, faults
}

func ruleFault(o override) error {
	if o.Rule.Summary() != "" {
		return nil
	}
	var names []string
	for _, s := range summaries {
		names = append(names, string(s.rule))
	}
	return fmt.Errorf("there is no rule %q, for %q; choose one of %s", o.Rule, o.Pattern, strings.Join(names, ", "))
}

func syntaxFault(data []byte, err error) error {
	line := 0
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = located.Position()
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if isTOML := toml.Unmarshal(data, &struct{}{}) == nil; isTOML {
		cause = "this value has the wrong type" // The decoder's own words name Go types.
	}
	return faultAt(line, fmt.Errorf(`%s; write values as in profile = "relic" and ignore = ["*.bak"]`, cause))
}

func faultAt(line int, err error) error {
	if line == 0 {
		return fmt.Errorf("rules.toml: %w", err)
	}
	return fmt.Errorf("rules.toml, line %d: %w", line, err)
}

// lineOf finds the first line that sets the key text or quotes it as a value; 0 if there is none.
func lineOf(data []byte, text string) int {
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		key, _, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		quoted := strings.Contains(line, quote(text)) || strings.Contains(line, "'"+text+"'")
		if !strings.HasPrefix(key, "#") && (quoted || text != "" && key == text) {
			return number
		}
	}
	return 0
}

// salvageProfile looks for the profile's line in a broken file, so that one typo does not drop the whole guard.
func salvageProfile(data []byte) string {
	for line := range bytes.Lines(data) {
		var s settings
		if toml.Unmarshal(line, &s) == nil && slices.Contains(Names(), s.Profile) {
			return s.Profile
		}
	}
	return Generic
}

// Encode returns rules.toml, the same bytes on every laptop, with comments that show the owner how to edit it.
func (r *Rules) Encode() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# The rules of this brain, shared by all its laptops. Change them with `relic-sync rules edit`.\n"+
		"format = %d\n\n# One of %s.\nprofile = %s\n\n", fileFormat, strings.Join(Names(), ", "), quote(r.Profile()))
	out.WriteString("# Files and folders that stay on each laptop, such as \"*.bak\" or \"PROJECTS/*/build\".\n" +
		"# A pattern that starts with ! syncs them after all, and the last match wins.\n")
	out.WriteString(ignoreList(r.settings.Ignore))
	out.WriteString("\n\n# Overrides come before the profile's rules, and the first match wins. The rules:\n")
	for _, s := range summaries {
		fmt.Fprintf(&out, "#   %-9s %s\n", s.rule, s.text)
	}
	out.WriteString("#\n# [[override]]\n# pattern = \"INBOX/**\"\n# rule = \"free\"\n")
	for _, o := range r.settings.Overrides {
		fmt.Fprintf(&out, "\n[[override]]\npattern = %s\nrule = %s\n", quote(o.Pattern), quote(string(o.Rule)))
	}
	for _, pin := range r.settings.Pins {
		out.WriteString(pin.encode())
	}
	return out.Bytes()
}

func ignoreList(patterns []string) string {
	list := "ignore = [\n"
	for _, pattern := range patterns {
		list += "  " + quote(pattern) + ",\n"
	}
	return list + "]"
}

// quote writes a TOML string. The library's own choice of quotes may change between its versions; these bytes must not.
func quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
