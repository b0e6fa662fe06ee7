package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/stretchr/testify/assert"
)

func TestOnlyASlowStepShowsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said strings.Builder
		d, _ := (&cli{errOut: &said}).observe()
		time.Sleep(time.Minute)
		d.Progress("Receiving", 1, 24)
		d.Progress("Sending", 1, 9)
		time.Sleep(quickWork)
		d.Progress("Sending", 5, 9)
		assert.Equal(t, "Sending: 5 of 9\n", said.String())
	})
}

func TestACommandWarnsOnce(t *testing.T) {
	var said strings.Builder
	c := &cli{errOut: &said}
	for range 2 {
		d, _ := c.observe()
		d.Event(app.Event{Kind: app.ProblemEvent, Text: "a link"})
	}
	assert.Equal(t, 1, strings.Count(said.String(), "a link"))
}
