package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
	"github.com/relic-sync/relic-sync/internal/app/doctor"
	"github.com/relic-sync/relic-sync/internal/engine/control"
	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/engine/position"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/platform/version"
	"github.com/relic-sync/relic-sync/internal/store/folder"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
)

const (
	// recentAge is how long a rejection or a loss stays in the status.
	recentAge        = 7 * 24 * time.Hour
	rejectionsListed = 5
)

// Status is what `status --json` prints, so its fields are a promise.
type Status struct {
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
	// PausedUntil is null unless the brain is paused.
	PausedUntil *time.Time `json:"paused_until"`
	// Unsaved counts the changed files that no service is there to commit.
	Unsaved    int               `json:"unsaved"`
	Remotes    []RemoteStatus    `json:"remotes"`
	Problems   []brain.Problem   `json:"problems"`
	Held       []Secret          `json:"held"`
	Conflicts  []Conflict        `json:"conflicts"`
	Rejected   []RecentRejection `json:"rejected"`
	CoreFields []CoreField       `json:"core_fields"`
	Pins       []Pin             `json:"pins"`
	Ledgers    []Ledger          `json:"ledgers"`
	Stores     []HermesStore     `json:"stores"`
	// Local are the files that stay on this laptop, and Losses what a host dropped lately, newest first.
	Local  []LocalFile `json:"local"`
	Losses []Loss      `json:"losses"`
	// Growing are the files that make the history grow fast.
	Growing []Growth `json:"growing"`
	// Advice is what is worth doing, though nothing is broken.
	Advice []string `json:"advice"`

	// PassedOver is set if the service for all brains runs, but not for this one.
	PassedOver bool `json:"-"`

	// named has the paths in Problems.
	named map[string]bool
}

type (
	// LocalFile is a file or folder that stays on this laptop, and why.
	LocalFile = folder.Local
	// Loss is a deletion, or a large cut in a memory file, that the guard accepted.
	Loss = history.Loss
	// Growth is what the last week's versions of a file have added to the history.
	Growth = history.Growth
)

// RemoteStatus is how syncing with one remote stands.
type RemoteStatus struct {
	Name      string `json:"name"`
	URL       string `json:"url"`
	Encrypted bool   `json:"encrypted"`
	// Ahead counts the commits that the remote lacks.
	Ahead int `json:"ahead"`
	// LastSync is null if there never was one.
	LastSync *time.Time `json:"last_sync"`
	Error    string     `json:"error"`
}

// RecentRejection is a Rejection in short.
type RecentRejection struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Path   string    `json:"path"`
	Reason string    `json:"reason"`
	// OwnerAdvice names the owner's command for what was refused, if there is one.
	OwnerAdvice []string `json:"-"`
}

// Status says how the brain is doing.
// An unfinished setup, a damaged history or a missing folder is one of its problems, not a failure.
func (b Brain) Status() (Status, error) {
	store := b.store
	config, err := store.Config()
	if err != nil {
		return Status{}, err
	}
	report := newStatus(store)
	report.Machine = config.Machine
	report.PausedUntil = b.pausedUntil()
	notes := report.addService(store)
	for _, remote := range config.Remotes {
		noted := notes.Remotes[remote.Name]
		entry := RemoteStatus{Name: remote.Name, URL: remote.URL, Encrypted: remote.Encrypted(), Error: noted.Error}
		if !noted.LastSync.IsZero() {
			entry.LastSync = &noted.LastSync
		}
		report.Remotes = append(report.Remotes, entry)
	}
	if notes.NewerRules > profile.RulesVersion {
		report.Advice = append(report.Advice, "another laptop runs a newer relic-sync with newer rules; upgrade this one")
	}
	err = b.read(func(view *history.View) error { return report.addHistory(b, view, notes) })
	if errors.Is(err, brain.Damaged) || errors.Is(err, brain.NotSetUp) {
		report.addFailure(err)
		err = nil
	}
	for _, problem := range notes.Problems {
		// Whether the folder is away has just been seen afresh. The first release stored that with no kind or cause.
		mayBeAway := problem.Cause == "" && problem.Path == store.Brain && !report.Running
		if problem.Kind != brain.FolderAway && !mayBeAway {
			report.addProblem(problem)
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b brain.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return report, err
}

func newStatus(store state.Store) Status {
	return Status{
		Brain: store.Brain, Repository: store.Repository(), Config: store.ConfigPath(),
		Remotes: []RemoteStatus{}, Problems: []brain.Problem{}, Held: []Secret{}, Conflicts: []Conflict{},
		Rejected: []RecentRejection{}, CoreFields: []CoreField{}, Pins: []Pin{}, Ledgers: []Ledger{}, Advice: []string{},
		Local: []LocalFile{}, Losses: []Loss{}, Growing: []Growth{}, Stores: []HermesStore{}, named: map[string]bool{},
	}
}

// addProblem keeps the first that is said of a path.
func (s *Status) addProblem(problem brain.Problem) {
	if !s.named[problem.Path] {
		s.named[problem.Path] = true
		s.Problems = append(s.Problems, problem)
	}
}

// addFailure adds a problem with the whole brain.
func (s *Status) addFailure(err error) {
	problem := brain.ProblemOf(err)
	problem.Path = s.Brain
	s.addProblem(problem)
}

// addService returns the freshest notes there are.
func (s *Status) addService(store state.Store) state.Notes {
	installation, installed := store.Installation()
	if s.Installed = installed; installed {
		if problem := installation.Problem(store.Brain); problem != "" {
			s.addProblem(brain.NewProblem(brain.ServiceFault, installation.Binary, problem, ""))
		}
	}
	live, answered := control.Ask(store)
	if !answered {
		s.PassedOver = store.Exemption() == state.NotExempt && control.Answers(store.Home().Service())
		return store.Notes()
	}
	s.Running = live.Watching
	if live.Polling != "" {
		s.Advice = append(s.Advice, live.Polling)
	}
	if live.Version != version.String() {
		s.Advice = append(s.Advice, fmt.Sprintf("the running service is version %s and this is %s; restart it, as with: relic-sync service install",
			live.Version, version.String()))
	}
	if live.Brain != store.Brain && store.Brain != "" {
		s.addProblem(brain.NewProblem(brain.ServiceFault, live.Brain, "the service still looks for the brain there", "to have it follow, run: relic-sync sync"))
	}
	return live.Notes
}

func (s *Status) addHistory(b Brain, view *history.View, notes state.Notes) error {
	head, err := view.Repo.ReadCommit(view.Stands.Head)
	if err != nil {
		return err
	}
	s.Head, s.LastChange, s.Profile = view.Stands.Head, head.Time, view.Rules.Profile()
	s.Advice = append(s.Advice, profile.Warnings(view.Rules)...)
	since := time.Now().Add(-recentAge)
	return errors.Join(s.addConflicts(view, notes), s.addFolder(b), s.addAhead(view), s.addHeld(view), s.addRejections(view, since),
		s.addLosses(view, since), s.addCoreFields(view), s.addPins(view), s.addLedgers(view), s.addStores(view), s.addGrowing(view),
		s.adviseProfile(view))
}

func (s *Status) addFolder(b Brain) error {
	if lost, _ := b.FolderLost(); lost {
		s.addFailure(folder.Away(b.Folder()))
		return nil
	}
	return b.preview(func(preview *intake.Preview) error {
		err := s.addLocal(preview)
		if !s.Running && s.PausedUntil == nil {
			err = cmp.Or(err, s.addUnsaved(preview))
		}
		if err != nil {
			s.addFailure(history.Advise(err))
		}
		return nil
	})
}

func (s *Status) addLocal(preview *intake.Preview) error {
	inventory, err := preview.Inventory()
	if err != nil {
		return err
	}
	s.Local = append(s.Local, inventory.Local...)
	left, err := preview.LeftToGit()
	s.Conflicts = slices.DeleteFunc(s.Conflicts, func(conflict Conflict) bool { return slices.Contains(left, conflict.Copy) })
	if len(left) > 0 {
		s.Advice = append(s.Advice, fmt.Sprintf("another laptop has other versions of files that Relic's clone supplies here, "+
			"and they are left to git pull: %s", plain.Some(left)))
	}
	return err
}

func (s *Status) addUnsaved(preview *intake.Preview) error {
	changes, problems, err := preview.Unsaved(position.WholeBrain)
	s.Unsaved = len(changes)
	for _, problem := range problems {
		s.addProblem(problem)
	}
	return err
}

func (s *Status) addAhead(view *history.View) error {
	for i, entry := range s.Remotes {
		remote, err := view.Repo.Remote(gitstore.RemoteConfig{Name: entry.Name, URL: entry.URL})
		if err != nil {
			s.Remotes[i].Error = err.Error()
			continue
		}
		tip, err := remote.Tip()
		if err != nil {
			return err
		}
		divergence, err := view.Repo.Compare(view.Stands.Head, tip)
		if err != nil {
			return err
		}
		s.Remotes[i].Ahead = len(divergence.Ours)
	}
	return nil
}

func (s *Status) addHeld(view *history.View) error {
	secrets, err := view.Repo.HeldSecrets(view.Position, view.Config.AllowedSecrets)
	for _, secret := range secrets {
		s.Held = append(s.Held, secret)
		if secret.IsRefused() {
			s.addProblem(brain.NewProblem(brain.Unsyncable, secret.Path, secret.Kind+", so the file is not synced", history.RefusedCure))
			continue
		}
		cause := fmt.Sprintf("line %d looks like a credential (%s), so the file is not synced", secret.Line, secret.Kind)
		s.addProblem(brain.NewProblem(brain.WouldExpose, secret.Path, cause, "run relic-sync secrets redact, or relic-sync secrets allow"))
	}
	for path := range view.Held {
		s.addProblem(brain.NewProblem(brain.WouldExpose, path,
			"its change goes with a file that has a credential, and is synced when that is", "see: relic-sync secrets list"))
	}
	return err
}

func (s *Status) addRejections(view *history.View, since time.Time) error {
	rejections, err := view.Repo.RecentRejections(view.Rejections, since, rejectionsListed)
	for _, rejection := range rejections {
		s.Rejected = append(s.Rejected, RecentRejection{rejection.ID, rejection.Time, rejection.Path, rejection.Reason, rejection.OwnerAdvice()})
	}
	return err
}

func (s *Status) addLosses(view *history.View, since time.Time) error {
	losses, err := view.Losses(since)
	s.Losses = append(s.Losses, losses...)
	return err
}

func (s *Status) addGrowing(view *history.View) error {
	growing, err := doctor.Growing(view)
	for _, file := range growing {
		advice, cure := doctor.GrowthAdvice(file)
		s.Growing, s.Advice = append(s.Growing, file), append(s.Advice, advice+"; "+cure)
	}
	return err
}

func (s *Status) adviseProfile(view *history.View) error {
	advice, cure, err := doctor.HomeAdvice(view)
	if advice != "" {
		s.Advice = append(s.Advice, advice+"; "+cure)
	}
	return err
}
