package page_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/relic-sync/relic-sync/internal/app"
	"github.com/relic-sync/relic-sync/internal/engine"
	"github.com/relic-sync/relic-sync/internal/store/state"
	"github.com/stretchr/testify/require"
)

const (
	token   = "ghp_" + "R8kq2Lw7Zp4Xn1Vb6Tc9Yd3Hf5Jm0Gs8Ae2U"
	day     = 24 * time.Hour
	hostile = `<img src=x onerror="document.title='ran'"> <script>document.title='ran'</script> ` +
		`[click](javascript:document.title='ran') ![pixel](http://127.0.0.1:9/pixel.png)`
)

// laptop has one brain, whose changes can be dated in the past.
type laptop struct {
	t            *testing.T
	home, folder string
	store        state.Store
}

type files map[string]string

// newLaptop sets a brain up, that long ago, and joins it to the hub if there is one.
func newLaptop(t *testing.T, machine, profile, hub string, age time.Duration, first files) laptop {
	l := laptop{t: t, home: t.TempDir(), folder: filepath.Join(t.TempDir(), "brain")}
	require.NoError(t, os.Mkdir(l.folder, 0o755))
	for path, text := range first {
		l.write(path, text)
	}
	home, err := state.HomeAt(l.home)
	require.NoError(t, err)
	l.store, err = home.FindOrCreate(l.folder)
	require.NoError(t, err)
	setup := engine.Setup{Machine: machine, Profile: profile}
	if hub != "" {
		setup.Remote = &app.Connection{Name: "nas", URL: hub}
	}
	l.at(age, func(e *engine.Engine) error { return e.Init(t.Context(), setup, nil) })
	return l
}

func (l laptop) at(age time.Duration, work func(*engine.Engine) error) {
	e, err := engine.Open(l.store, func() time.Time { return time.Now().Add(-age) })
	require.NoError(l.t, err)
	defer e.Close()
	require.NoError(l.t, work(e))
}

// syncAt needs the service to be stopped.
func (l laptop) syncAt(age time.Duration) {
	l.at(age, func(e *engine.Engine) error { return e.Sync(l.t.Context(), nil) })
}

// front opens the laptop as the commands do.
func (l laptop) front() app.Laptop {
	l.t.Setenv("RELIC_SYNC_HOME", l.home)
	opened, err := app.Open(app.Options{})
	require.NoError(l.t, err)
	return opened
}

func (l laptop) brain() app.Brain {
	b, err := l.front().Brain()
	require.NoError(l.t, err)
	return b
}

func (l laptop) sync() {
	_, err := l.brain().Sync(l.t.Context())
	require.NoError(l.t, err)
}

func (l laptop) path(name string) string { return filepath.Join(l.folder, name) }

// read gives "" for no file.
func (l laptop) read(name string) string {
	data, _ := os.ReadFile(l.path(name))
	return string(data)
}

func (l laptop) write(name, text string) {
	require.NoError(l.t, os.MkdirAll(filepath.Dir(l.path(name)), 0o755))
	require.NoError(l.t, os.WriteFile(l.path(name), []byte(text), 0o644))
}

func (l laptop) add(name, text string) { l.write(name, l.read(name)+text) }

func (l laptop) replace(name, old, next string) {
	require.Contains(l.t, l.read(name), old)
	l.write(name, strings.Replace(l.read(name), old, next, 1))
}

// own applies a change by the owner.
func (l laptop) own(plan app.Plan, err error) {
	require.NoError(l.t, err)
	defer plan.Close()
	_, err = plan.Apply(l.t.Context())
	require.NoError(l.t, err)
}

func entry(text, host string) string { return "- " + text + " [" + host + "] | Importance: medium\n" }

// small has a change for each memory, and nothing else.
func small(t *testing.T, memories ...string) laptop {
	l := newLaptop(t, "studio", "relic", "", day, files{"SOUL.md": english.soul, "MEMORY.md": english.memory})
	for _, memory := range memories {
		l.add("MEMORY.md", entry(memory, "Claude"))
		l.sync()
	}
	return l
}

// story is the words of a month in the life of a brain.
type story struct {
	soul, memory, project, plan string
	// The two laptops change word, in the plan, to ours and theirs.
	word, ours, theirs string
	style, wrong, said string
	memories           []string
}

var english = story{
	soul:    "# Soul\n\n## Name\n\nWren\n\n## Style\n\nBrief and warm.\n",
	memory:  "# Memory\n\n## Events\n\n",
	project: "PROJECTS/boat.md",
	plan: "---\nstatus: active\ntags: [boat, summer]\n---\n# The boat\n\nSand the hull, then give it **two** coats of varnish before the launch in May.\n\n" +
		"## To do\n\n- [x] Order the oars\n- [ ] Paint the name\n\n| Part | Cost |\n|---|--:|\n| Oars | 120 |\n| Varnish | 45 |\n\nSee [the memory](../MEMORY.md).\n",
	word: "two", ours: "three", theirs: "five",
	style: "Asks before it books anything.\n", wrong: "Is vegan", said: "**Ida**: let us go on with the boat.\n",
	memories: []string{
		"Likes rye bread, toasted", "Works best before ten in the morning", "Is restoring a wooden dinghy", "Prefers trains to flying",
		"Keeps Fridays free of meetings", "Is learning Portuguese, ten minutes a day", "Wants code reviews to start with the tests",
		"Drinks green tea, never after four", "The tax return is due on the 31st", "Uses metric units everywhere", "Dislikes voicemail",
		"The cat is called Biscuit", "Runs on Tuesdays and Saturdays", "Wants summaries in three sentences or fewer",
		"The newsletter goes out on the first Monday of the month", "Chose Postgres for the booking system",
		"Allergic to peanuts", "Reads on paper, not on a screen", "The dinghy is launched in May", "Prefers a window seat",
	},
}

var chinese = story{
	soul:    "# 灵魂\n\n## 名字\n\n小鹪\n\n## 风格\n\n简短而温和。\n",
	memory:  "# 记忆\n\n## 事件\n\n",
	project: "PROJECTS/小船.md",
	plan:    "# 小船\n\n先打磨船身，再刷**两**遍清漆，五月下水。\n\n## 待办\n\n- [x] 订购船桨\n- [ ] 写上船名\n\n| 部件 | 价格 |\n|---|--:|\n| 船桨 | 120 |\n",
	word:    "两", ours: "三", theirs: "五",
	style: "预订任何东西之前先询问。\n", wrong: "是素食者", said: "**用户**：我们继续修船吧。\n",
	memories: []string{
		"喜欢烤过的黑麦面包", "上午十点以前效率最高", "正在修复一条木制小船，打算在五月第一个周末下水，届时会邀请全家人一起到湖边野餐", "出行首选火车",
		"周五不安排会议", "每天学十分钟葡萄牙语", "下午四点以后不喝绿茶", "家里的猫叫饼干", "对花生过敏", "订票时优先选择靠窗的座位",
	},
}

// filled lives through the story on two laptops. It ends with a rejection, a conflict, a held credential and a deleted file.
func filled(t *testing.T, s story) (here, there laptop) {
	hub := filepath.Join(t.TempDir(), "brain.git")
	here = newLaptop(t, "studio", "relic", hub, 29*day, files{
		"SOUL.md": s.soul, "MEMORY.md": s.memory, s.project: s.plan, "PROJECTS/garden.md": "Beans by the fence.\n", "SKILLS/tides/README.md": "# Tides\n",
	})
	there = newLaptop(t, "travel", "", hub, 29*day, nil)
	for i, memory := range s.memories {
		// The memories come closer together as the month goes on.
		left := len(s.memories) - i - 1
		age := time.Duration(27*left*left/(len(s.memories)*len(s.memories)))*day + time.Duration(left+3)*7*time.Minute
		l, host := here, "Claude"
		if i%3 == 1 {
			l, host = there, "OpenClaw"
		}
		l.syncAt(age)
		l.add("MEMORY.md", entry(memory, host))
		l.add(fmt.Sprintf("SESSIONS/week-%d.md", i/5+1), s.said)
		l.syncAt(age)
	}
	here.syncAt(19 * time.Minute)
	there.syncAt(19 * time.Minute)
	there.replace(s.project, s.word, s.theirs)
	there.syncAt(18 * time.Minute)
	here.replace(s.project, s.word, s.ours)
	here.syncAt(17 * time.Minute)
	here.add("SOUL.md", s.style)
	here.syncAt(12 * time.Minute)
	here.add("MEMORY.md", entry(s.wrong, "Claude"))
	here.add("SESSIONS/today.md", s.wrong+"\n")
	here.syncAt(8 * time.Minute)
	here.own(here.brain().PlanRemove(t.Context(), []string{"PROJECTS/garden.md"}))
	here.replace("MEMORY.md", entry(s.memories[0], "Claude"), "")
	here.write("PROJECTS/deploy.md", "# Deploy\n\nThe token is "+token+" until June.\n")
	here.sync()
	return here, there
}

// curated is the memory of a host that tidies, which has just dropped much of it.
func curated(t *testing.T) laptop {
	notes := "# Notes\n\n- " + strings.Join(english.memories, "\n- ") + "\n"
	l := newLaptop(t, "studio", "openclaw", "", 3*day, files{"AGENTS.md": "# Agents\n", "SOUL.md": english.soul, "MEMORY.md": notes})
	l.write("MEMORY.md", "# Notes\n\n- "+strings.Join(english.memories[8:], "\n- ")+"\n")
	l.syncAt(time.Hour)
	return l
}
