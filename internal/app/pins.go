package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/owner"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/secrets"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Pin is words that the owner has fixed in a file.
type Pin struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Guarded is false while the file lacks the words, or is local.
	Guarded bool `json:"guarded"`
}

// PlanPin fixes words that a file has. It only tightens the guard, so it has no question.
func (b Brain) PlanPin(ctx context.Context, typed, words string) (Plan, error) {
	return b.saveAndPlan(ctx, func(p *Plan) error {
		path, _, err := b.knownFile(p.view, typed)
		if err != nil {
			return err
		}
		pin, pins := profile.Pin{Path: path, Text: strings.TrimSpace(words)}, profile.Pins(p.view.Rules)
		if err := checkNewPin(p, p.view.Rules, pin); err != nil {
			return err
		}
		if slices.ContainsFunc(pins, func(old profile.Pin) bool { return isPinOf(old, path, words) }) {
			return owner.Nothing("those words are pinned already.")
		}
		err = b.proposePins(p, "Pin words in "+path, append(pins, pin))
		p.Question = ""
		return err
	})
}

// PlanUnpin frees pinned words, or all of a file's if words is "". The file need not exist.
func (b Brain) PlanUnpin(typed, words string) (Plan, error) {
	return b.plan(func(p *Plan) error {
		pins := profile.Pins(p.view.Rules)
		path, err := b.brainPath(typed, func(path string) bool {
			return slices.ContainsFunc(pins, func(pin profile.Pin) bool { return pin.Path == path })
		})
		if err != nil {
			return err
		}
		left := slices.DeleteFunc(slices.Clone(pins), func(pin profile.Pin) bool {
			return words == "" && pin.Path == path || isPinOf(pin, path, words)
		})
		if len(left) == len(pins) {
			return brain.Refuse(path, typed+" has no such pin", "see them all with: relic-sync rules")
		}
		return b.proposePins(p, "Unpin words in "+path, left)
	})
}

func isPinOf(pin profile.Pin, path, words string) bool {
	return pin.Path == path && markdown.WordingOf([]byte(pin.Text)) == markdown.WordingOf([]byte(words))
}

func (b Brain) proposePins(p *Plan, subject string, pins []profile.Pin) error {
	draft, err := rulesDraft(p.view)
	if err != nil {
		return err
	}
	edited, err := profile.SetPins(draft.Text, pins)
	if err != nil {
		return err
	}
	return b.proposeRules(p, subject, draft, edited)
}

// checkNewPin refuses a pin that would guard nothing under these rules, or would take a credential to the remotes.
func checkNewPin(p *Plan, rules *profile.Rules, pin profile.Pin) error {
	data, err := p.view.Repo.Read(p.view.Current, pin.Path)
	if err != nil {
		return err
	}
	refuse := func(cause, cure string) error {
		return brain.Refuse(pin.Path, "nothing was pinned in "+pin.Path+": "+cause, cure)
	}
	_, isHeld := p.view.Held[pin.Path]
	wording, quoted := markdown.WordingOf(data), `"`+plain.Excerpt(pin.Text)+`"`
	switch {
	case rules.Local(pin.Path, false) != "":
		return refuse("it is a local file, which is not guarded", "sync it first with: relic-sync include "+diary.Quote(pin.Path))
	case isHeld:
		return refuse("it is held back because of a credential, and pins go to every remote", "see: relic-sync secrets list")
	case len(secrets.Find([]byte(pin.Text))) > 0:
		return refuse("the text looks like a credential, and pins go to every remote", "pin the words around it")
	case !utf8.ValidString(pin.Text):
		return refuse("the text is not UTF-8", "set your terminal to UTF-8, or use: relic-sync rules edit")
	case markdown.WordingOf([]byte(pin.Text)).IsEmpty():
		return refuse("the text has no words", "give some that the file has")
	case !wording.Has(pin.Text):
		return refuse("it does not have the words "+quoted, "give whole words as they are written there; see: relic-sync show "+diary.Quote(pin.Path))
	case wording.Repeats(pin.Text):
		p.note(Remark, fmt.Sprintf("%s has %s more than once, and a write may take out all but one. To fix one place, pin more of its words.", pin.Path, quoted))
	}
	return nil
}

func (s *Status) addPins(view *history.View) error {
	wordings := map[string]markdown.Wording{}
	for _, pin := range profile.Pins(view.Rules) {
		if wordings[pin.Path] == "" {
			data, err := view.Repo.Read(view.Current, pin.Path)
			if err != nil {
				return err
			}
			wordings[pin.Path] = markdown.WordingOf(data)
		}
		isLocal, isThere := view.Rules.Local(pin.Path, false) != "", wordings[pin.Path].Has(pin.Text)
		s.Pins = append(s.Pins, Pin{pin.Path, secrets.Mask(pin.Text), isThere && !isLocal})
		if !isThere && !isLocal {
			s.Advice = append(s.Advice, fmt.Sprintf(`%s has lost the pinned words "%s"; write them back, or drop the pin with: relic-sync rules unpin %s TEXT`,
				pin.Path, plain.Excerpt(pin.Text), diary.Quote(pin.Path)))
		}
	}
	return nil
}
