package mongodb

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
)

var (
	errAbsent = errors.New("mongod is not installed: put it on PATH, or set KEYPLAN_TEST_MONGOD to its path")

	// stops end the servers that the tests have started.
	stops     []func()
	launch    = sync.OnceValues(func() (providers.Config, error) { return startServer() })
	databases atomic.Int64
)

func TestMain(m *testing.M) {
	code := m.Run()
	for _, stop := range stops {
		stop()
	}
	os.Exit(code)
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func startServer(arguments ...string) (config providers.Config, err error) {
	program := os.Getenv("KEYPLAN_TEST_MONGOD")
	if program == "" {
		if program, err = exec.LookPath("mongod"); err != nil {
			return config, errAbsent
		}
	}
	dataDir, err := os.MkdirTemp("", "mongotest")
	if err != nil {
		return config, err
	}
	config = providers.Config{Engine: id, Host: "127.0.0.1"}
	if config.Port, err = freePort(); err != nil {
		return config, err
	}
	mongod := exec.Command(program, append(arguments, "--dbpath", dataDir, "--bind_ip", config.Host,
		"--port", strconv.Itoa(config.Port), "--nounixsocket", "--wiredTigerCacheSizeGB", "0.5",
		"--setParameter", "enableTestCommands=1")...)
	if err := mongod.Start(); err != nil {
		return config, err
	}
	stops = append(stops, func() {
		_ = mongod.Process.Kill()
		_ = mongod.Wait()
		_ = os.RemoveAll(dataDir)
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		provider, err := open(context.Background(), config)
		if err == nil {
			return config, provider.Close()
		} else if time.Now().After(deadline) {
			return config, err
		}
	}
}

// db is a new database whose methods end the test on an error.
type db struct {
	*provider
	config providers.Config
	t      testing.TB
}

func newDB(t testing.TB, setup ...string) db {
	t.Helper()
	config, err := launch()
	if errors.Is(err, errAbsent) {
		t.Skip(err)
	}
	providertest.Must(t, err)
	config.Database = fmt.Sprint("test", databases.Add(1))
	return openDB(t, config, setup...)
}

func openDB(t testing.TB, config providers.Config, setup ...string) db {
	t.Helper()
	opened, err := open(t.Context(), config)
	providertest.Must(t, err)
	t.Cleanup(func() { providertest.Must(t, opened.Close()) })
	d := db{provider: opened.(*provider), config: config, t: t}
	for _, text := range setup {
		providertest.Rows(t, d, text)
	}
	return d
}

func (d db) try(ctx context.Context, text string) (*providers.Result, error) {
	return d.Run(ctx, providertest.Parse(d.t, d.Dialect(), text), providers.RunOptions{Confirmed: true})
}

func (d db) expect(text, want string) {
	d.t.Helper()
	if got := fmt.Sprint(providertest.Rows(d.t, d, text)); got != want {
		d.t.Errorf("%s\n got %s\nwant %s", text, got, want)
	}
}

func (d db) inventory() *inventory.Inventory {
	d.t.Helper()
	inv, err := d.Inventory(d.t.Context())
	providertest.Must(d.t, err)
	return inv
}

// series is a command that fills a collection with documents made of the number $i, from 0.
func series(collection string, count int, fields string) string {
	return fmt.Sprintf(`{"aggregate": 1, "pipeline": [{"$documents": [{}]}, {"$set": {"i": {"$range": [0, %d]}}}, {"$unwind": "$i"},
		{"$replaceWith": %s}, {"$out": %q}]}`, count, fields, collection)
}
