package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/plain"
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

// offeredIDs is how many of the newest commits or rejections the shell offers.
const offeredIDs = 30

// completePaths offers the files and folders of the brain, a level at a time.
func (c *cli) completePaths(_ *cobra.Command, _ []string, typed string) (paths []string, directive cobra.ShellCompDirective) {
	b, err := c.brain()
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	dir := typed[:strings.LastIndexByte(typed, '/')+1]
	files, _ := b.Files(strings.TrimSuffix(dir, "/"))
	for _, path := range files {
		if !strings.HasPrefix(path, typed) || path != plain.Line(path) {
			continue
		}
		if slash := strings.IndexByte(path[len(dir):], '/'); slash >= 0 {
			path, directive = path[:len(dir)+slash+1], cobra.ShellCompDirectiveNoSpace
		}
		paths = append(paths, path)
	}
	return slices.Compact(paths), directive
}

func (c *cli) completeCommits(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
	if b, err := c.brain(); err == nil {
		_ = b.Log(app.LogQuery{Limit: offeredIDs}, func(revision diary.Revision) error {
			ids = append(ids, cobra.CompletionWithDesc(revision.Commit.Short(), revision.Summary))
			return nil
		})
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (c *cli) completeRejections(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
	if b, err := c.brain(); err == nil {
		_ = b.Rejections(offeredIDs, func(rejection app.Rejection) error {
			ids = append(ids, cobra.CompletionWithDesc(rejection.ID, plain.Line(rejection.Headline())))
			return nil
		})
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (c *cli) completeRemotes(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	if b, err := c.brain(); err == nil {
		remotes, _ := b.Remotes()
		for _, remote := range remotes {
			names = append(names, remote.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// addWhenFlag adds a flag that takes a commit or a time.
func (c *cli) addWhenFlag(command *cobra.Command, value *string, name, usage string) {
	command.Flags().StringVar(value, name, "", usage+": "+when.Examples)
	_ = command.RegisterFlagCompletionFunc(name, c.completeCommits)
}
