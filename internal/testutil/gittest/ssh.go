package gittest

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"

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
	stop      context.CancelFunc
	running   sync.WaitGroup
}

// ServeSSH serves the repositories under root until Close.
func ServeSSH(root string) (*SSHServer, error) {
	s := &SSHServer{root: root}
	config, err := s.configure()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.address = listener.Addr().(*net.TCPAddr)
	s.URL = "ssh://git@" + s.address.String()

	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { listener.Close() })
	s.running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			s.running.Go(func() { s.serve(ctx, conn, config) })
		}
	})
	return s, nil
}

func (s *SSHServer) configure() (*ssh.ServerConfig, error) {
	_, hostKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	if s.hostKey, err = ssh.NewSignerFromKey(hostKey); err != nil {
		return nil, err
	}
	if _, s.clientKey, err = ed25519.GenerateKey(nil); err != nil {
		return nil, err
	}
	client, err := ssh.NewPublicKey(s.clientKey.Public())
	if err != nil {
		return nil, err
	}
	denied := errors.New("denied")
	config := &ssh.ServerConfig{
		Config:           ssh.Config{KeyExchanges: []string{ssh.KeyExchangeCurve25519}},
		PasswordCallback: func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) { return nil, denied },
		PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			if !bytes.Equal(key.Marshal(), client.Marshal()) {
				return nil, denied
			}
			return &ssh.Permissions{}, nil
		},
	}
	config.AddHostKey(s.hostKey)
	return config, nil
}

// Close stops the server and its sessions.
func (s *SSHServer) Close() {
	s.stop()
	s.running.Wait()
}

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

func (s *SSHServer) serve(ctx context.Context, conn net.Conn, config *ssh.ServerConfig) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		if channel, requests, err := offer.Accept(); err == nil {
			s.session(ctx, channel, requests)
		}
	}
}

var gitCommand = regexp.MustCompile(`^git-(upload-pack|receive-pack) '/?([^']*)'$`)

// session runs one command. A client that has gone gets no replies, so their
// errors mean nothing.
func (s *SSHServer) session(ctx context.Context, channel ssh.Channel, requests <-chan *ssh.Request) {
	defer channel.Close()
	env := Environ(s.root)
	for request := range requests {
		var variable struct{ Name, Value string }
		if request.Type == "env" && ssh.Unmarshal(request.Payload, &variable) == nil && variable.Name == "GIT_PROTOCOL" {
			env = append(env, variable.Name+"="+variable.Value)
		}
		var command struct{ Line string }
		if request.Type != "exec" || ssh.Unmarshal(request.Payload, &command) != nil {
			_ = request.Reply(request.Type == "env", nil)
			continue
		}
		match := gitCommand.FindStringSubmatch(command.Line)
		allowed := match != nil && filepath.IsLocal(match[2])
		if _ = request.Reply(allowed, nil); !allowed {
			return
		}
		cmd := exec.CommandContext(ctx, "git", match[1], filepath.Join(s.root, match[2]))
		cmd.Env, cmd.Stdout, cmd.Stderr = env, channel, channel.Stderr()
		stdin, err := cmd.StdinPipe()
		if err != nil {
			return
		}
		go func() {
			defer stdin.Close()
			_, _ = io.Copy(stdin, channel)
		}()
		var status struct{ Code uint32 }
		if cmd.Run() != nil {
			status.Code = 1
		}
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(status))
		return
	}
}
