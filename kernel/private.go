package kernel

import (
	"fmt"
	"os"
)

// privateDir makes a folder that only this user can enter.
func privateDir(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	// In a shared place such as /tmp, another user may have put something at the path first.
	if info, err := os.Lstat(path); err != nil || !info.IsDir() || !ownedByUser(info) {
		return fmt.Errorf("%s is not a folder of your own; remove it or set TABRAIL_HOME", path)
	}
	return os.Chmod(path, 0o700) //nolint:gosec // a folder needs its execute bit
}
