package autostart

import (
	"fmt"
	"os"
	"os/user"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const taskFile = "task.xml"

// A task cannot set variables, and restarts a program after a minute at best, so it runs our supervisor.
// A headless conhost gives that a console with no window.
const taskTemplate = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>%[1]s</Description>
  </RegistrationInfo>
  <Triggers>
    <LogonTrigger>
      <Enabled>true</Enabled>
      <UserId>%[2]s</UserId>
    </LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>%[2]s</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>Parallel</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <IdleSettings>
      <StopOnIdleEnd>false</StopOnIdleEnd>
    </IdleSettings>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
    <RestartOnFailure>
      <Interval>PT1M</Interval>
      <Count>255</Count>
    </RestartOnFailure>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>%%SystemRoot%%\System32\conhost.exe</Command>
      <Arguments>--headless "%[3]s" service supervise "%[4]s"</Arguments>
    </Exec>
  </Actions>
</Task>
`

// taskXML needs no escapes within its quotes: a clean Windows path has no quote and no backslash at its end.
func taskXML(in Installation, stateFolder, account string) string {
	return fmt.Sprintf(taskTemplate, xmlText(in.description()), xmlText(account), xmlText(in.Binary), xmlText(stateFolder))
}

// logonTask is a task of Windows' Task Scheduler, which unlike a service needs no administrator.
type logonTask struct {
	paths Paths
	Installation
}

var percentName = regexp.MustCompile(`%[^%]+`)

func (t logonTask) check() error {
	for _, path := range []string{t.Binary, t.paths.State} {
		for _, name := range percentName.FindAllString(path, -1) {
			if _, set := os.LookupEnv(name[1:]); set && strings.Contains(path, name+"%") {
				return fmt.Errorf("the Task Scheduler would read %s%% in %s as a variable; rename that folder", name, path)
			}
		}
	}
	return checkXML(t.Installation)
}

func (t logonTask) install() error {
	account, err := user.Current()
	if err != nil {
		return err
	}
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	definition, err := utf16.Bytes([]byte(taskXML(t.Installation, t.paths.State, account.Username)))
	if err != nil {
		return err
	}
	if err := t.paths.write(taskFile, definition); err != nil {
		return err
	}
	return t.schtasks("/Create", "/XML", t.Definition, "/F")
}

func (t logonTask) uninstall() error {
	if err := t.stop(); err != nil {
		return err
	}
	if t.schtasks("/Query") == nil {
		if err := t.schtasks("/Delete", "/F"); err != nil {
			return err
		}
	}
	return removeFile(t.Definition)
}

// start may start a second supervisor, which leaves at once. The scheduler's own "ignore a second start" would also
// ignore one that comes just after a stop.
func (t logonTask) start() error { return t.schtasks("/Run") }

func (t logonTask) stop() error { return stopSupervisor(t.paths) }

func (t logonTask) schtasks(verb string, arguments ...string) error {
	return runTool("schtasks", append([]string{verb, "/TN", t.Name}, arguments...)...)
}
