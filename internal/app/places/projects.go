package places

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/checkout"
)

const (
	// longestDashed is where Claude Code cuts a project's name, and adds a sum.
	longestDashed = 200
	// transcriptsTried and transcriptHead bound the search for a session's folder, which its first events give.
	transcriptsTried = 8
	transcriptHead   = 4 << 20
)

// claudeProject finds the path that Claude Code has turned into the name of kept. That is the top of the checkout, so
// a session may have run below it. Transcripts are deleted after a month, and memory is not.
func claudeProject(kept string) string {
	name := filepath.Base(kept)
	sessions := sessionFolders(kept)
	for _, session := range sessions {
		for path := session; path != filepath.Dir(path); path = filepath.Dir(path) {
			if strings.EqualFold(dashed(path), name) {
				return path
			}
		}
	}
	root := string(filepath.Separator)
	if drive := name[:1] + ":"; filepath.VolumeName(drive) != "" {
		root = drive + root
	}
	if found := undash(root, name); found != "" || len(sessions) == 0 {
		return found
	}
	return sessions[0]
}

// claudeSession need not find the folder there: Claude Code makes it only after the start.
func claudeSession(projects, dir string) map[string]string {
	paths := []string{dir}
	if around := checkout.Around(disk.OS, dir); around != nil {
		paths = append(paths, around.FirstRoot())
	}
	found := map[string]string{}
	for _, path := range paths {
		if name := dashed(path); len(name) <= longestDashed {
			found[filepath.Join(projects, name)] = path
		}
	}
	return found
}

// dashed has a dash for each UTF-16 unit that is no ASCII letter or digit.
func dashed(path string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(path)) {
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	return string(name)
}

// undash looks below path for the one folder that has this name when dashed.
func undash(path, name string) (found string) {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		if rest, fits := strings.CutPrefix(name, dashed(below)); !fits || rest != "" && rest[0] != '-' || !isFolder(below) {
			continue
		} else if rest != "" {
			below = undash(below, name)
		}
		if below != "" && found != "" {
			return ""
		} else if below != "" {
			found = below
		}
	}
	return found
}

// sessionFolders takes nothing from the transcripts but where each session began.
func sessionFolders(kept string) (folders []string) {
	entries, _ := os.ReadDir(kept)
	for _, entry := range entries {
		if entry.Type().IsRegular() && filepath.Ext(entry.Name()) == ".jsonl" && len(folders) < transcriptsTried {
			if folder := sessionFolder(filepath.Join(kept, entry.Name())); filepath.IsAbs(folder) {
				folders = append(folders, filepath.Clean(folder))
			}
		}
	}
	return folders
}

func sessionFolder(transcript string) string {
	file, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	var event struct {
		Folder string `json:"cwd"`
	}
	for events := json.NewDecoder(io.LimitReader(file, transcriptHead)); event.Folder == "" && err == nil; {
		err = events.Decode(&event)
	}
	return event.Folder
}

func geminiProject(kept string) string {
	root, _ := os.ReadFile(filepath.Join(kept, ".project_root"))
	if project := strings.TrimSpace(text.Of(root)); filepath.IsAbs(project) {
		return filepath.Clean(project)
	}
	var registry struct {
		Slugs map[string]string `json:"projects"`
	}
	data, _ := os.ReadFile(filepath.Join(kept, "..", "..", "projects.json"))
	_ = json.Unmarshal([]byte(text.Of(data)), &registry) // Without it the project is known by its folder's name.
	for project, slug := range registry.Slugs {
		if slug == filepath.Base(kept) && filepath.IsAbs(project) {
			return filepath.Clean(project)
		}
	}
	return ""
}

func geminiSession(projects, dir string) map[string]string {
	for _, kept := range foldersIn(projects) {
		if project := geminiProject(kept); project != "" && disk.SamePath(project, dir) {
			return map[string]string{kept: project}
		}
	}
	return nil
}
