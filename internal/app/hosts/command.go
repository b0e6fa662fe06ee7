package hosts

import (
	"path"
	"regexp"
	"strings"
)

// signature marks the hook of a program that was renamed. Both sh and PowerShell take it for a comment.
const signature = " # relic-sync"

// shell is what a host gives a hook's command to. The zero value is sh, on Windows too.
type shell int

const (
	// shOrPowerShell is the latter on Windows.
	shOrPowerShell shell = iota + 1
	// noShell is a host that splits the command into words by itself.
	noShell
)

// Program is how a host is to run us.
type Program struct {
	Binary string `json:"binary"`
	// StateHome is "" if the default will do.
	StateHome string `json:"stateHome"`
}

const homeVariable = "RELIC_SYNC_HOME"

// additions is what the user has written into a hook's command: variables, and text before and after "hook HOST".
type additions struct{ variables, before, after string }

func additionsIn(command string) additions {
	match := hookLine.FindStringSubmatch(command)
	if match == nil {
		return additions{}
	}
	own := additions{before: match[4], after: command[len(match[0]):]}
	for _, ours := range []string{signature, " || exit 1", "; exit 0"} {
		own.after = strings.TrimSuffix(own.after, ours)
	}
	for _, variable := range assignment.FindAllString(match[1], -1) {
		if !strings.HasPrefix(strings.TrimPrefix(variable, "$env:"), homeVariable+"=") {
			own.variables += variable
		}
	}
	return own
}

// command is a hook's command on the system goos.
// In a shell it ends so that no crash, and no missing program, gives an exit code that the host takes for a refusal.
func (h Host) command(goos string, program Program, own additions) string {
	binary, stateHome, arguments := program.Binary, program.StateHome, own.before+" hook "+h.Name+own.after
	if goos == "windows" {
		binary, stateHome = strings.ReplaceAll(binary, `\`, "/"), strings.ReplaceAll(stateHome, `\`, "/")
	}
	line, setHome, ending := own.variables+quoteSh(binary)+arguments, homeVariable+"="+quoteSh(stateHome)+" ", " || exit 1"
	switch {
	case h.shell == noShell && goos == "windows":
		return `"` + binary + `"` + arguments
	case h.shell == noShell && stateHome+own.variables == "" && isOurName(binary):
		return line
	case h.shell == noShell:
		return "env " + setHome + line // With no comments to be had, the variable also serves as the signature.
	case h.shell == shOrPowerShell && goos == "windows":
		line, setHome = own.variables+"& "+quotePowerShell(binary)+arguments, "$env:"+homeVariable+"="+quotePowerShell(stateHome)+"; "
		ending = "; exit 0"
	}
	if !strings.ContainsAny(quotedPart.ReplaceAllString(own.after, ""), ";&|#") { // Else the user has ended it their own way.
		line += ending
	}
	if stateHome != "" {
		line = setHome + line
	}
	if !isOurName(binary) {
		line += signature
	}
	return line
}

func isOurName(binary string) bool {
	return strings.HasPrefix(path.Base(strings.ReplaceAll(binary, `\`, "/")), "relic-sync")
}

var bareWord = regexp.MustCompile(`^[\w/.-]+$`)

func quoteSh(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// PowerShell also takes typographic quotes for quotes.
var powerShellQuote = regexp.MustCompile(`['‘’‚‛]`)

func quotePowerShell(word string) string {
	return "'" + powerShellQuote.ReplaceAllString(word, "$0$0") + "'"
}

const (
	wordPart = `'[^']*'|"[^"]*"|\\.`
	word     = `(?:` + wordPart + `|[^\s'"\\])+`
)

var (
	quotedPart = regexp.MustCompile(wordPart)
	assignment = regexp.MustCompile(`(?:\$env:)?\w+=` + word + `\s+`)
	hookLine   = regexp.MustCompile(`^\s*(?:env\s+)?((?:` + assignment.String() + `)*)(&\s+)?(` + word + `)((?:\s+--brain[= ]` + word + `|\s+--[\w-]+)*)\s+hook\s+([\w-]+)`)
)

// program returns the relic-sync that a command runs, if it is our hook for this host, written by us or by hand.
func (h Host) program(command string) (binary string, ours bool) {
	match := hookLine.FindStringSubmatch(command)
	if match == nil || match[5] != h.Name {
		return "", false
	}
	if inPowerShell := match[2] != ""; inPowerShell {
		binary = strings.ReplaceAll(strings.Trim(match[3], `'"`), "''", "'")
	} else {
		binary = quotedPart.ReplaceAllStringFunc(match[3], func(part string) string {
			if part[0] == '\\' {
				return part[1:]
			}
			return part[1 : len(part)-1]
		})
	}
	return binary, isOurName(binary) || strings.HasSuffix(command, signature) || strings.HasPrefix(command, "env "+homeVariable+"=")
}
