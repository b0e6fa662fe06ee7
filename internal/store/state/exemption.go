package state

import (
	"os"
	"path/filepath"

	"github.com/relic-sync/relic-sync/internal/platform/disk"
)

const exemptionName = "unserved"

// Exemption takes one brain out of the laptop's service, as stopping or removing its own service did in the first release.
type Exemption string

// The exemptions. Stopped lasts until the service starts again.
const (
	NotExempt   Exemption = ""
	Stopped     Exemption = "stopped"
	Uninstalled Exemption = "uninstalled"
)

// Exemption is NotExempt if it cannot be read.
func (s Store) Exemption() Exemption {
	text, _ := s.Read(exemptionName)
	return Exemption(text)
}

// Exempt records it. A running service lets go of the brain only when it is asked to.
func (s Store) Exempt(exemption Exemption) error {
	if exemption == NotExempt {
		return disk.IgnoreMissing(os.Remove(filepath.Join(s.Path, exemptionName)))
	}
	return s.Write(exemptionName, []byte(exemption))
}

// EndStop lifts the exemption if it is Stopped.
func (s Store) EndStop() error {
	if s.Exemption() != Stopped {
		return nil
	}
	return s.Exempt(NotExempt)
}
