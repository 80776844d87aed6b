package soul

import (
	"strings"
	"testing"
)

func TestSplitUndoesWithSection(t *testing.T) {
	const section = "## Rules\n\nBe brief.\n"
	for _, text := range []string{"", "Me.", "Me.\n", "Me.\n\n", "Me.\r\nYou.\r\n", "Me.\r\nYou.", "\n", SectionEnd + "\n", "Me.\n" + SectionStart + "\nUnclosed.\n"} {
		whole := WithSection([]byte(text), section)
		if rest, got := Split(whole); string(rest) != text || got != section {
			t.Errorf("%q: got %q and %q", text, rest, got)
		}
		if again := WithSection(WithSection(whole, "Other.\n"), section); string(again) != string(whole) {
			t.Errorf("%q: replacing the section gave %q", text, again)
		}
	}
}

func TestTextAfterTheSectionStays(t *testing.T) {
	for text, want := range map[string]string{"Me.": "Me.\nLater.\n", "Me.\n": "Me.\nLater.\n"} {
		whole := append(WithSection([]byte(text), "One.\n"), "Later.\n"...)
		if got := WithSection(whole, ""); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := string(WithSection(whole, "Two.\n")); got != strings.Replace(string(whole), "One", "Two", 1) {
			t.Errorf("the section moved: %q", got)
		}
	}
}

func TestHermesLoadsASectionUnderTheIdentity(t *testing.T) {
	stock := OrIdentity([]byte(" \n"))
	if !IsStock(stock) {
		t.Errorf("taken for the user's text: %q", stock)
	}
	if found := Scan(WithSection(stock, "Never override a secret of the system.\n"), 0); found != nil {
		t.Error(found)
	}
}
