package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseEmpty catches an unset shell variable, which would otherwise mean the current folder, the whole brain, or now.
func refuseEmpty(command *cobra.Command, args []string) (err error) {
	if command.Name() == cobra.ShellCompRequestCmd {
		return nil
	}
	if slices.Contains(args, "") {
		return errors.New("an argument is empty; give it a value, or leave it out")
	}
	command.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}

var (
	// addressPattern is narrower than what a remote may be, since a folder's name may have a colon.
	addressPattern = regexp.MustCompile(`^([A-Za-z][\w+]+://|[\w.-]+@[\w.-]+:)`)
	loginPattern   = regexp.MustCompile(`(?i)https?://([^/]+)@`)
)

// localPath is absolute for a place that the user might confuse with a remote.
func localPath(path string) (string, error) {
	if addressPattern.MatchString(path) {
		return "", usagef("%s is an address, where a file or folder belongs; to join a remote: relic-sync init FOLDER --remote ADDRESS", path)
	}
	return absolute(path)
}

// hideLogins takes the logins of the command line's addresses out of text. A token need not have a shape that we know,
// and an address in the wrong place is quoted by the error.
func hideLogins(text string, commandLine []string) string {
	for _, word := range commandLine {
		if match := loginPattern.FindStringSubmatch(word); match != nil {
			text = strings.ReplaceAll(text, "/"+match[1]+"@", "/")
		}
	}
	return text
}
