//go:build !linux

package isolate

import (
	"errors"
	"os/exec"
)

func cutOff(*exec.Cmd) error { return errors.ErrUnsupported }

func raiseLoopback() error { return errors.ErrUnsupported }
