package doctor_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing/fstest"
	"time"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install/doctor"
)

func ExampleExam_Check() {
	root, err := os.MkdirTemp("", "hermes")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(root)
	home, err := distro.Open(distro.Config{Environ: append(os.Environ(), "HERMES_HOME="+root), HermesVersion: "0.18.2"})
	if err != nil {
		panic(err)
	}
	defer home.Close()
	err = os.CopyFS(filepath.Join(root, "profiles", "bot"), fstest.MapFS{
		"SOUL.md":           {Data: []byte("Be brief.\n")},
		"distribution.yaml": {Data: []byte("name: bot\nenv_requires:\n  - name: BOT_API_KEY\n")},
	})
	if err != nil {
		panic(err)
	}

	exam, err := doctor.Open(home, "bot")
	if err != nil {
		panic(err)
	}
	findings, err := exam.Check(context.Background(), time.Now())
	if err != nil {
		panic(err)
	}
	for _, f := range findings {
		if f.Severity == doctor.Error {
			fmt.Println(f.Profiles, f.Rule)
		}
	}
	// Output: [bot] env-missing
}
