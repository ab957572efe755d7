// Package office lets a test pass a workbook through a real LibreOffice.
package office

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Resave opens a workbook, recalculates every formula, and returns the copy that it saves.
// It skips the test where there is no LibreOffice.
func Resave(t testing.TB, path string) string {
	t.Helper()
	if _, err := exec.LookPath("soffice"); err != nil {
		t.Skip("needs LibreOffice")
	}
	dir := t.TempDir()
	const alwaysRecalculate = `<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Office.Calc/Formula/Load">` +
		`<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item></oor:items>`
	settings := filepath.Join(dir, "profile", "user")
	if err := errors.Join(os.MkdirAll(settings, 0o700), os.WriteFile(filepath.Join(settings, "registrymodifications.xcu"), []byte(alwaysRecalculate), 0o600)); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("soffice", "-env:UserInstallation=file://"+filepath.Dir(settings), "--headless", "--convert-to", "xlsx", "--outdir", dir, path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(dir, filepath.Base(path))
}
