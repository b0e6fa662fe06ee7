package wine

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// prefix is a fresh Windows installation.
type prefix struct {
	home string
	// env is all that Wine sees of an environment.
	env []string
}

func newPrefix(t *testing.T) prefix {
	home := t.TempDir()
	p := prefix{home, []string{
		"HOME=" + home, "TMPDIR=" + home, "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "WINEPREFIX=" + filepath.Join(home, "wine"),
		variable + "=1", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=;winemenubuilder.exe=",
	}}
	// Wine's own processes outlive the command that starts them, so they must not inherit a pipe that is read to its end.
	require.NoError(t, os.Mkdir(filepath.Join(home, "wine"), 0o700))
	require.NoError(t, p.command("wineserver", "--persistent").Run())
	t.Cleanup(func() {
		_ = p.command("wineserver", "--kill").Run()
		_ = p.command("wineserver", "--wait").Run()
	})
	require.NoError(t, p.command("wine", "winecfg", "-v", "win10").Run())

	// Go needs a DLL that Wine 8 lacks. This one forwards its only function.
	definition := filepath.Join(home, "random.def")
	require.NoError(t, os.WriteFile(definition, []byte("LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n"), 0o600))
	output(t, p.command("ld", "-m", "i386pep", "--shared", "-e", "0", definition, "-o", p.onC("windows/system32/bcryptprimitives.dll")))
	return p
}

// onC is where Linux finds a path of drive C.
func (p prefix) onC(path string) string { return filepath.Join(p.home, "wine", "drive_c", path) }

func (p prefix) command(name string, arguments ...string) *exec.Cmd {
	command := exec.Command(name, arguments...)
	command.Env, command.Dir = p.env, p.home
	return command
}

// goFor runs the go command at the top of the module.
func goFor(system string, arguments ...string) *exec.Cmd {
	command := exec.Command("go", arguments...)
	command.Env, command.Dir = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), "../../.."
	return command
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	said, err := command.CombinedOutput()
	require.NoError(t, err, "%s\n%s", command, said)
	return string(said)
}
