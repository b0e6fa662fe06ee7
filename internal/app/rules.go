package app

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Rules returns the brain's rules.
func (b Brain) Rules() (*profile.Rules, error) {
	return answer(b, func(view *history.View) (*profile.Rules, error) { return view.Rules, nil })
}

// PathRule is how one path is guarded.
type PathRule struct {
	// Path ends in /* for a folder, and is "" for the whole brain, which has no one rule.
	Path string
	Row  profile.Row
	// Local, if it is set, says why the Row does not apply.
	Local profile.Reason
}

// RuleOf says how a path is guarded. It need not exist.
func (b Brain) RuleOf(typed string) (PathRule, error) {
	return answer(b, func(view *history.View) (rule PathRule, err error) {
		path, err := b.brainPath(typed, func(path string) bool {
			found, _ := diary.Has(view.Files(), path)
			return found
		})
		if err != nil || path == "" {
			return rule, err
		}
		if isDir, _ := view.Files().IsDir(path); isDir || strings.HasSuffix(typed, "/") {
			path += "/*"
		}
		reasons, err := b.unwritable([]brain.Change{{Path: path}})
		if rule = (PathRule{path, view.Rules.Row(path), reasons[path]}); reasons == nil {
			rule.Local = view.Rules.Local(path, false) // The folder is away, so only the name can tell.
		}
		return rule, err
	})
}

// RulesDraft opens rules.toml for PlanRules, or what it would say if the brain has none.
func (b Brain) RulesDraft() (Draft, error) { return answer(b, rulesDraft) }

func rulesDraft(view *history.View) (Draft, error) {
	file, err := view.Files().File(brain.RulesPath)
	if err != nil || !file.Exists() {
		return Draft{brain.RulesPath, file, view.Rules.Encode()}, err
	}
	text, err := view.Repo.ReadBlob(file.ID)
	return Draft{brain.RulesPath, file, text}, err
}

// PlanRules makes of the rules what the owner made of their draft.
// Like PlanPatterns it saves no unsaved work first, since the new rules may be meant to keep that out.
func (b Brain) PlanRules(draft Draft, edited []byte) (Plan, error) {
	return b.plan(func(p *Plan) error {
		if bytes.Equal(edited, draft.Text) {
			return owner.Nothing("the rules are as they were.")
		}
		if err := checkRules(p, draft, edited); err != nil {
			return fmt.Errorf("%w\nThe rules were not changed", err)
		}
		return b.proposeRules(p, "Change the rules", draft, edited)
	})
}

func checkRules(p *Plan, draft Draft, edited []byte) error {
	rules, err := profile.Parse(edited)
	if err != nil {
		return err
	}
	old := profile.Pins(profile.Load(draft.Text))
	for _, pin := range profile.Pins(rules) {
		if !slices.Contains(old, pin) {
			err = errors.Join(err, checkNewPin(p, rules, pin))
		}
	}
	return err
}

func (b Brain) proposeRules(p *Plan, subject string, draft Draft, edited []byte) error {
	amendment := amend.Amendment{Subject: subject}
	amendment.Writes = []amend.Write{{Path: brain.RulesPath, Seen: draft.Version, Written: amendment.Content(edited, false)}}
	return b.propose(p, "Change the rules on every laptop?", amendment)
}

// Patterns say, as the owner typed them, which files are to stop syncing and which are to start.
type Patterns struct{ Ignore, Include []string }

// PlanPatterns adds the patterns to the rules.
func (b Brain) PlanPatterns(patterns Patterns) (Plan, error) {
	lines, err := patterns.lines(b.Folder())
	if err != nil {
		return Plan{}, err
	}
	subject := "Ignore " + strings.Join(patterns.Ignore, ", ")
	if len(patterns.Include) > 0 {
		subject = "Include " + strings.Join(patterns.Include, ", ")
	}
	return b.plan(func(p *Plan) error {
		draft, err := rulesDraft(p.view)
		if err != nil {
			return err
		}
		edited, err := profile.Edit(draft.Text, "", lines)
		if err != nil {
			return err
		}
		if bytes.Equal(edited, draft.Text) {
			return owner.Nothing("the rules say that already.")
		}
		if err := b.noteAffectedFiles(p, lines); err != nil {
			return err
		}
		return b.proposeRules(p, subject, draft, edited)
	})
}

func (b Brain) noteAffectedFiles(p *Plan, lines []string) error {
	before, err := engine.Foresee(b.store.Home(), b.Folder(), engine.Setup{})
	if err != nil {
		return err
	}
	after, err := engine.Foresee(b.store.Home(), b.Folder(), engine.Setup{Patterns: lines})
	if err != nil {
		return err
	}
	p.list("These stop syncing, and stay on every disk that has them:", before.SyncedBeyond(after.Inventory))
	p.list("These start syncing:", after.SyncedBeyond(before.Inventory))
	if len(p.Notes) == 0 {
		p.note(Remark, "No file that is here now is affected by "+strings.TrimPrefix(strings.Join(lines, " "), "!")+".")
	}
	return nil
}

// lines returns the patterns as lines of the rules' ignore list. Includes come last, and so win.
func (p Patterns) lines(folder string) ([]string, error) {
	lines := slices.Concat(p.Ignore, p.Include)
	for i, typed := range lines {
		pattern, err := patternOf(folder, typed)
		if err != nil {
			return nil, err
		}
		if err := profile.CheckPattern(pattern); err != nil {
			return nil, misuse("%v", err)
		}
		if lines[i] = pattern; i >= len(p.Ignore) {
			lines[i] = profile.Include(pattern)
		}
	}
	return lines, nil
}

// patternOf anchors a path that was typed from the current folder, or in full, at the top of the brain.
// Another pattern that starts with a slash starts there already, as in .gitignore.
func patternOf(folder, typed string) (string, error) {
	pattern := filepath.ToSlash(typed)
	start, _, _ := strings.Cut(pattern, "/")
	if !filepath.IsAbs(typed) && !slices.Contains([]string{"~", ".", ".."}, start) {
		return pattern, nil
	}
	full, err := Absolute(typed)
	switch below, inside := disk.Relative(folder, full); {
	case inside:
		return "/" + below, err
	case start == "" || start == ".":
		return strings.TrimPrefix(pattern, "."), err
	}
	return "", misuse("%s is outside the brain %s", typed, folder)
}
