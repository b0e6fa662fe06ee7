package fault

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

func overrun(list []int) int { return list[1] }

func TestAPanicInAGroupReachesItsCallerWithItsPlace(t *testing.T) {
	finished := false
	err := Catch(func() error {
		var group Group
		group.Go(func() { overrun(nil) })
		group.Go(func() { finished = true })
		group.Wait()
		return nil
	})
	require.ErrorContains(t, err, "index out of range")
	require.ErrorContains(t, err, "(in fault.overrun:")
	require.True(t, finished)
}

func TestAnErrorPassesUnchanged(t *testing.T) {
	require.Same(t, io.EOF, Catch(func() error { return io.EOF }))
}
