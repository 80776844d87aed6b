package shell

import "testing"

func TestPowerShellKeepsWords(t *testing.T) {
	got := join([]string{"env", `C:\Users\A B`, "it's", "it’s", "$HOME", "a,b", "@all", ""}, powerWord(), powerQuotes)
	if want := `env 'C:\Users\A B' 'it''s' 'it’’s' '$HOME' 'a,b' '@all' ''`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
