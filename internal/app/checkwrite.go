package app

import (
	"fmt"
	"os"
	"strings"

	"github.com/relic-sync/relic-sync/internal/engine/intake"
	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/text"
	"github.com/relic-sync/relic-sync/internal/platform/disk"
	"golang.org/x/text/unicode/norm"
)

const (
	pointerAdvice = `A pointer such as "the key is in $MY_API_KEY" may replace it; removing that line is always allowed.`
	secretsListed = 5
)

// WriteCheck is what to tell an agent before a write. It is empty if the write is legal, or cannot be judged.
type WriteCheck struct {
	// Refusal has the rule that the write breaks, and the legal way. With a Warning the write may go ahead.
	Refusal, Warning string
}

// CheckWrite judges a write that an agent is about to make to file, an absolute path, and changes nothing.
// edit returns what the write would make of the file's bytes, if that can be told.
func (b Brain) CheckWrite(file string, edit func(old []byte) (next []byte, known bool)) (check WriteCheck, err error) {
	file = disk.Resolve(file)
	path, inside := disk.Relative(b.Folder(), file)
	if info, err := os.Stat(file); !inside || err == nil && (!info.Mode().IsRegular() || info.Size() > brain.MaxFileSize) {
		return check, nil
	}
	old, err := os.ReadFile(file)
	if disk.IgnoreMissing(err) != nil {
		return check, err
	}
	next, known := edit(old)
	if !known {
		return check, nil
	}
	// The guard never sees these: without its marker it pauses, and it reads the rules from the history.
	if path == brain.OwnDir+"/id" || path == brain.RulesPath {
		return refuseWrite(path+" is its own file", "Instead: Keep notes outside "+brain.OwnDir+"/."), nil
	}
	err = b.preview(func(preview *intake.Preview) error {
		check, err = judgeWrite(preview, norm.NFC.String(path), old, next)
		return err
	})
	return check, err
}

func judgeWrite(preview *intake.Preview, path string, old, next []byte) (WriteCheck, error) {
	forecast, judged, err := preview.Write(path, next)
	if err != nil || !judged {
		return WriteCheck{}, err
	}
	if !forecast.Rejected {
		return warnOfSecrets(forecast.Secrets), nil
	}
	fault := plain.Line(checked(forecast).Headline)
	// With no service running, an earlier illegal change can stay on disk for long. An addition is not to blame for it.
	if len(old) > 0 && text.OnlyAdds(lineKeys(old), lineKeys(next)) {
		if earlier, _, err := preview.Write(path, old); err != nil {
			return WriteCheck{}, err
		} else if earlier.Rejected {
			return WriteCheck{Warning: "relic-sync will put back an earlier change to this file. " + fault}, nil
		}
	}
	return refuseWrite("it breaks a rule", fault+"\nInstead: "+plain.Line(forecast.Advice)), nil
}

func refuseWrite(because, details string) WriteCheck {
	return WriteCheck{Refusal: "relic-sync guards this brain, and stopped this write because " + because + ". The file is unchanged.\n" + details}
}

func lineKeys(data []byte) (keys []string) {
	for line := range strings.Lines(text.Of(data)) {
		keys = append(keys, text.Key(line))
	}
	return keys
}

func warnOfSecrets(secrets []Secret) WriteCheck {
	if len(secrets) == 0 {
		return WriteCheck{}
	}
	return WriteCheck{Warning: "relic-sync: this write adds what looks like a credential, and a file does not sync while it has one: " +
		secretPlaces(secrets) + ". " + pointerAdvice}
}

func secretPlaces(secrets []Secret) string {
	var places []string
	for _, secret := range secrets[:min(len(secrets), secretsListed)] {
		places = append(places, plain.Line(secret.String()))
	}
	if rest := len(secrets) - len(places); rest > 0 {
		places = append(places, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(places, ", ")
}
