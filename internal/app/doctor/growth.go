package doctor

import (
	"fmt"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
)

// fastGrowth in growthTime is worth the owner's attention. Less may only be versions that have yet to be packed.
const fastGrowth, growthTime = 16 << 20, 7 * 24 * time.Hour

// Growing lists the files that make the history grow fast.
func Growing(view *history.View) ([]history.Growth, error) {
	return view.Growing(time.Now().Add(-growthTime), fastGrowth)
}

// GrowthAdvice words one of them.
func GrowthAdvice(file history.Growth) (advice, cure string) {
	return fmt.Sprintf("%s makes the history grow fast: its changes have added %d MiB in the last week", file.Path, file.Bytes>>20),
		"to make it local, so that it is no longer synced or backed up, run: relic-sync ignore " + plain.Quote(profile.PatternFor(file.Path))
}

func (e *exam) checkGrowth() {
	if e.view == nil {
		return
	}
	growing, _ := Growing(e.view) // The history has just been verified.
	for _, file := range growing[:min(len(growing), listed)] {
		advice, cure := GrowthAdvice(file)
		e.add(History, Advice, advice, cure)
	}
}
