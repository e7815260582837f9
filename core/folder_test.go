package core_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"kube-aws/core"
	"kube-aws/core/config"
	"kube-aws/credentials"
)

func folderInMemory(t *testing.T) core.Folder {
	t.Helper()
	cluster, _, err := config.Parse("settings", []byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	return core.Folder{Dir: t.TempDir(), Config: cluster}
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("the folder has %v, %v", entries, err)
	}
}

func TestAFaultyConfigIsAnErrorAndWritesNothing(t *testing.T) {
	folder := folderInMemory(t)
	folder.Config.ServiceCIDR = "nonsense"
	_, stackErr := folder.RenderStack(t.Context(), core.RenderOptions{})
	_, credentialsErr := folder.RenderCredentials(t.Context(), credentials.Options{GenerateCA: true})
	for _, err := range []error{stackErr, credentialsErr} {
		if err == nil || !strings.Contains(err.Error(), "serviceCIDR") {
			t.Errorf("got %v, want an error that names the setting", err)
		}
	}
	wantEmpty(t, folder.Dir)
}

func TestARenderEndsWithItsContext(t *testing.T) {
	folder := folderInMemory(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := folder.RenderStack(ctx, core.RenderOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancelled render", err)
	}
	wantEmpty(t, folder.Dir)
}

func TestUpRefusesTheOptionsOfAnUpdate(t *testing.T) {
	_, err := core.Folder{Dir: t.TempDir()}.Up(t.Context(), core.DeployOptions{Yes: true, NoExecute: true})
	if err == nil || !strings.Contains(err.Error(), "are for updates") {
		t.Errorf("got %v, want NoExecute refused", err)
	}
}
