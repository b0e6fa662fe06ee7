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

// optional returns an argument, or "" if there are not that many.
func optional(args []string, index int) string {
	if index < len(args) {
		return args[index]
	}
	return ""
}

// offer has the shell complete a flag with these words.
func offer(command *cobra.Command, flag string, words ...string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

var loginPattern = regexp.MustCompile(`(?i)https?://([^/]+)@`)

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
