//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// process is a server that the bench started.
type process struct {
	command *exec.Cmd
	log     string
	exited  chan struct{}
}

// launch starts a server in the folder, with no environment but what is given.
func launch(dir string, environment []string, binary string, args ...string) (*process, error) {
	p := &process{command: exec.Command(binary, args...), log: filepath.Join(dir, filepath.Base(binary)+".log"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	p.command.Dir, p.command.Env, p.command.Stdout, p.command.Stderr = dir, append(environment, "HOME="+dir), log, log
	p.command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // Being killed is how it ends.
		close(p.exited)
	}()
	return p, log.Close()
}

func (p *process) kill() {
	_ = p.command.Process.Kill() // It may have ended already.
	<-p.exited
}

// until repeats the try until it works, and gives up if the process ends.
func (p *process) until(ctx context.Context, every time.Duration, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(every):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w: %s", ctx.Err(), err, p.lastWords())
		case <-p.exited:
			return fmt.Errorf("%s ended: %s", filepath.Base(p.command.Path), p.lastWords())
		}
	}
}

func (p *process) lastWords() []byte {
	text, _ := os.ReadFile(p.log) // They only add to an error.
	return bytes.TrimSpace(text[max(len(text)-2000, 0):])
}

// usage is what a process has taken so far.
type usage struct {
	peakMiB float64
	cpu     time.Duration
}

// usage is zero for a process that has ended, which the next request to it reports.
func (p *process) usage() usage {
	proc, err := procfs.NewProc(p.command.Process.Pid)
	if err != nil {
		return usage{}
	}
	status, _ := proc.NewStatus()
	stat, _ := proc.Stat()
	return usage{peakMiB: float64(status.VmHWM) / (1 << 20), cpu: time.Duration(stat.CPUTime() * float64(time.Second))}
}

// lastPort counts up from below the ports that the kernel hands out. All are free in a new namespace.
var lastPort = 20_000

func freeAddress() string {
	lastPort++
	return net.JoinHostPort("127.0.0.1", fmt.Sprint(lastPort))
}
