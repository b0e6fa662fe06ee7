package markdown

import (
	"regexp"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/profile"
)

var coreLabels = map[string]profile.CoreField{
	"name": profile.Name, "my name": profile.Name, "agent name": profile.Name, "ai name": profile.Name,
	"名字": profile.Name, "名称": profile.Name, "姓名": profile.Name, "我的名字": profile.Name,

	"mission": profile.Mission, "core mission": profile.Mission, "my mission": profile.Mission,
	"mission statement": profile.Mission, "使命": profile.Mission, "核心使命": profile.Mission, "我的使命": profile.Mission,

	"preferred name": profile.PreferredName, "preferredname": profile.PreferredName, "call me": profile.PreferredName,
	"what to call them": profile.PreferredName, "what to call me": profile.PreferredName,
	"what to call you": profile.PreferredName, "what should the ai call you": profile.PreferredName,
	"称呼": profile.PreferredName, "怎么称呼": profile.PreferredName, "如何称呼": profile.PreferredName,
}

// nonCoreLabels are fields that are not core, though they may stand under the heading of one.
var nonCoreLabels = map[string]bool{"timezone": true, "time zone": true, "时区": true, "language": true, "语言": true}

var (
	callYouQuestion = regexp.MustCompile(`(?i)what should the ai call you[?？]|(?:ai *)?怎么称呼你[?？]`)
	aboutTheAI      = regexp.MustCompile(`\bAI\b`)
	aboutAMission   = regexp.MustCompile(`(?i)\b(?:ai|agent|assistant|mission|purpose|exist)\b|目的|使命|存在`)
)

// mayBeCore spares nearly every line the cost of lookUp.
func mayBeCore(label string) bool {
	return containsAny(strings.ToLower(label), "name", "mission", "call", "名", "使命", "称呼")
}
