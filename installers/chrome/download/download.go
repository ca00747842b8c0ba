// Package download fetches Chrome for Testing. It stands apart so that the tabrail command links no HTTP client.
package download

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/tabrail/tabrail/bus/fault"
	"github.com/tabrail/tabrail/installers/chrome"
)

// Index lists the current builds.
const Index = "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions-with-downloads.json"

// Chrome puts the stable build into dir, whole or not at all, and returns its program.
func Chrome(ctx context.Context, index string, build chrome.Build, dir string, progress io.Writer) (string, error) {
	if err := install(ctx, index, build, dir, progress); err != nil {
		return "", fault.New(fault.NoBrowser, "Chrome for Testing could not be installed: %v", err).
			Hint("try again, or install Chrome, Chromium, Edge or Brave yourself")
	}
	return filepath.Join(dir, build.Program), nil
}

func install(ctx context.Context, index string, build chrome.Build, dir string, progress io.Writer) error {
	version, url, err := stable(ctx, index, build.Platform)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".chrome-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	archive, unpacked := filepath.Join(scratch, "chrome.zip"), filepath.Join(scratch, "chrome")
	if err := save(ctx, url, archive, &bar{out: progress, label: "Chrome for Testing " + version}); err != nil {
		return err
	}
	if err := unzip(archive, unpacked); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(unpacked, build.Program)); err != nil {
		return fmt.Errorf("%s holds no %s", url, build.Program)
	}
	return errors.Join(os.RemoveAll(dir), os.Rename(unpacked, dir))
}

func get(ctx context.Context, url string, read func(*http.Response) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	if err := read(response); err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	return nil
}

func stable(ctx context.Context, index, platform string) (version, url string, err error) {
	var listed struct {
		Channels map[string]struct {
			Version   string
			Downloads map[string][]struct{ Platform, URL string }
		}
	}
	if err := get(ctx, index, func(r *http.Response) error { return json.NewDecoder(r.Body).Decode(&listed) }); err != nil {
		return "", "", err
	}
	channel := listed.Channels["Stable"]
	for _, build := range channel.Downloads["chrome"] {
		if build.Platform == platform {
			return channel.Version, build.URL, nil
		}
	}
	return "", "", errors.New("there is no build for this kind of machine")
}

func save(ctx context.Context, url, path string, progress *bar) error {
	return get(ctx, url, func(response *http.Response) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		progress.total = response.ContentLength
		defer progress.end()
		_, err = io.Copy(io.MultiWriter(file, progress), response.Body)
		return errors.Join(err, file.Close())
	})
}

// unzip keeps modes and links, on which the macOS app depends. Nothing is written outside dir.
func unzip(archive, dir string) error {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer reader.Close()
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range reader.File {
		if entry.Mode().IsDir() {
			continue
		}
		if err := extract(root, entry); err != nil {
			return err
		}
	}
	return nil
}

func extract(root *os.Root, entry *zip.File) error {
	if err := root.MkdirAll(filepath.Dir(entry.Name), 0o750); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if entry.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), entry.Name)
	}
	file, err := root.OpenFile(entry.Name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, entry.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content) //nolint:gosec // a program that is about to be run is trusted with the disk
	return errors.Join(err, file.Close())
}
