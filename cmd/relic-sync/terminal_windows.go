package main

import (
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// understandsColour turns on escape sequences, which the older console has off.
func understandsColour(terminal io.Writer) bool {
	file, ok := terminal.(*os.File)
	if !ok {
		return false
	}
	var mode uint32
	handle := windows.Handle(file.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
