package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api"
	"github.com/dossier/dossier/engines"
	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/record"
)

const shutdownGrace = 20 * time.Second

type serveCommand struct {
	Listen string   `env:"DOSSIER_LISTEN" default:"127.0.0.1:7411" placeholder:"HOST:PORT" help:"The address to serve on. Defaults to ${default}."`
	Host   []string `env:"DOSSIER_HOST" placeholder:"NAME" help:"A name that clients or a proxy call the server by, beside localhost and IP addresses. May be repeated."`
	Link   bool     `help:"Print a new sign-in link for the console of a server that is running, and exit."`
	App    []string `env:"DOSSIER_APP" sep:"none" placeholder:"DIR" help:"An app's folder, whose runs may then be started over HTTP. May be repeated."`
	folderFlags
}

func (cmd *serveCommand) Run(c *console) (err error) {
	if err := cmd.checkHosts(); err != nil {
		return err
	}
	if cmd.Link {
		return cmd.printLink(c)
	}
	apps, err := loadApps(c, cmd.App...)
	if err != nil {
		return err
	}
	go tokens.Load() // beside the rest of the start, so that the first bundle need not wait
	listener, err := new(net.ListenConfig).Listen(c.ctx, "tcp", cmd.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	options := cmd.options(c)
	options.AdminToken = strings.TrimSpace(os.Getenv("DOSSIER_TOKEN"))
	service, err := dossier.Open(c.ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()
	host, err := engines.NewHost(c.ctx, service, apps...)
	if err != nil {
		return err
	}
	defer host.Close()
	if err := announce(c, service, listener.Addr(), options.Data); err != nil {
		return err
	}
	for _, a := range apps {
		c.say("  app          %s, in %s", a.Name, a.Dir)
	}
	return serve(c.ctx, listener, api.WithApps(api.Handler(service, append(cmd.Host, cmd.Listen)...), host), func(ctx context.Context) {
		if err := service.WaitForEmbedder(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("recall is by keyword only until the embedder is there", "error", err)
		}
	})
}

func (cmd *serveCommand) checkHosts() error {
	for _, host := range cmd.Host {
		if strings.ContainsAny(host, "/* ") {
			return fmt.Errorf("--host %q is not a host's name; give one such as dossier.example.com", host)
		}
	}
	return nil
}

func (cmd *serveCommand) printLink(c *console) error {
	cmd.Embed = "none"
	return cmd.with(c, func(s *dossier.Service) error {
		link, err := signInLink(c.ctx, s, cmd.Listen)
		if err == nil {
			_, err = fmt.Fprintln(c.out, link)
		}
		return err
	})
}

// signInLink puts the code in the fragment, which a browser sends to no server or proxy.
func signInLink(ctx context.Context, service *dossier.Service, address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", fmt.Errorf("%w; give --listen as HOST:PORT", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	code, err := service.SignInCode(ctx)
	return "http://" + net.JoinHostPort(host, port) + "/console/#code=" + code, err
}

func announce(c *console, service *dossier.Service, address net.Addr, data string) error {
	admin, err := service.EnsureTokens(c.ctx)
	if err != nil {
		return err
	}
	status, err := service.Status(c.ctx, record.Place{})
	if err != nil {
		return err
	}
	c.say("Dossier is serving.\n  address      http://%s\n  data folder  %s\n  embedder     %s\n  write token  in %s",
		address, data, status.Embedder, filepath.Join(data, dossier.TokenFile))
	if admin != "" {
		c.say("  admin token  %s (shown only this once)", admin)
	}
	link, err := signInLink(c.ctx, service, address.String())
	if err != nil {
		return err
	}
	c.say("  console      %s\n               (works once, within %.0f minutes; for another link, run this command with --link)", link, dossier.CodeLife.Minutes())
	return nil
}

// serve answers until ctx ends, and then lets the requests in hand finish. It runs beside once it is serving.
func serve(ctx context.Context, listener net.Listener, handler http.Handler, beside func(context.Context)) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	beside(ctx)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	return errors.Join(server.Shutdown(grace), server.Close())
}
