package hermes

import (
	"regexp"
	"strconv"

	"github.com/relic-sync/relic-sync/internal/model/profile"
	"github.com/relic-sync/relic-sync/internal/model/text"
)

// ConfigPath is where a Hermes home has its settings.
const ConfigPath = "config.yaml"

// Limit is the Size past which Hermes adds nothing to the store at Path.
type Limit struct {
	Path string
	// Setting is its key under "memory" in the config.
	Setting    string
	Characters int
}

// Limits returns those that a config sets, or else Hermes's defaults. config may be nil.
func Limits(config []byte) []Limit {
	limits := []Limit{{profile.MemoryStore, "memory_char_limit", 2200}, {profile.UserStore, "user_char_limit", 1375}}
	for i, limit := range limits {
		// The keys are used nowhere else, so the YAML around them need not be understood.
		setting := regexp.MustCompile(`(?m)^[^#\n]*\b` + limit.Setting + `["']?:[ \t]*["']?(\d+)`)
		if match := setting.FindStringSubmatch(text.Of(config)); match != nil {
			limits[i].Characters, _ = strconv.Atoi(match[1]) // Too large a number gives the largest.
		}
	}
	return limits
}
