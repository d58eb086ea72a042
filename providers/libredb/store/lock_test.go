package store

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"keyplan/providers"
)

func lockOf(pid, host string) string {
	return fmt.Sprintf("libredb-lock\n%s\n%s\n0123456789abcdef\n", pid, host)
}

func endedProcess(t *testing.T) string {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	must(t, child.Run())
	return strconv.Itoa(child.Process.Pid)
}

func TestExistingLocksAreJudgedAsInLibreDB(t *testing.T) {
	live, dead, here := strconv.Itoa(os.Getpid()), endedProcess(t), hostname()
	// Each lock maps to what the refusal must say, or to "" if it is reclaimed.
	for contents, says := range map[string]string{
		lockOf(live, here):                    "process " + live + " on " + here,
		lockOf(dead, here):                    "",
		strings.TrimSpace(lockOf(dead, here)): "",
		lockOf(dead, "elsewhere"):             "process " + dead + " on elsewhere",
		lockOf(dead, "a\x1b[2J"):              `"a\x1b[2J"`,
		"":                                    "names no process",
		"libredb-lock\n":                      "names no process",
		"something else":                      "names no process",
		lockOf("x", here):                     "names no process",
		lockOf("-"+dead, here):                "names no process",
		lockOf(dead+".5", here):               "names no process",
		lockOf("", here):                      "names no process",
		strings.Replace(lockOf(dead, here), "lock", "locked", 1): "names no process",
	} {
		path := fileOf(t, nil)
		must(t, os.WriteFile(path+".lock", []byte(contents), 0o600))
		h := mustOpen(t, path)
		if held := h.Holder().Lock != ""; held != (says != "") {
			t.Errorf("%q: holder = %+v", contents, h.Holder())
		}
		_, err := h.Write(t.Context(), apply(set("k", "v")))
		if says == "" {
			must(t, err)
			expectFolder(t, path, "db.libredb")
			continue
		}
		expectCode(t, err, providers.CodeLocked, says)
		if string(readFile(t, path+".lock")) != contents || len(readFile(t, path)) > 0 {
			t.Errorf("%q: the lock or the file changed", contents)
		}
	}
}

func TestOurLockHasLibreDBsFourLines(t *testing.T) {
	for _, create := range []func(path, contents string) error{createLock, createExclusive} {
		path := fileOf(t, nil) + ".lock"
		must(t, create(path, ownLock()))
		nonce, ok := strings.CutPrefix(string(readFile(t, path)),
			fmt.Sprintf("libredb-lock\n%d\n%s\n", os.Getpid(), hostname()))
		if !ok || len(nonce) != 17 || strings.TrimLeft(nonce, "0123456789abcdef") != "\n" {
			t.Errorf("lock = %q", readFile(t, path))
		}
		if err := create(path, "other"); !os.IsExist(err) {
			t.Errorf("a second lock: %v", err)
		}
	}
}

func TestALockThatIsNoLongerOursOrStaleStays(t *testing.T) {
	path, theirs := fileOf(t, nil), lockOf("7", "elsewhere")
	_, err := mustOpen(t, path).Write(t.Context(), func(*Tx) error {
		return os.WriteFile(path+".lock", []byte(theirs), 0o600)
	})
	must(t, err)
	must(t, reclaim(path+".lock", lockOf("8", hostname())))
	if got := string(readFile(t, path+".lock")); got != theirs {
		t.Errorf("lock = %q", got)
	}
	expectFolder(t, path, "db.libredb", "db.libredb.lock")
}

func TestAQueuedWriteCanBeStopped(t *testing.T) {
	path := fileOf(t, nil)
	h := mustOpen(t, path)
	_, unlock, err := h.lock(t.Context())
	must(t, err)
	defer unlock()
	ctx, stop := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, stop)
	_, err = h.Write(ctx, apply(set("k", "v")))
	expectCode(t, err, providers.CodeStopped)
}

// TestMain turns the test program into a writer when a test starts it as one.
func TestMain(m *testing.M) {
	path := os.Getenv("KEYPLAN_TEST_WRITER")
	if path == "" {
		os.Exit(m.Run())
	}
	h, err := Open(context.Background(), path)
	for rounds, _ := strconv.Atoi(os.Args[1]); err == nil && rounds > 0; rounds-- {
		var n int
		n, err = increment(h)
		if err == nil {
			fmt.Println(n)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// increment raises a counter and adds a key for its new value, in one commit that
// spans several pages.
func increment(h *Handle) (n int, err error) {
	_, err = h.Write(context.Background(), func(tx *Tx) error {
		n, _ = strconv.Atoi(tx.Get("count").held)
		n++
		return apply(set("count", strconv.Itoa(n)), set(fmt.Sprint("row:", n), strings.Repeat("x", 20_000)))(tx)
	})
	return n, err
}

func writer(t *testing.T, path string, rounds int) *exec.Cmd {
	child := exec.CommandContext(t.Context(), os.Args[0], strconv.Itoa(rounds))
	child.Env, child.Stderr = append(os.Environ(), "KEYPLAN_TEST_WRITER="+path), os.Stderr
	return child
}

// counted returns the counter, after checking that it has a row for each step.
func counted(t *testing.T, s *Snapshot) int {
	t.Helper()
	n, _ := strconv.Atoi(s.Get("count").held)
	if n != max(s.Len()-1, 0) || int64(n) != s.Commits {
		t.Errorf("the count is %d, with %d keys in %d commits", n, s.Len(), s.Commits)
	}
	return n
}

func TestRacingWritersQueueAndLoseNothing(t *testing.T) {
	const racers, rounds = 3, 30
	path := fileOf(t, nil)
	must(t, os.WriteFile(path+".lock", []byte(lockOf(endedProcess(t), hostname())), 0o600))
	var race sync.WaitGroup
	for range racers {
		child, h := writer(t, path, rounds), mustOpen(t, path)
		race.Go(func() {
			if err := child.Run(); err != nil {
				t.Error(err)
			}
		})
		race.Go(func() {
			for range rounds {
				if _, err := increment(h); err != nil {
					t.Error(err)
				}
				if s, err := h.Read(t.Context()); err != nil {
					t.Error(err)
				} else {
					counted(t, s)
				}
			}
		})
	}
	race.Wait()
	if n := counted(t, readCopy(t, readFile(t, path))); n != 2*racers*rounds {
		t.Errorf("the count is %d, want %d", n, 2*racers*rounds)
	}
	expectFolder(t, path, "db.libredb")
}

// Each writer must also get past the lock and the tail that the last one left.
func TestAKilledWriterLosesNoAcknowledgedCommit(t *testing.T) {
	path, random := fileOf(t, nil), rand.New(rand.NewPCG(9, 0))
	for range 25 {
		child := writer(t, path, 1000)
		output, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		acknowledged := 0
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if acknowledged == 0 {
				time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
				_ = child.Process.Kill() // On a loaded machine it may have finished.
			}
			acknowledged, _ = strconv.Atoi(lines.Text())
		}
		_ = child.Wait() // It reports the kill.
		if n := counted(t, readCopy(t, readFile(t, path))); acknowledged == 0 || n < acknowledged || n > acknowledged+1 {
			t.Fatalf("the count is %d after %d was acknowledged", n, acknowledged)
		}
		// Only Linux can make a lock file that is never empty.
		if contents, exists := readLock(path + ".lock"); exists && contents == "" && runtime.GOOS != "linux" {
			must(t, os.Remove(path+".lock"))
		}
	}
}
