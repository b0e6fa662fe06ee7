package main

import (
	"os"

	"github.com/kardianos/service"
)

// detected is one of the library's init systems, taken to be this machine's.
type detected struct{ service.System }

func (detected) Detect() bool { return true }

// A script that sets PRETEND_SYSTEMD brings a systemctl of its own.
func init() {
	for _, system := range service.AvailableSystems() {
		if system.String() == "linux-systemd" && os.Getenv("PRETEND_SYSTEMD") != "" {
			service.ChooseSystem(detected{system})
		}
	}
}
