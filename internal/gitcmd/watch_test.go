package gitcmd

import (
	"fmt"
	"strings"
	"testing"
)

func TestTracesAreNoMessages(t *testing.T) {
	w := &watcher{}
	fmt.Fprintf(w, `Debug: Remote helper: -> push %[1]s:refs/heads/main
push %[1]s:refs/tags/v0.2.0

Debug: Remote helper: -> fetch %[1]s refs/heads/main
fetch %[1]s refs/tags/v0.2.0
a hook's open line18:36:31.123456 pkt-line.c:80           packet:         push> 0000
push refused by the hookDebug: Disconnecting.
18:36:31.123456 http.c:725              => Send header: Accept: */*
Writing objects: 100%% (3/3), done.
Everything up-to-date
remote: 18:36:31.123456 is too late
error: failed to push`, strings.Repeat("a", 40))
	want := "a hook's open line\npush refused by the hook\nremote: 18:36:31.123456 is too late\nerror: failed to push\n"
	if got := w.messages(); got != want || !w.pushing {
		t.Errorf("got %q, and pushing is %v", got, w.pushing)
	}
}
