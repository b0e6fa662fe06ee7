package main

import (
	"slices"
	"strings"
	"time"

	"github.com/relic-sync/relic-sync/internal/app/diary"
	"github.com/relic-sync/relic-sync/internal/app/when"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/spf13/cobra"
)

// offeredIDs is how many of the newest commits or rejections the shell offers.
const offeredIDs = 30

// completePaths offers the files and folders of the brain, a level at a time.
func (a *app) completePaths(_ *cobra.Command, _ []string, typed string) (paths []string, directive cobra.ShellCompDirective) {
	view, err := a.view()
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	defer view.Close()
	dir := typed[:strings.LastIndexByte(typed, '/')+1]
	directive = cobra.ShellCompDirectiveDefault
	_ = view.Files().Walk(strings.TrimSuffix(dir, "/"), func(path string, _ brain.File) error {
		if !strings.HasPrefix(path, typed) || path == brain.RulesPath || path != plain.Line(path) {
			return nil
		}
		if slash := strings.IndexByte(path[len(dir):], '/'); slash >= 0 {
			path, directive = path[:len(dir)+slash+1], cobra.ShellCompDirectiveNoSpace
		}
		paths = append(paths, path)
		return nil
	})
	return slices.Compact(paths), directive
}

func (a *app) completeCommits(*cobra.Command, []string, string) (ids []string, directive cobra.ShellCompDirective) {
	if view, err := a.view(); err == nil {
		defer view.Close()
		for event, err := range diary.Log(view, diary.Filter{}) {
			if err != nil || len(ids) == offeredIDs {
				break
			}
			ids = append(ids, cobra.CompletionWithDesc(event.Commit.Short(), event.Summary))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (a *app) completeRejections(*cobra.Command, []string, string) (ids []string, directive cobra.ShellCompDirective) {
	if view, err := a.view(); err == nil {
		defer view.Close()
		rejections, _ := view.Repo.RecentRejections(view.Rejections, time.Time{}, offeredIDs)
		for _, rejection := range rejections {
			ids = append(ids, cobra.CompletionWithDesc(rejection.ID, plain.Line(rejection.Headline())))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// addWhenFlag adds a flag that takes a commit or a time.
func (a *app) addWhenFlag(command *cobra.Command, value *string, name, usage string) {
	command.Flags().StringVar(value, name, "", usage+": "+when.Examples)
	_ = command.RegisterFlagCompletionFunc(name, a.completeCommits)
}
