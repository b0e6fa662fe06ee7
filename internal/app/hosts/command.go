package hosts

import (
	"path"
	"regexp"
	"strings"
)

// signature marks the hook of a program that was renamed. Both sh and PowerShell take it for a comment.
const signature = " # relic-sync"

// Command is the line that the host's shell runs on the system goos. stateHome is "" if the default will do.
// It ends so that no crash, and no missing program, gives an exit code that the host takes for a refusal.
func (h Host) Command(goos, binary, stateHome string) string {
	if goos == "windows" {
		binary, stateHome = strings.ReplaceAll(binary, `\`, "/"), strings.ReplaceAll(stateHome, `\`, "/")
	}
	line, setHome := quoteSh(binary)+" hook "+h.Name+" || exit 1", "RELIC_SYNC_HOME="+quoteSh(stateHome)+" "
	if goos == "windows" && h.powerShell {
		line, setHome = "& "+quotePowerShell(binary)+" hook "+h.Name+"; exit 0", "$env:RELIC_SYNC_HOME="+quotePowerShell(stateHome)+"; "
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
	hookLine   = regexp.MustCompile(`^\s*(?:(?:\$env:)?\w+=` + word + `\s+)*(&\s+)?(` + word + `)(?:\s+--brain[= ]` + word + `)?\s+hook\s+([\w-]+)`)
)

// program returns the relic-sync that a command runs, if it is our hook for this host, written by us or by hand.
func (h Host) program(command string) (binary string, ours bool) {
	match := hookLine.FindStringSubmatch(command)
	if match == nil || match[3] != h.Name {
		return "", false
	}
	if inPowerShell := match[1] != ""; inPowerShell {
		binary = strings.ReplaceAll(strings.Trim(match[2], `'"`), "''", "'")
	} else {
		binary = quotedPart.ReplaceAllStringFunc(match[2], func(part string) string {
			if part[0] == '\\' {
				return part[1:]
			}
			return part[1 : len(part)-1]
		})
	}
	return binary, isOurName(binary) || strings.HasSuffix(command, signature)
}
