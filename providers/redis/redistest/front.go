package redistest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
)

// StartTwemproxy puts the real twemproxy before a server, and returns the way through it.
// It skips the test where that program is missing.
func StartTwemproxy(t testing.TB, server *Server) providers.Config {
	t.Helper()
	program, err := exec.LookPath("nutcracker")
	if err != nil {
		program = "/usr/sbin/nutcracker" // Debian's place is not on a user's PATH.
	}
	if _, err := os.Stat(program); err != nil {
		t.Skip("nutcracker is not installed")
	}
	config := server.Config()
	config.Port = freePort(t)
	pool := fmt.Sprintf("pool:\n  listen: 127.0.0.1:%d\n  redis: true\n", config.Port)
	if password := config.Secrets.Password; password != "" {
		pool += "  redis_auth: " + password + "\n"
	}
	path := filepath.Join(t.TempDir(), "pool.yml")
	providertest.Must(t, os.WriteFile(path, []byte(pool+"  servers:\n    - "+server.Address()+":1\n"), 0o600))
	proxy := exec.CommandContext(t.Context(), program,
		"-c", path, "-o", os.DevNull, "-a", "127.0.0.1", "-s", strconv.Itoa(freePort(t)))
	providertest.Must(t, proxy.Start())
	t.Cleanup(func() { _ = proxy.Wait() })
	Eventually(t, "the proxy listens", func() bool {
		conn, err := net.Dial("tcp", net.JoinHostPort(config.Host, strconv.Itoa(config.Port)))
		return err == nil && conn.Close() == nil
	})
	return config
}

// StartShardedProxy stands in for a service that looks like one server and takes
// DEL a b, but refuses a transaction whose keys lie in several slots.
func StartShardedProxy(t testing.TB, server *Server) providers.Config {
	t.Helper()
	config := server.Config()
	config.Port = listen(t, func(client net.Conn) {
		defer client.Close()
		backend, err := net.Dial("tcp", server.Address())
		if err != nil {
			return
		}
		defer backend.Close()
		go func() {
			_, _ = io.Copy(client, backend)
			client.Close()
		}()
		refuseAcrossSlots(backend, bufio.NewReader(client))
	})
	return config
}

// refuseAcrossSlots passes requests on. In place of one that it refuses it sends an unknown
// command, whose name the server repeats as it dooms the transaction.
func refuseAcrossSlots(backend io.Writer, client *bufio.Reader) {
	queueing, slots := false, map[int]bool{}
	for args := readRequest(client); args != nil; args = readRequest(client) {
		name := strings.ToUpper(args[0])
		if name == "MULTI" || name == "EXEC" || name == "DISCARD" {
			queueing = name == "MULTI"
			clear(slots)
		}
		for _, key := range keysOf(name, args) {
			slots[link.Slot(key)] = true
		}
		if queueing && len(slots) > 1 {
			args = []string{"CROSSSLOT"}
		}
		if _, err := backend.Write(link.Cmd(args...).AppendWire(nil)); err != nil {
			return
		}
	}
}

func keysOf(name string, args []string) (keys []string) {
	switch name {
	case "DEL", "UNLINK", "EXISTS", "MGET", "RENAME", "RENAMENX":
		return args[1:]
	case "MSET":
		for pair := range slices.Chunk(args[1:], 2) {
			keys = append(keys, pair[0])
		}
		return keys
	case "MEMORY", "OBJECT", "XGROUP", "XINFO":
		args = args[1:]
	case "SELECT":
		return nil
	}
	return args[min(1, len(args)):min(2, len(args))]
}

// readRequest returns nil at the end of the connection.
func readRequest(client *bufio.Reader) []string {
	length := func() int {
		line, _ := client.ReadString('\n')
		n, _ := strconv.Atoi(strings.Trim(line, "*$\r\n"))
		return n
	}
	var args []string
	for range length() {
		arg := make([]byte, length()+2)
		if _, err := io.ReadFull(client, arg); err != nil {
			return nil
		}
		args = append(args, string(arg[:len(arg)-2]))
	}
	return args
}

// listen serves each connection to the port that it returns, until the test ends.
func listen(t testing.TB, serve func(net.Conn)) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	providertest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}
