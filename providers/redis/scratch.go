package redis

import (
	"context"
	"crypto/rand"
	"os"
	"slices"

	"keyplan/providers"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/process"
)

// scratch starts a private server and runs each row of setup as a command.
func scratch(ctx context.Context, setup [][]string) (providers.Provider, error) {
	config, destroy, err := startPrivate(ctx)
	if err != nil {
		return nil, err
	}
	l, err := link.Dial(ctx, config)
	if err != nil {
		destroy()
		return nil, err
	}
	p := newProvider(l)
	p.destroy = destroy
	if err := p.seed(ctx, setup); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func startPrivate(ctx context.Context) (config providers.Config, destroy func(), err error) {
	port, err := process.FreePort()
	if err != nil {
		return config, nil, err
	}
	dir, err := os.MkdirTemp("", "keyplan-scratch-")
	if err != nil {
		return config, nil, err
	}
	// The password keeps this server from being taken for another that won the port.
	config = providers.Config{Engine: engineID, Host: "127.0.0.1", Port: port}
	config.Secrets.Password = rand.Text()
	args := append(process.Args(dir, port), "--requirepass", config.Secrets.Password)
	server, err := process.Start(ctx, "redis-server", args...)
	if err != nil {
		os.RemoveAll(dir)
		return config, nil, err
	}
	return config, func() {
		server.Kill()
		os.RemoveAll(dir)
	}, nil
}

func (p *provider) seed(ctx context.Context, setup [][]string) error {
	commands := make([]link.Command, len(setup))
	for i, row := range setup {
		commands[i] = link.Cmd(row...)
		if len(row) == 0 {
			return providers.Errorf(providers.CodeInvalid, "Row %d of the setup is empty. Give one command a row.", i+1)
		}
	}
	// A row may be SELECT or MULTI, so the connection is not used again.
	conn, err := p.link.Take(ctx, p.link.Masters()[0], 0)
	if err != nil {
		return err
	}
	defer conn.Close()
	replies, err := conn.Do(ctx, commands...)
	if i := slices.IndexFunc(replies, func(r link.Reply) bool { return r.Kind == link.Error }); i >= 0 {
		return providers.Errorf(providers.CodeInvalid, "Row %d of the setup failed. %w", i+1, replies[i].Err())
	}
	return err
}
