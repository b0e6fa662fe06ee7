package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// runEditor lets the person edit text in a private file with this name, and gives the result to use.
// If anything fails, a changed file is kept and the error names it.
func (c *cli) runEditor(name string, text []byte, use func(edited []byte) error) error {
	dir, err := os.MkdirTemp("", "relic-sync-edit-")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, portableName(name))
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	err = c.openEditor(path)
	edited, readErr := os.ReadFile(path)
	if err = cmp.Or(err, readErr); err == nil {
		err = use(edited)
	}
	if err != nil && readErr == nil && !bytes.Equal(edited, text) {
		return fmt.Errorf("%w\nYour text is kept in %s", err, path)
	}
	_ = os.RemoveAll(dir)
	return err
}

// portableName keeps what editors choose their mode by, and drops what a shell or Windows would trip over.
func portableName(name string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`<>:"\|?*%^&!`, r) {
			return '_'
		}
		return r
	}, filepath.Base(name))
}

func (c *cli) openEditor(path string) error {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")))
	if editor == "" {
		if !c.canAsk() {
			return errors.New("there is no terminal to edit on; set EDITOR to the program to use")
		}
		editor = defaultEditor()
	}
	// A program's path may have spaces; anything else is a command line, as git takes it.
	command := exec.Command(editor, path)
	if _, err := exec.LookPath(editor); err != nil {
		command = shellCommand(editor, path)
	}
	command.Stdin, command.Stdout, command.Stderr = c.in, c.out, c.errOut
	if err := command.Run(); err != nil {
		return fmt.Errorf("the editor %q failed (%w), so nothing was changed; set EDITOR to the program to use", editor, err)
	}
	return nil
}
