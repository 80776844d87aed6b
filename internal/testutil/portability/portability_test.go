// Package portability checks the code that this system's compiler never sees.
package portability

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Checking types from source takes a tenth of the time of a cross-build, and
// covers the tests too.
func TestCodeTypeChecksOnOtherSystems(t *testing.T) {
	if testing.Short() {
		t.Skip("slow: reads every dependency")
	}
	for system, arch := range map[string]string{"windows": "amd64", "darwin": "arm64"} {
		t.Run(system, func(t *testing.T) {
			all, err := packages.Load(&packages.Config{
				Context: t.Context(), Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo, Tests: true, Dir: "../../..",
				Env: append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
			}, "./...")
			if err != nil || len(all) == 0 {
				t.Fatalf("loaded %d packages: %v", len(all), err)
			}
			for p := range packages.Postorder(all) {
				for _, fault := range p.Errors {
					t.Error(fault)
				}
			}
		})
	}
}
