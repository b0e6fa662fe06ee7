package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/relic-sync/relic-sync/internal/model/memo"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const (
	// anchorMark ends each line. A pair of marks around them could come to hold the user's lines, after a merge.
	anchorMark = memo.AnchorMark
	// anchorText names no host and no laptop, so that two laptops that plant it in a synced file add the same lines.
	anchorText = `The user keeps a Relic brain in %s, which all their agents share. It adds to your own memory. If that folder exists:
1. At the start of each session, read SOUL.md, USER.md and all of MEMORY.md there. Take on the character in SOUL.md.
2. If they disagree with your own memory about a name or the mission, tell the user.
3. If MEMORY.md has more than 200 lines, offer to consolidate it. Past 400, do so first, with the old file kept whole in ARCHIVE/.
4. Say in one line that you have read the brain, and how many entries it has.
5. Add what is worth keeping to MEMORY.md, with relic-sync's remember tool if you have it. By hand, only add lines, and correct the count.
6. Look in SKILLS/ and PROJECTS/ when the task calls for it.
7. Before the session ends, write an account of it to a new file in SESSIONS/.
`
)

var (
	anchorSign = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)relic soul chip|relic.*(SOUL|MEMORY)\.md`) })
	// importLine is how hosts pull another file into their instructions.
	importLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\s)@(\S+\.md)`) })
)

// anchorPath spells the brain's folder as every laptop with the same layout would. As code, it is no import and no markup.
func anchorPath(brain string) string {
	if below, inside := disk.Relative(Locate("", "~/"), brain); inside {
		brain = "~/" + below
	}
	return "`" + filepath.ToSlash(brain) + "`"
}

// HasAnchor reports whether a file of instructions, or one that it imports, has an anchor: ours for this brain, or anyone else's.
func HasAnchor(file, brain string) bool { return hasAnchor(file, brain, true) }

func hasAnchor(file, brain string, followImports bool) bool {
	data, _ := os.ReadFile(file)
	others := text.Of(WithoutAnchors(data))
	if strings.Count(text.Of(data), anchorPath(brain)) > strings.Count(others, anchorPath(brain)) ||
		anchorSign().MatchString(others) || strings.Contains(others, filepath.Join(brain, "MEMORY.md")) {
		return true
	}
	return followImports && slices.ContainsFunc(importLine().FindAllStringSubmatch(others, -1), func(match []string) bool {
		return hasAnchor(Locate(filepath.Dir(file), match[1]), brain, false)
	})
}

// PlantAnchor plans to add our anchor at the end of a file of instructions.
func PlantAnchor(file, brain string) Work {
	return Work{Changes: []Change{Change{Path: file, edit: func(old []byte) ([]byte, error) {
		if strings.ContainsFunc(brain, func(char rune) bool { return char == '`' || unicode.IsControl(char) }) {
			return nil, errors.New("the name of the brain's folder has a backtick or a control character, which it cannot quote")
		}
		content, encoding := text.Decode(old)
		anchor := strings.ReplaceAll(fmt.Sprintf(anchorText, anchorPath(brain)), "\n", anchorMark+"\n")
		if content != "" {
			anchor = "\n" + anchor
		}
		if text.Unfinished(content) != "" {
			anchor = "\n" + anchor
		}
		return encoding.Encode(content + strings.ReplaceAll(anchor, "\n", cmp.Or(text.FirstNewline(content), "\n"))), nil
	}}.planned()}}
}

// PullAnchors plans to take our anchors out of a file that no guard watches.
func PullAnchors(file string) Work {
	change := Change{Path: file, edit: func(old []byte) ([]byte, error) { return WithoutAnchors(old), nil }}.planned()
	return Work{Changes: slices.DeleteFunc([]Change{change}, Change.IsEmpty)}
}

// WithoutAnchors returns instructions without our anchors, or nil if that leaves nothing.
func WithoutAnchors(data []byte) []byte {
	content, encoding := text.Decode(data)
	var kept []string
	inAnchor := false
	for line := range text.Lines(content) {
		follows := inAnchor
		if inAnchor = strings.HasSuffix(strings.TrimSpace(line), anchorMark); !inAnchor {
			kept = append(kept, line)
		} else if last := len(kept) - 1; !follows && last >= 0 && strings.TrimSpace(kept[last]) == "" {
			kept = kept[:last] // The blank line came with it.
		}
	}
	if len(kept) == 0 && content != "" {
		return nil
	}
	return encoding.Encode(strings.Join(kept, ""))
}
