package brain

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAProblemsMessageHasItsCauseAndCure(t *testing.T) {
	for message, parts := range map[string][2]string{
		"it is gone":                       {"it is gone", ""},
		"it is gone; plug it in":           {"it is gone", "plug it in"},
		"it is gone. Plug it in":           {"it is gone", "Plug it in"},
		"it is gone.\nPlug it in":          {"it is gone.", "Plug it in"},
		"they differ:\n  name\nChoose one": {"they differ:\n  name", "Choose one"},
	} {
		assert.EqualError(t, NewProblem(FolderAway, "", parts[0], parts[1]), message)
	}
}

func TestAProblemIsFoundInAWrappedError(t *testing.T) {
	err := fmt.Errorf("remote usb: %w", NewProblem(DiskFull, "a.md", "no space", "free some"))
	assert.ErrorIs(t, err, DiskFull)
	assert.NotErrorIs(t, err, Damaged)
	assert.Equal(t, Problem{"a.md", "remote usb: no space; free some", DiskFull, "no space", "free some"}, ProblemOf(err))
	assert.Equal(t, Problem{Message: "odd", Cause: "odd"}, ProblemOf(errors.New("odd")))
}
