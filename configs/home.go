package configs

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/adrg/xdg"
)

// macOS allows 104 bytes for a socket's path, Linux and Windows 108.
const maxSocketPath = 100

// Home is where one tabrail keeps its files. Each home has its own kernel.
type Home struct {
	configDir, stateDir, dataDir string
}

// HomeAt keeps everything in one folder.
func HomeAt(dir string) Home {
	return Home{configDir: dir, stateDir: dir, dataDir: dir}
}

// FindHome returns the folder that TABRAIL_HOME names, or else the system's usual folders.
func FindHome() (Home, error) {
	if dir := os.Getenv("TABRAIL_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return HomeAt(dir), err
	}
	return Home{
		configDir: filepath.Join(xdg.ConfigHome, "tabrail"),
		stateDir:  filepath.Join(xdg.StateHome, "tabrail"),
		dataDir:   filepath.Join(xdg.DataHome, "tabrail"),
	}, nil
}

// Env makes a child process find this home from any working directory.
func (h Home) Env() []string {
	if h == HomeAt(h.configDir) {
		return []string{"TABRAIL_HOME=" + h.configDir}
	}
	return nil
}

// ConfigFile is the user's configuration.
func (h Home) ConfigFile() string { return filepath.Join(h.configDir, "config.jsonc") }

// Plugins holds one folder for each plugin.
func (h Home) Plugins() string { return filepath.Join(h.configDir, "plugins") }

// WorkerSecret is the file from which the workers' credential and the kernel's certificate derive.
func (h Home) WorkerSecret() string { return h.Run("worker-secret") }

// Profiles holds one folder for each named browser profile.
func (h Home) Profiles() string { return filepath.Join(h.dataDir, "profiles") }

// Chrome holds a downloaded Chrome for Testing.
func (h Home) Chrome() string { return filepath.Join(h.dataDir, "chrome") }

// Store is JetStream's folder.
func (h Home) Store() string { return filepath.Join(h.stateDir, "store") }

// DamagedStore is where the kernel moves a store on which it cannot start.
func (h Home) DamagedStore() string { return h.Store() + ".damaged" }

// Log is the log file of the kernel or of a service.
func (h Home) Log(name string) string { return filepath.Join(h.stateDir, "logs", name+".log") }

// Run is a path in the user-only folder that describes running processes.
func (h Home) Run(parts ...string) string {
	return filepath.Join(append([]string{h.stateDir, "run"}, parts...)...)
}

// Secret is the file from which every bus credential derives.
func (h Home) Secret() string { return h.Run("secret") }

// Socket is the bus's Unix socket. It moves to a short path when the home's is too long for one.
func (h Home) Socket() string {
	path := h.Run("bus.sock")
	if len(path) <= maxSocketPath {
		return path
	}
	short := "/tmp" // not TMPDIR, which differs between callers
	if runtime.GOOS == "windows" {
		short = os.TempDir()
	}
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(short, fmt.Sprintf("tabrail-%d", os.Getuid()), fmt.Sprintf("%x.sock", sum[:8]))
}
