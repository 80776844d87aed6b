package gittest

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	sshd "github.com/gliderlabs/ssh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// SSHAlias is the host name under which SSHServer.Login makes the server known,
// for addresses such as git@githost:team/bot.
const SSHAlias = "githost"

// The files that SSHServer.Login writes, under a home.
const (
	SSHKeyFile    = ".ssh/id_ed25519"
	SSHKnownHosts = ".ssh/known_hosts"
)

// SSHServer is an SSH server on loopback that runs git's upload-pack and
// receive-pack for the holder of one key. Like many real ones it also offers
// password authentication, which never succeeds.
type SSHServer struct {
	URL string // a repository's address is this, a slash and its path under the root

	root      string
	address   *net.TCPAddr
	hostKey   ssh.Signer
	clientKey ed25519.PrivateKey
	server    *sshd.Server
}

// ServeSSH serves the repositories under root until Close.
func ServeSSH(root string) (*SSHServer, error) {
	_, hostKey, _ := ed25519.GenerateKey(nil) // it fails only for a reader that does
	client, clientKey, _ := ed25519.GenerateKey(nil)
	signer, err := ssh.NewSignerFromKey(hostKey)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	s := &SSHServer{URL: "ssh://git@" + address.String(), root: root, address: address, hostKey: signer, clientKey: clientKey}
	s.server = &sshd.Server{
		HostSigners:      []sshd.Signer{signer},
		PasswordHandler:  func(sshd.Context, string) bool { return false },
		PublicKeyHandler: func(_ sshd.Context, key sshd.PublicKey) bool { return bytes.HasSuffix(key.Marshal(), client) },
		Handler:          func(session sshd.Session) { _ = session.Exit(s.run(session)) }, // a client that has gone needs no status
	}
	go s.server.Serve(listener) //nolint:errcheck // it ends with Close
	return s, nil
}

// Close stops the server and its sessions.
func (s *SSHServer) Close() { s.server.Close() }

// Login gives the user whose home is given the key, the server's host key and
// SSHAlias. Since ssh ignores $HOME, git is told where they are.
func (s *SSHServer) Login(home string) error {
	key, err := ssh.MarshalPrivateKey(s.clientKey, "")
	if err != nil {
		return err
	}
	under := func(name string) string { return filepath.ToSlash(filepath.Join(home, name)) }
	if err := os.MkdirAll(under(".ssh"), 0o700); err != nil {
		return err
	}
	config := fmt.Sprintf("Host %s\n  Port %d\nHost *\n  HostName %s\n  IdentityFile %q\n  IdentitiesOnly yes\n  IdentityAgent none\n  UserKnownHostsFile %q\n",
		SSHAlias, s.address.Port, s.address.IP, under(SSHKeyFile), under(SSHKnownHosts))
	for name, content := range map[string]string{
		SSHKeyFile:    string(pem.EncodeToMemory(key)),
		SSHKnownHosts: knownhosts.Line([]string{s.address.String()}, s.hostKey.PublicKey()) + "\n",
		".ssh/config": config,
	} {
		if err := os.WriteFile(under(name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return Configure(home, "core", "sshCommand", fmt.Sprintf("ssh -F %q", under(".ssh/config")))
}

var gitCommand = regexp.MustCompile(`^git-(upload-pack|receive-pack) '/?([^']*)'$`)

// run runs the session's command, and returns its exit status.
func (s *SSHServer) run(session sshd.Session) int {
	match := gitCommand.FindStringSubmatch(session.RawCommand())
	if match == nil || !filepath.IsLocal(match[2]) {
		return 1
	}
	cmd := exec.CommandContext(session.Context(), "git", match[1], filepath.Join(s.root, match[2]))
	cmd.Env = append(Environ(s.root), session.Environ()...) // which holds GIT_PROTOCOL
	cmd.Stdout, cmd.Stderr = session, session.Stderr()
	stdin, err := cmd.StdinPipe() // so that Run does not wait for the client's end of input
	if err != nil {
		return 1
	}
	go func() {
		defer stdin.Close()
		_, _ = io.Copy(stdin, session)
	}()
	if cmd.Run() != nil {
		return 1
	}
	return 0
}
