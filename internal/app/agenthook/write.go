package agenthook

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"github.com/relic-sync/relic-sync/internal/store/history"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"golang.org/x/text/unicode/norm"
)

const (
	pointerAdvice = `A pointer such as "the key is in $MY_API_KEY" may replace it; removing that line is always allowed.`
	secretsListed = 5
)

func (h Hook) beforeWrite(e event) (Answer, error) {
	index := slices.IndexFunc(h.Host.tools, func(t tool) bool { return t.name == e.Tool })
	var input toolInput
	// The host refuses a malformed call by itself.
	if index < 0 || json.Unmarshal(e.ToolInput, &input) != nil || input.Path == "" {
		return Answer{}, nil
	}
	file, err := filepath.Abs(Locate(e.Cwd, input.Path))
	if err != nil {
		return Answer{}, err
	}
	file = disk.Resolve(file)
	store, found := h.Home.Enclosing(file)
	if !found {
		return Answer{}, nil
	}
	if info, err := os.Stat(file); err == nil && (!info.Mode().IsRegular() || info.Size() > brain.MaxFileSize) {
		return Answer{}, nil
	}
	old, err := os.ReadFile(file)
	if disk.IgnoreMissing(err) != nil {
		return Answer{}, err
	}
	next, known := h.Host.tools[index].apply(input, old)
	if !known {
		return Answer{}, nil
	}
	path, _ := disk.Relative(store.Brain, file)
	// The guard never sees these: without its marker it pauses, and it reads the rules from the history.
	if path == brain.OwnDir+"/id" || path == brain.RulesPath {
		return h.Host.deny("relic-sync guards this brain, and stopped this write because " + path +
			" is its own file. The file is unchanged.\nInstead: Keep notes outside " + brain.OwnDir + "/."), nil
	}
	answer, err := h.judge(store, norm.NFC.String(path), old, next)
	return answer, history.Advise(err)
}

func (h Hook) judge(store state.Store, path string, old, next []byte) (Answer, error) {
	preview, err := intake.OpenPreview(store)
	if err != nil {
		return Answer{}, err
	}
	defer preview.Close()
	forecast, judged, err := preview.Write(path, next)
	if err != nil || !judged {
		return Answer{}, err
	}
	if !forecast.Rejected {
		return h.warnOfSecrets(forecast.Secrets), nil
	}
	fault := plain.Line(history.NewRejection(forecast.Verdict, forecast.Old, forecast.New).Headline())
	// With no service running, an earlier illegal change can stay on disk for long. An addition is not to blame for it.
	if len(old) > 0 && text.OnlyAdds(lineKeys(old), lineKeys(next)) {
		if earlier, _, err := preview.Write(path, old); err != nil {
			return Answer{}, err
		} else if earlier.Rejected {
			return h.Host.warn("relic-sync will put back an earlier change to this file. " + fault), nil
		}
	}
	return h.Host.deny(fmt.Sprintf("relic-sync guards this brain, and stopped this write because it breaks a rule. The file is unchanged.\n%s\nInstead: %s",
		fault, plain.Line(forecast.Advice))), nil
}

func lineKeys(data []byte) []string {
	var keys []string
	for line := range strings.Lines(text.Of(data)) {
		keys = append(keys, text.Key(line))
	}
	return keys
}

func (h Hook) warnOfSecrets(secrets []history.Secret) Answer {
	if len(secrets) == 0 {
		return Answer{}
	}
	return h.Host.warn("relic-sync: this write adds what looks like a credential, and a file does not sync while it has one: " +
		secretPlaces(secrets) + ". " + pointerAdvice)
}

func secretPlaces(secrets []history.Secret) string {
	var places []string
	for _, secret := range secrets[:min(len(secrets), secretsListed)] {
		places = append(places, plain.Line(secret.String()))
	}
	if rest := len(secrets) - len(places); rest > 0 {
		places = append(places, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(places, ", ")
}
