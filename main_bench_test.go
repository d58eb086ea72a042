package main

import (
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"keyplan/internal/apptest"
	"keyplan/internal/bench"
	"keyplan/providers/providertest"
)

func build(b *testing.B, args ...string) string {
	program := filepath.Join(b.TempDir(), "program")
	if output, err := exec.Command("go", append([]string{"build", "-o", program}, args...)...).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return program
}

// withoutTableEngines builds the program with only its key-value engines.
func withoutTableEngines(b *testing.B) string {
	source := regexp.MustCompile(`(?m)^.*\b(sqlite|postgres|duckdb|mongodb)\b.*\n`).ReplaceAllString(apptest.Read(b, "main.go"), "")
	overlay := fmt.Sprintf(`{"Replace":{"main.go":%q}}`, apptest.File(b, "main.go", source))
	return build(b, "-overlay", apptest.File(b, "overlay.json", overlay), ".")
}

// cpuTime is what a process has used so far. Linux counts it in hundredths of a second.
func cpuTime(b *testing.B, process *os.Process) (used time.Duration) {
	_, stat, _ := strings.Cut(apptest.Read(b, fmt.Sprintf("/proc/%d/stat", process.Pid)), ") ")
	for _, field := range strings.Fields(stat)[11:13] {
		ticks, err := strconv.Atoi(field)
		providertest.Must(b, err)
		used += time.Duration(ticks) * 10 * time.Millisecond
	}
	return used
}

func BenchmarkStart(b *testing.B) {
	d, keyplan, empty := newDesk(b), bench.Program(b), build(b, "./ui/testdata/empty")
	corner := image.Rect(400, 400, 410, 402)
	painted := map[string]func(){keyplan: d.awaitTree, empty: func() { d.await("the empty window", corner, 0xffffff, 0) }}
	lean := withoutTableEngines(b)
	painted[lean] = d.awaitTree
	times := map[string][]time.Duration{}
	for range 21 {
		for program, await := range painted {
			d.await("a clear screen", corner, 0, 0)
			start := time.Now()
			_, quit := d.launch(program, "sample")
			await()
			times[program] = append(times[program], time.Since(start))
			time.Sleep(200 * time.Millisecond)
			quit()
		}
	}
	bench.Ratio("Window painted with the sample open", bench.Middle(times[keyplan]), "an empty Fyne window", bench.Middle(times[empty]), "at most 1.5x")
	bench.Ratio("The same", bench.Middle(times[keyplan]), "a build without the table engines", bench.Middle(times[lean]), "at most 1.1x")
	delete(painted, lean)

	const rest = 10 * time.Second
	memory, cpu := map[string]float64{}, map[string]float64{}
	for program, await := range painted {
		process, quit := d.launch(program, "sample")
		await()
		d.run("xdotool", "mousemove", "200", "600", "click", "1") // takes the keyboard from the text box
		time.Sleep(3 * time.Second)
		before := cpuTime(b, process)
		time.Sleep(rest)
		memory[program], cpu[program] = bench.ResidentMB(b, process.Pid), 100*float64(cpuTime(b, process)-before)/float64(rest)
		quit()
	}
	bench.Figure("Idle memory", fmt.Sprintf("%.0f MB more than an empty Fyne window (%.0f MB against %.0f MB)", memory[keyplan]-memory[empty], memory[keyplan], memory[empty]), "at most 40 MB more")
	bench.Figure("Idle CPU", fmt.Sprintf("%.1f%% (an empty Fyne window: %.1f%%)", cpu[keyplan], cpu[empty]), "at most half a point more")
}

func BenchmarkCommandLine(b *testing.B) {
	d, keyplan := newDesk(b), bench.Program(b)
	bench.Ratio("Command-line read of the sample", bench.Median(41, func() { d.run(keyplan, "run", "sample", "prefix users:") }),
		"starting the program for --version", bench.Median(41, func() { d.run(keyplan, "--version") }), "under 50 ms")
}
