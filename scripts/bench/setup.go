//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// workVariable tells the copy of this program inside the network namespace where its folder is.
const workVariable = "REPRISE_BENCH_WORK"

const (
	projectRoot    = "../.."
	restateVersion = "1.7.12"
)

func (b *bench) binary(name string) string { return filepath.Join(b.work, name) }

// buildAndIsolate does all that needs the network, then runs this program again in a namespace
// with only loopback: Restate looks up a public host even with its telemetry off.
func (b *bench) buildAndIsolate(ctx context.Context, withPeers bool) (err error) {
	// Not the system's temporary folder, which may be in memory, where a sync costs nothing.
	tools, err := filepath.Abs(filepath.Join(projectRoot, ".tools"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(tools, 0o755); err != nil {
		return err
	}
	if b.work, err = os.MkdirTemp(tools, "bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.work)) }()
	if b.reprise == "" {
		err = command(ctx, "go", "build", "-C", projectRoot, "-o", b.binary("reprise"), "./scripts/reprise")
	} else if b.reprise, err = filepath.Abs(b.reprise); err == nil {
		err = os.Symlink(b.reprise, b.binary("reprise"))
	}
	if err == nil && withPeers {
		err = errors.Join(command(ctx, "go", "build", "-o", b.work, "./peers/plain", "./peers/service"), b.fetchRestate(ctx, tools))
	}
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := append([]string{"--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh", "env", workVariable + "=" + b.work, self}, os.Args[1:]...)
	if os.Geteuid() != 0 {
		args = append([]string{"--map-root-user"}, args...)
	}
	return command(ctx, "unshare", args...)
}

func (b *bench) fetchRestate(ctx context.Context, tools string) error {
	dir := filepath.Join(tools, "restate-"+restateVersion)
	platform := "restate-server-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	server := filepath.Join(dir, "node_modules", "@restatedev", platform, "bin", "restate-server")
	if _, err := os.Stat(server); err != nil {
		err = command(ctx, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "@restatedev/restate-server@"+restateVersion)
		if err != nil {
			return err
		}
	}
	return os.Symlink(server, b.binary("restate-server"))
}

func command(ctx context.Context, name string, args ...string) error {
	child := exec.CommandContext(ctx, name, args...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	if err := child.Run(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func checkIsolated() error {
	interfaces, err := net.Interfaces()
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 && found.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the interface %s is up, but only loopback may be: unset %s", found.Name, workVariable)
		}
	}
	return err
}

func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg") // It is only a remark.
	minute, _, _ := strings.Cut(string(text), " ")
	return minute
}
