package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// namedFiles is how many files a line of a summary names.
const namedFiles = 16

// printOutlook sums up which of a folder's files sync and which do not.
func (c *cli) printOutlook(outlook app.Outlook, kind string) {
	c.printSection("Profile", []statusLine{{"", kind}})
	c.printSection("Syncs", []statusLine{{"", describeSynced(outlook.Synced)}})
	c.printSection("Local", localLines(outlook.Local, namedFiles))
	c.printSection("Left out", lines(outlook.Problems, func(problem brain.Problem) statusLine {
		return statusLine{yellow, problem.Path + ": " + problem.Message}
	}))
}

// describeSynced names every file or, if there are many, what is at the top.
func describeSynced(files []string) string {
	if len(files) == 0 {
		return "no file yet"
	}
	names := files
	if len(files) > namedFiles {
		names = nil
		counts := map[string]int{}
		for _, file := range files {
			if top, _, isBelow := strings.Cut(file, "/"); isBelow {
				counts[top]++
			} else {
				names = append(names, file)
			}
		}
		for _, top := range slices.Backward(slices.Sorted(maps.Keys(counts))) {
			names = slices.Insert(names, 0, fmt.Sprintf("%s/ (%d)", top, counts[top]))
		}
	}
	return plain.Count(len(files), "file", "files") + ": " + plain.First(names, 2*namedFiles)
}

// localLines has a line for each reason, with up to limit paths.
func localLines(locals []app.LocalFile, limit int) (section []statusLine) {
	byReason := map[profile.Reason][]string{}
	for _, local := range locals {
		byReason[local.Reason] = append(byReason[local.Reason], local.Path)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		section = append(section, statusLine{"", fmt.Sprintf("%s: %s", reason, plain.First(byReason[reason], limit))})
	}
	if len(section) > 0 {
		section = append(section, statusLine{dim, "these stay on this laptop, and are not backed up; to sync one: relic-sync include PATH"})
	}
	return section
}
