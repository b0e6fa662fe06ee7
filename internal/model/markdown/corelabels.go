package markdown

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/relic-sync/relic-sync/internal/model/profile"
)

// language has one language's labels for each field, parted by commas.
type language struct {
	name, mission, preferredName string
	// settings are not core, though they may stand under the heading of a field that is.
	settings string
}

var languages = []language{
	{ // English
		name:          "name, my name, agent name, AI name",
		mission:       "mission, core mission, my mission, mission statement",
		preferredName: "preferred name, preferredName, call me, what to call them, what to call me, what to call you, what should the AI call you",
		settings:      "timezone, time zone, language",
	},
	{ // Simplified Chinese
		name:          "名字, 名称, 姓名, 我的名字",
		mission:       "使命, 核心使命, 我的使命",
		preferredName: "称呼, 怎么称呼, 如何称呼",
		settings:      "时区, 语言",
	},
	{ // Traditional Chinese
		name:          "名字, 名稱, 姓名, 我的名字",
		mission:       "使命, 核心使命, 我的使命",
		preferredName: "稱呼, 怎麼稱呼, 如何稱呼",
		settings:      "時區, 語言",
	},
	{ // Japanese
		name:          "名前, お名前, なまえ, 氏名, 私の名前, エージェント名",
		mission:       "使命, ミッション, コアミッション, 私の使命",
		preferredName: "呼び方, 呼び名, 呼びかた, 呼称",
		settings:      "タイムゾーン, 言語",
	},
	{ // Korean
		name:          "이름, 성명, 내 이름, 나의 이름, 에이전트 이름",
		mission:       "사명, 미션, 임무, 핵심 사명, 핵심 미션, 핵심 임무",
		preferredName: "호칭, 선호하는 호칭, 선호하는 이름, 부르는 이름, 부를 이름",
		settings:      "시간대, 언어",
	},
	{ // Spanish
		name:          "nombre, mi nombre, nombre del agente",
		mission:       "misión, mision, mi misión, misión principal, misión central",
		preferredName: "nombre preferido, llámame, cómo llamarle, cómo llamarlo, cómo llamarla, cómo llamarles, cómo llamarte, cómo llamarme",
		settings:      "zona horaria, idioma",
	},
	{ // Russian
		name:          "имя, моё имя, мое имя, имя агента",
		mission:       "миссия, моя миссия, основная миссия, главная миссия",
		preferredName: "обращение, как обращаться, как называть, предпочитаемое имя, предпочтительное имя",
		settings:      "часовой пояс, язык",
	},
	{ // French
		name:          "nom, prénom, mon nom, nom de l'agent",
		mission:       "mission, ma mission, mission principale",
		preferredName: "nom préféré, nom d'usage, appelle-moi, comment l'appeler, comment m'appeler, comment t'appeler, comment vous appeler",
		settings:      "fuseau horaire, langue",
	},
	{ // German
		name:          "Name, mein Name, Agentenname",
		mission:       "Mission, meine Mission, Kernmission, Kernauftrag",
		preferredName: "Anrede, Rufname, bevorzugter Name, nenn mich",
		settings:      "Zeitzone, Sprache",
	},
	{ // Portuguese
		name:          "nome, meu nome, nome do agente",
		mission:       "missão, minha missão, missão principal",
		preferredName: "nome preferido, como chamar, como me chamar, como te chamar",
		settings:      "fuso horário, idioma",
	},
	{ // Italian
		name:          "nome, il mio nome, nome dell'agente",
		mission:       "missione, la mia missione, missione principale",
		preferredName: "nome preferito, chiamami, come chiamarlo, come chiamarla, come chiamarmi, come chiamarti",
		settings:      "fuso orario, lingua",
	},
}

// The questions of Relic's templates.
var (
	callYouQuestion = regexp.MustCompile(`(?i)what should the ai call you[?？]|(?:ai *)?怎么称呼你[?？]`)
	aboutTheAI      = regexp.MustCompile(`\bAI\b`)
	aboutAMission   = regexp.MustCompile(`(?i)\b(?:ai|agent|assistant|mission|purpose|exist)\b|目的|使命|存在`)
)

var labels = sync.OnceValue(indexLabels)

// labelIndex is the table of languages, as lookUp wants it.
type labelIndex struct {
	core     map[string]profile.CoreField
	settings map[string]bool
	// keywords has the longest word of each core label.
	keywords map[string]bool
}

func indexLabels() labelIndex {
	index := labelIndex{map[string]profile.CoreField{}, map[string]bool{}, map[string]bool{}}
	names := func(list string) []string { return labelNames(strings.ReplaceAll(list, ",", "/")) }
	for _, l := range languages {
		for field, list := range map[profile.CoreField]string{profile.Name: l.name, profile.Mission: l.mission, profile.PreferredName: l.preferredName} {
			for _, name := range names(list) {
				index.core[name] = field
				index.keywords[slices.MaxFunc(strings.Fields(name), func(a, b string) int { return cmp.Compare(len(a), len(b)) })] = true
			}
		}
		for _, name := range names(l.settings) {
			index.settings[name] = true
		}
	}
	return index
}

func coreFieldOf(label string) profile.CoreField {
	if !hasKeyword(label) {
		return ""
	}
	return lookUp(label, labels().core)
}

// hasKeyword spares nearly every line the cost of lookUp.
func hasKeyword(label string) bool {
	keywords, word := labels().keywords, make([]byte, 0, longestLabel)
	for _, r := range label {
		switch {
		case unicode.IsLetter(r):
			word = utf8.AppendRune(word, unicode.ToLower(r))
		case len(word) > 0 && keywords[string(word)]:
			return true
		default:
			word = word[:0]
		}
	}
	return keywords[string(word)]
}
