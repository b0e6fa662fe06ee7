package autostart

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// reportVariable turns the test binary into a service that reports to the address in it.
const reportVariable = "AUTOSTART_TEST_REPORT"

func TestMain(m *testing.M) {
	address := os.Getenv(reportVariable)
	if address == "" {
		os.Exit(m.Run())
	}
	err := Run(context.Background(), func(ctx context.Context) error {
		test, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		fmt.Fprintln(test, os.Args[1:])
		runTask = func(name string) error {
			_, err := fmt.Fprintln(test, "ran", name)
			return err
		}
		go func() {
			_, _ = io.Copy(io.Discard, test)
			os.Exit(2) // The test hung up, which orders a crash.
		}()
		<-ctx.Done()
		_, err = fmt.Fprintln(test, "stopped cleanly")
		return err
	})
	if err != nil {
		os.Exit(1)
	}
}

func TestSupervisorRestartsACrashAndStopsCleanly(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()
	require.NoError(t, listener.SetDeadline(time.Now().Add(time.Minute)))
	_, paths, in := useFakeOS(t)
	in.Binary, err = os.Executable()
	require.NoError(t, err)
	in.Environment = map[string]string{reportVariable: listener.Addr().String()}
	require.NoError(t, Install(paths, in))
	require.NoError(t, paths.write(stopFile, nil), "a request left over from before means nothing")

	supervised := make(chan error, 1)
	go func() { supervised <- Supervise(t.Context(), paths) }()
	nextStart := func() (net.Conn, *bufio.Scanner) {
		child, err := listener.Accept()
		require.NoError(t, err)
		said := bufio.NewScanner(child)
		require.True(t, said.Scan())
		require.Equal(t, fmt.Sprint(in.arguments()), said.Text())
		return child, said
	}
	first, _ := nextStart()
	require.NoError(t, Supervise(t.Context(), paths), "a second supervisor leaves at once")
	require.NoError(t, first.Close())
	second, said := nextStart()
	defer second.Close()

	require.NoError(t, stopSupervisor(paths))
	require.True(t, said.Scan())
	require.Equal(t, "stopped cleanly", said.Text())
	require.False(t, said.Scan(), "a stop starts nothing")
	require.NoError(t, <-supervised)
	require.NoError(t, stopSupervisor(paths))

	// A supervisor that dies closes the pipe without a word.
	orphan := exec.Command(in.Binary, in.arguments()...)
	orphan.Env = append(os.Environ(), reportVariable+"="+listener.Addr().String(), supervisedVariable+"=1", taskVariable+"="+in.Name)
	pipe, err := orphan.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, orphan.Start())
	third, said := nextStart()
	defer third.Close()
	require.NoError(t, pipe.Close())
	for _, line := range []string{"stopped cleanly", "ran " + in.Name} {
		require.True(t, said.Scan())
		require.Equal(t, line, said.Text())
	}
	require.NoError(t, orphan.Wait())
}
