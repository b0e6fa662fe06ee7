// Package rig runs the real binary on laptops in a scratch folder, for the benchmark and the live run.
// Neither can go on after an error, so its functions fail by Check, and Try catches that.
package rig

import (
	"fmt"
	"time"
)

type failure struct{ error }

// Check ends the work of the nearest Try if err is not nil.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must is Check for a call that has a result.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Try returns the error that stopped work, if any.
func Try(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failed, ours := cause.(failure)
			if !ours {
				panic(cause)
			}
			err = failed.error
		}
	}()
	work()
	return nil
}

// Await returns as soon as the condition holds, and fails after five minutes.
func Await(what string, condition func() bool) {
	for start := time.Now(); !condition(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 5*time.Minute {
			Check(fmt.Errorf("gave up waiting for %s", what))
		}
	}
}
