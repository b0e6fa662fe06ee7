package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"

	"github.com/relic-sync/relic-sync/internal/engine/amend"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/markdown"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// Fingerprint is the same for two plans that add and remove the same lines and files, whatever else the files have gained.
// With it a front end can close a plan that it has shown, and later apply a new one only if that does the same.
func (p *Plan) Fingerprint() (string, error) {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", p.Nothing)
	for _, secret := range p.Secrets {
		fmt.Fprintf(sum, "%q %s\n", secret.Path, secret.Fingerprint)
	}
	for _, note := range p.Notes {
		// With no effects to go by, the notes and the question are all that was shown.
		if note.Level == Warning || len(p.Effects) == 0 && p.view == nil {
			fmt.Fprintf(sum, "%q\n", note.Text)
		}
	}
	for _, effect := range p.Effects {
		if err := p.describe(sum, effect); err != nil {
			return "", history.Advise(err)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

func (p *Plan) describe(out io.Writer, effect brain.Change) error {
	fmt.Fprintf(out, "%q %t %t\n", effect.Path, effect.Old.Executable, effect.New.Executable)
	if !effect.Old.Exists() || !effect.New.Exists() {
		fmt.Fprintln(out, effect.Old.ID, effect.New.ID)
		return nil
	}
	versions, err := brain.ReadAll(p.view.Repo, effect.Old, effect.New)
	old, next := text.SplitAtLF(text.Of(versions[0])), text.SplitAtLF(text.Of(versions[1]))
	write := func(mark string, lines []string) {
		for _, line := range lines {
			// The count of entries moves with every memory that arrives.
			if !markdown.IsHeader(text.Key(line)) {
				fmt.Fprintf(out, "%s%q\n", mark, line)
			}
		}
	}
	for _, hunk := range text.Diff(old, next) {
		write("-", old[hunk.OldStart:hunk.OldEnd])
		write("+", next[hunk.NewStart:hunk.NewEnd])
	}
	return err
}

// Receipt is what an applied plan did, so that it can be taken back.
type Receipt struct {
	commit brain.ID
	// During a pause, and where a file was or is held back, no commit has the whole change, and the effects stand in for one.
	effects []brain.Change
	subject string
}

// CanTakeBack is false if no file was changed.
func (r Receipt) CanTakeBack() bool { return !r.commit.IsZero() || len(r.effects) > 0 }

// Receipt is for a plan that has just been applied, and is not yet closed.
func (b Brain) Receipt(applied *Plan) (Receipt, error) {
	if len(applied.Effects) == 0 {
		return Receipt{}, nil
	}
	return answer(b, func(view *history.View) (Receipt, error) {
		if view.PausedUntil != nil || slices.ContainsFunc(applied.Effects, func(effect brain.Change) bool {
			_, was := applied.view.Held[effect.Path]
			_, is := view.Held[effect.Path]
			return was || is
		}) {
			return Receipt{effects: applied.Effects, subject: applied.Subject}, nil
		}
		since, err := view.Repo.Compare(view.Head, applied.view.Head)
		if err != nil {
			return Receipt{}, err
		}
		for _, id := range since.Ours {
			commit, err := view.Repo.ReadCommit(id)
			if message := history.ParseMessage(commit.Message); err != nil || message.Replica == b.store.ID && len(message.Approved) > 0 {
				return Receipt{commit: id}, err
			}
		}
		return Receipt{}, nil
	})
}

// PlanTakeBack undoes what the receipt is for, and keeps what has changed since.
func (b Brain) PlanTakeBack(ctx context.Context, receipt Receipt) (Plan, error) {
	if !receipt.commit.IsZero() {
		return b.PlanUndo(ctx, receipt.commit.String())
	}
	return b.planAmendment(ctx, "Take it back, on every laptop?", func(p *Plan) (amend.Amendment, error) {
		p.unforgets = true
		amendment := amend.Amendment{Subject: "Undo: " + receipt.subject}
		for _, effect := range receipt.effects {
			amendment.Writes = append(amendment.Writes, amend.Write{Path: effect.Path, Seen: effect.New, Written: effect.Old})
		}
		return amendment, nil
	})
}
