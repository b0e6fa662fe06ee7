//go:build !windows

package main

import "io"

func understandsColour(io.Writer) bool { return true }
