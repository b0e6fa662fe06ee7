package disk

import (
	"errors"
	"io/fs"
)

// Mover has the single steps that a swap is built from.
// Exchange and Link fail with errors.ErrUnsupported on a filesystem without them.
type Mover interface {
	Exchange(a, b string) error
	Link(from, to string) error
	Rename(from, to string) error
	RenameNew(from, to string) error
	Remove(name string) error
}

// SwapWith implements Dir.Swap in the best way that the filesystem allows. The name staged only ever holds the new
// file. An interruption, or a failure to undo a step, can leave
//   - the new file at displaced and target untouched, just before an exchange;
//   - the new file at staged and the old one at both target and displaced, just after a link;
//   - the new file at staged, the old one at displaced and none at target, where there are no links.
func SwapWith(mover Mover, staged, target, displaced string) error {
	if err := mover.RenameNew(staged, displaced); err != nil {
		return err
	}
	err := mover.Exchange(displaced, target)
	if err == nil {
		return nil
	}
	if undo := mover.RenameNew(displaced, staged); undo != nil {
		return undo
	}
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return swapByLink(mover, staged, target, displaced)
}

func swapByLink(mover Mover, staged, target, displaced string) error {
	err := mover.Link(target, displaced)
	if errors.Is(err, errors.ErrUnsupported) {
		return swapAside(mover.RenameNew, staged, target, displaced)
	}
	if err != nil {
		return err
	}
	if err := mover.Rename(staged, target); err != nil {
		return errors.Join(err, mover.Remove(displaced))
	}
	return nil
}

func swapAside(renameNew func(from, to string) error, staged, target, displaced string) error {
	if err := renameNew(target, displaced); err != nil {
		return err
	}
	err := renameNew(staged, target)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return errors.Join(err, renameNew(displaced, target))
}
