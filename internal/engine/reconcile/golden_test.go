package reconcile

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/dev/historytest"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/validate"
	"github.com/stretchr/testify/require"
)

// releasedRules is the newest rules version that is known to have been released. Its results can never be updated.
const releasedRules = 1

var update = flag.Bool("update", false, "write the golden files of an unreleased rules version")

// Laptops of different releases must reach the same verdicts, repairs and merges from the same commits.
func TestVerdictsArePinned(t *testing.T) {
	pin(t, "verdicts", func(s sample) (lines []string) {
		for _, w := range s.writes() {
			next := []byte(w.files[s.path])
			if len(next) == 0 {
				next = nil
			}
			verdict, _, err := validate.Check(s.profile, s.path, []byte(s.text), next)
			require.NoError(t, err)
			lines = append(lines, fmt.Sprintf("%s: %s rejected=%t result=%s lost=%d copies=%q", w.name,
				verdict.Rule, verdict.Rejected, verdict.Result.ID.Short(), verdict.NotKeptCount, slices.Sorted(maps.Keys(verdict.Copies))))
		}
		return lines
	})
}

func TestRepairIDsArePinned(t *testing.T) {
	pin(t, "repairs", func(s sample) (lines []string) {
		b := historytest.New(t, s.profile, historytest.Files{s.path: s.text})
		base := b.Head
		for _, w := range s.writes() {
			tip := byPlainGit(t, b, base, w.files)
			outcome := unite(t, b, base, tip)
			if outcome.Head == tip {
				lines = append(lines, w.name+": legal")
			} else {
				lines = append(lines, fmt.Sprintf("%s: %s", w.name, outcome.Head))
			}
		}
		return lines
	})
}

// Each line stands for the merges of one write with every later write, with and without a common history.
func TestMergeIDsArePinned(t *testing.T) {
	pin(t, "merges", func(s sample) (lines []string) {
		b := historytest.New(t, s.profile, historytest.Files{s.path: s.text})
		base := b.Head
		var related, unrelated []brain.ID
		for _, w := range s.writes() {
			related = append(related, b.Add(historytest.Commit{Files: w.files, Parents: []brain.ID{base}, ByOwner: true}))
			w.files[brain.RulesPath] = string(b.Rules.Encode())
			unrelated = append(unrelated, b.Add(historytest.Commit{Files: w.files, Parents: []brain.ID{}}))
		}
		for i, w := range s.writes() {
			ids := sha256.New()
			for _, theirs := range slices.Concat(related[i+1:], unrelated[i:i+1], unrelated[:1]) {
				fmt.Fprint(ids, unite(t, b, related[i], theirs).Head)
			}
			lines = append(lines, fmt.Sprintf("%s: %.10x", w.name, ids.Sum(nil)))
		}
		return lines
	})
}

func pin(t *testing.T, name string, results func(sample) []string) {
	var got strings.Builder
	for _, s := range samples {
		for _, line := range results(s) {
			fmt.Fprintf(&got, "%s %s, %s\n", s.profile, s.path, line)
		}
	}
	file := fmt.Sprintf("testdata/rules-%d-%s.golden", profile.RulesVersion, name)
	if *update && profile.RulesVersion > releasedRules {
		require.NoError(t, os.WriteFile(file, []byte(got.String()), 0o644))
	}
	want, err := os.ReadFile(file)
	require.NoError(t, err, "run this test with -update, and delete the older golden files")
	require.Equal(t, string(want), got.String(), "laptops that say they have rules version %d would disagree. "+
		"If it has been released, raise RulesVersion and releasedRules. Then run this test with -update", profile.RulesVersion)
}

func unite(t *testing.T, b *historytest.Builder, head, tip brain.ID) Outcome {
	outcome, err := Unite(b.Repo, b.Rules, head, tip, nil)
	require.NoError(t, err)
	return outcome
}

// byPlainGit commits the files as a person with git would, with no trailers.
func byPlainGit(t *testing.T, b *historytest.Builder, parent brain.ID, files historytest.Files) brain.ID {
	b.Add(historytest.Commit{Files: files, Parents: []brain.ID{parent}})
	id, err := b.Repo.PutCommit(gitstore.Commit{
		Tree: b.Tree, Parents: []brain.ID{parent}, Author: history.Author, Time: historytest.Start.Add(48 * time.Hour), Message: "By hand\n",
	})
	require.NoError(t, err)
	return id
}
