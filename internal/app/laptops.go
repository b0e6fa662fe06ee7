package app

import (
	"cmp"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// KnownLaptop is what the history tells of a laptop. Another one tells only when it saves a change, so it may be further on.
// It is what `laptops --json` prints, so its fields are a promise.
type KnownLaptop struct {
	Machine string `json:"machine"`
	// Replica tells two laptops of one name apart.
	Replica string `json:"replica"`
	IsThis  bool   `json:"this"`
	// LastSeen is the time of its last change; for this laptop, now.
	LastSeen time.Time `json:"last_seen"`
	// Version is "" for the first release, which does not give it.
	Version string `json:"version"`
	// Received is the newest commit that it is known to have, and Behind counts the changes that this one lacks.
	Received brain.ID `json:"received"`
	Behind   int      `json:"behind"`
	// ReceivedUpTo is the time of the oldest of those changes: it has all that are earlier. If it lacks none, that of the newest change.
	ReceivedUpTo time.Time `json:"received_up_to"`
}

// Laptops lists this laptop, then those that have saved a change, the last seen first.
func (b Brain) Laptops() ([]KnownLaptop, error) { return answer(b, knownLaptops) }

func knownLaptops(view *history.View) ([]KnownLaptop, error) {
	outline, err := diary.ReadOutline(view, view.Stands.Head)
	if err != nil {
		return nil, err
	}
	this := KnownLaptop{
		Machine: view.Config.Machine, Replica: view.Store.ID, IsThis: true,
		LastSeen: time.Now().Truncate(time.Second), Version: version.String(), Received: view.Stands.Head,
	}
	newest := slices.MaxFunc(outline, func(a, b diary.Link) int { return cmp.Compare(a.Seconds, b.Seconds) }).Time()
	this.ReceivedUpTo = newest
	laptops, listed := []KnownLaptop{this}, map[string]bool{"": true, this.Replica: true}
	for at, last := range slices.Backward(outline) {
		if listed[last.Replica] {
			continue
		}
		listed[last.Replica] = true
		commit, err := view.Repo.ReadCommit(last.Commit)
		if err != nil {
			return nil, err
		}
		m := history.ParseMessage(commit.Message)
		laptop := KnownLaptop{
			Machine: plain.Line(m.Machine), Replica: plain.Line(m.Replica), LastSeen: commit.Time, Version: plain.Line(m.Version),
			Received: commit.ID, ReceivedUpTo: newest,
		}
		for i, received := range outline.Reached(at) {
			if isChange := len(outline[i].Parents) < 2; isChange && !received {
				if laptop.Behind++; outline[i].Time().Before(laptop.ReceivedUpTo) {
					laptop.ReceivedUpTo = outline[i].Time()
				}
			}
		}
		laptops = append(laptops, laptop)
	}
	slices.SortStableFunc(laptops[1:], func(a, b KnownLaptop) int {
		return cmp.Or(b.LastSeen.Compare(a.LastSeen), cmp.Compare(a.Machine, b.Machine))
	})
	return laptops, nil
}
