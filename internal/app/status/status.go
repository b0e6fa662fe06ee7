// Package status gathers how a brain is doing, without the lock and whether or not its folder is there.
package status

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/autostart"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// RejectionAge is how long a rejection or a loss stays in the report.
	RejectionAge     = 7 * 24 * time.Hour
	rejectionsListed = 5
)

// Report is what `status --json` prints, so its fields are a promise.
type Report struct {
	Brain      string   `json:"brain"`
	Repository string   `json:"repository"`
	Config     string   `json:"config"`
	Head       brain.ID `json:"head"`
	// LastChange is the time of the head commit.
	LastChange time.Time `json:"last_change,omitzero"`
	Profile    string    `json:"profile"`
	Machine    string    `json:"machine"`
	Running    bool      `json:"running"`
	Installed  bool      `json:"installed"`
	// Unsaved counts the changed files that no service is there to commit.
	Unsaved    int              `json:"unsaved"`
	Remotes    []Remote         `json:"remotes"`
	Problems   []brain.Problem  `json:"problems"`
	Held       []history.Secret `json:"held"`
	Conflicts  []Conflict       `json:"conflicts"`
	Rejected   []Rejection      `json:"rejected"`
	CoreFields []CoreField      `json:"core_fields"`
	Ledgers    []Ledger         `json:"ledgers"`
	// Local are the files that stay on this laptop, and Losses what a host dropped lately, newest first.
	Local  []folder.Local `json:"local"`
	Losses []history.Loss `json:"losses"`
	// Advice is what is worth doing, though nothing is broken.
	Advice []string `json:"advice"`

	// named has the paths in Problems.
	named map[string]bool
}

// Remote is how syncing with one remote stands.
type Remote struct {
	Name      string `json:"name"`
	URL       string `json:"url"`
	Encrypted bool   `json:"encrypted"`
	// Ahead counts the commits that the remote lacks.
	Ahead int `json:"ahead"`
	// LastSync is null if there never was one.
	LastSync *time.Time `json:"last_sync"`
	Error    string     `json:"error"`
}

// Rejection is one of the latest rejections.
type Rejection struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Path   string    `json:"path"`
	Reason string    `json:"reason"`
}

// Gather makes the report. An unfinished setup, a damaged history or a missing folder is one of its problems, not a failure.
func Gather(store state.Store, now time.Time) (Report, error) {
	config, err := store.Config()
	if err != nil {
		return Report{}, err
	}
	report := Report{
		Brain: store.Brain, Repository: store.Repository(), Config: store.ConfigPath(), Machine: config.Machine,
		Remotes: []Remote{}, Problems: []brain.Problem{}, Held: []history.Secret{}, Conflicts: []Conflict{},
		Rejected: []Rejection{}, CoreFields: []CoreField{}, Ledgers: []Ledger{}, Advice: []string{},
		Local: []folder.Local{}, Losses: []history.Loss{},
	}
	notes := report.addService(store)
	for _, remote := range config.Remotes {
		noted := notes.Remotes[remote.Name]
		entry := Remote{Name: remote.Name, URL: remote.URL, Encrypted: remote.Encrypted(), Error: noted.Error}
		if !noted.LastSync.IsZero() {
			entry.LastSync = &noted.LastSync
		}
		report.Remotes = append(report.Remotes, entry)
	}
	if notes.NewerRules > profile.RulesVersion {
		report.Advice = append(report.Advice, "another laptop runs a newer relic-sync with newer rules; upgrade this one")
	}
	err = report.addHistory(store, notes, now)
	if errors.Is(err, gitstore.ErrDamaged) || errors.Is(err, brain.NotSetUp) {
		report.addProblem(store.Brain, history.Advise(err).Error())
		err = nil
	}
	for _, problem := range notes.Problems {
		// Whether the folder is away has just been seen afresh.
		if problem.Kind != brain.FolderAway {
			report.addProblem(problem.Path, problem.Message)
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b brain.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return report, err
}

// addProblem keeps the first that is said of a path.
func (r *Report) addProblem(path, message string) {
	if r.named == nil {
		r.named = map[string]bool{}
	}
	if !r.named[path] {
		r.named[path] = true
		r.Problems = append(r.Problems, brain.Problem{Path: path, Message: message})
	}
}

// addService returns the freshest notes there are.
func (r *Report) addService(store state.Store) state.Notes {
	installation, installed := autostart.Inspect(store.Paths())
	if r.Installed = installed; installed {
		if problem := installation.Problem(store.Brain); problem != "" {
			r.addProblem(installation.Binary, problem)
		}
	}
	live, answered := control.Ask(store)
	if !answered {
		return store.Notes()
	}
	r.Running = live.Watching
	if live.Polling != "" {
		r.Advice = append(r.Advice, live.Polling)
	}
	if live.Version != version.String() {
		r.Advice = append(r.Advice, fmt.Sprintf("the running service is version %s and this is %s; restart it, as with: relic-sync service install",
			live.Version, version.String()))
	}
	if live.Brain != store.Brain {
		r.addProblem(live.Brain, "the service still looks for the brain there; to have it follow, run: relic-sync sync")
	}
	return live.Notes
}

func (r *Report) addHistory(store state.Store, notes state.Notes, now time.Time) error {
	view, err := history.OpenView(store)
	if err != nil {
		return err
	}
	defer view.Close()
	head, err := view.Repo.ReadCommit(view.Head)
	if err != nil {
		return err
	}
	r.Head, r.LastChange, r.Profile = view.Head, head.Time, view.Rules.Profile()
	r.Advice = append(r.Advice, profile.Warnings(view.Rules)...)
	return errors.Join(r.addConflicts(view, notes), r.addFolder(store), r.addAhead(view), r.addHeld(view), r.addRejections(view, now),
		r.addLosses(view, now), r.addCoreFields(view), r.addLedgers(view), r.adviseProfile(view))
}

func (r *Report) addFolder(store state.Store) error {
	if id, err := folder.MarkerID(store.System, store.Brain); errors.Is(err, brain.FolderAway) || err == nil && id != store.ID {
		r.addProblem(store.Brain, folder.Away(store.Brain).Error())
		return nil
	}
	preview, err := intake.OpenPreview(store)
	if err != nil {
		return err
	}
	defer preview.Close()
	if err := r.addLocal(preview); err != nil {
		r.addProblem(store.Brain, history.Advise(err).Error())
	}
	if r.Running {
		return nil
	}
	changes, problems, err := preview.Unsaved(position.WholeBrain)
	if err != nil {
		r.addProblem(store.Brain, history.Advise(err).Error())
	}
	r.Unsaved = len(changes)
	for _, problem := range problems {
		r.addProblem(problem.Path, problem.Message)
	}
	return nil
}

func (r *Report) addAhead(view *history.View) error {
	for i, entry := range r.Remotes {
		remote, err := view.Repo.Remote(gitstore.RemoteConfig{Name: entry.Name, URL: entry.URL})
		if err != nil {
			r.Remotes[i].Error = err.Error()
			continue
		}
		tip, err := remote.Tip()
		if err != nil {
			return err
		}
		divergence, err := view.Repo.Compare(view.Head, tip)
		if err != nil {
			return err
		}
		r.Remotes[i].Ahead = len(divergence.Ours)
	}
	return nil
}

func (r *Report) addHeld(view *history.View) error {
	secrets, err := view.Repo.HeldSecrets(view.Position, view.Config.AllowedSecrets)
	for _, secret := range secrets {
		r.Held = append(r.Held, secret)
		r.addProblem(secret.Path, fmt.Sprintf("line %d looks like a credential (%s), so the file is not synced; "+
			"run relic-sync secrets redact, or relic-sync secrets allow", secret.Line, secret.Kind))
	}
	for path := range view.Held {
		r.addProblem(path, "its change goes with a file that has a credential, and is synced when that is; see: relic-sync secrets list")
	}
	return err
}

func (r *Report) addRejections(view *history.View, now time.Time) error {
	rejections, err := view.Repo.RecentRejections(view.Rejections, now.Add(-RejectionAge), rejectionsListed)
	for _, rejection := range rejections {
		r.Rejected = append(r.Rejected, Rejection{rejection.ID, rejection.Time, rejection.Path, rejection.Reason})
	}
	return err
}
