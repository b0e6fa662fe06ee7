package state

import (
	"encoding/json"
	"time"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

// dutyName is a file of its own, since earlier releases refuse a config with a setting that they do not know.
const dutyName = "duty.json"

// Duty says whether the owner has called the guard off. With the zero Duty it is at work.
type Duty struct {
	// PausedSince and PausedUntil are set from the start of a pause until the writer ends it, which may be after its time.
	PausedSince time.Time `json:"paused_since,omitzero"`
	PausedUntil time.Time `json:"paused_until,omitzero"`
	// Left is set from leave until init, and Returning from then until the writer has taken the folder up.
	Left      bool `json:"left,omitempty"`
	Returning bool `json:"returning,omitempty"`
}

// PauseEnd is when a pause of this length runs out: at a whole second, so that it can be printed and typed.
func PauseEnd(start time.Time, length time.Duration) time.Time {
	return start.Add(length + time.Second - 1).Truncate(time.Second)
}

// HasPause reports whether there is a pause that the writer has not ended.
func (d Duty) HasPause() bool { return !d.PausedUntil.IsZero() }

// IsPaused reports whether a pause holds at this moment.
func (d Duty) IsPaused(now time.Time) bool { return now.Before(d.PausedUntil) }

// Duty reads whether the guard is called off. If the file makes no sense, it is not.
func (s Store) Duty() (duty Duty, err error) {
	data, err := s.Read(dutyName)
	if err == nil && json.Unmarshal(data, &duty) != nil {
		duty = Duty{}
	}
	return duty, disk.IgnoreMissing(err)
}

// SaveDuty durably replaces the duty. Only the holder of the lock calls it.
func (s Store) SaveDuty(duty Duty) error {
	data, err := json.Marshal(duty)
	if err != nil {
		return err
	}
	return s.Write(dutyName, data)
}

// IsLeft reports whether the owner has left the brain.
func (s Store) IsLeft() bool {
	duty, _ := s.Duty() // Whoever goes on to work on the brain reads it again, and fails.
	return duty.Left
}

// RefuseLeft fails with brain.Left if the owner has left the brain.
func (s Store) RefuseLeft() error {
	if !s.IsLeft() {
		return nil
	}
	return brain.NewProblem(brain.Left, s.Brain, s.Brain+" was left, so relic-sync no longer guards or syncs it",
		"to take it up again, with its history: relic-sync init "+plain.Quote(s.Brain))
}
