package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/relic-sync/relic-sync/internal/dev/rig"
)

// syncthingConfig has its fastest timers, and nothing that would reach beyond loopback.
const syncthingConfig = `<configuration version="37">
  <folder id="brain" path="%[1]s" type="sendreceive" fsWatcherEnabled="true" fsWatcherDelayS="0.01" rescanIntervalS="3600">
    <device id="%[2]s"/><device id="%[4]s"/><pullerDelayS>0</pullerDelayS>
  </folder>
  <device id="%[2]s"><address>tcp://%[3]s</address></device>
  <device id="%[4]s"><address>tcp://%[5]s</address></device>
  <gui enabled="false"/>
  <options>
    <listenAddress>tcp://%[3]s</listenAddress><reconnectionIntervalS>5</reconnectionIntervalS>
    <globalAnnounceEnabled>false</globalAnnounceEnabled><localAnnounceEnabled>false</localAnnounceEnabled>
    <relaysEnabled>false</relaysEnabled><natEnabled>false</natEnabled><stunKeepaliveStartS>0</stunKeepaliveStartS>
    <urAccepted>-1</urAccepted><crashReportingEnabled>false</crashReportingEnabled>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH><startBrowser>false</startBrowser>
  </options>
</configuration>
`

var deviceID = regexp.MustCompile(`[A-Z2-7]{7}(-[A-Z2-7]{7}){7}`)

func (l *lab) syncthing(args ...string) *exec.Cmd {
	command := exec.Command("syncthing", args...)
	command.Env = []string{"HOME=" + l.Root}
	return command
}

func besideSyncthing(l *lab) {
	if _, err := exec.LookPath("syncthing"); err != nil {
		fmt.Fprintln(os.Stderr, "Syncthing is not on PATH, so it is left out.")
		return
	}
	var homes, folders, ids, addresses [2]string
	for i := range homes {
		homes[i], folders[i] = l.Path(fmt.Sprint("home-", i)), l.Path(fmt.Sprint("folder-", i))
		// This only makes the keys and a config, which is replaced before the first start.
		rig.Output(l.syncthing("generate", "--home", homes[i]))
		ids[i] = deviceID.FindString(string(rig.Must(os.ReadFile(filepath.Join(homes[i], "config.xml")))))
		listener := rig.Must(net.Listen("tcp", "127.0.0.1:0"))
		addresses[i] = listener.Addr().String()
		rig.Check(listener.Close())
		rig.Check(os.MkdirAll(filepath.Join(folders[i], ".stfolder"), 0o755))
	}
	writeBrain(folders[0], *fileCount)
	for i, home := range homes {
		config := fmt.Sprintf(syncthingConfig, folders[i], ids[i], addresses[i], ids[1-i], addresses[1-i])
		rig.Check(os.WriteFile(filepath.Join(home, "config.xml"), []byte(config), 0o600))
		l.Start(l.syncthing("serve", "--home", home, "--no-browser", "--no-restart", "--no-upgrade"))
	}
	logs := filepath.Join(folders[1], "SESSIONS", "*", "[0-9]*.md")
	rig.Await("Syncthing's first sync", func() bool {
		time.Sleep(time.Second)
		return len(rig.Must(filepath.Glob(logs))) == *fileCount
	})
	time.Sleep(10 * time.Second)
	theirs := median(func(n int) float64 { return arrival(folders[0], folders[1], n) })
	l.StopAll()

	a := l.laptop("a").filled(*fileCount)
	b, _, _ := l.pair(a, "a")
	a.Serve()
	b.Serve()
	compare("Save to the other laptop", "ms", a.saveTo(b), theirs, "Syncthing on its fastest timers", 1)
}
