package store

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/pbnjay/memory"
	"golang.org/x/sys/unix"
)

// spareMemory is the least of what the machine, the control group and ulimit -v leave.
func spareMemory() uint64 {
	spare := memory.TotalMemory()
	if available, ok := readSize("/proc/meminfo", "MemAvailable:"); ok {
		spare = available << 10
	}
	groups, _ := os.ReadFile("/proc/self/cgroup")
	_, group, _ := strings.Cut(string(groups), "0::")
	const root = "/sys/fs/cgroup"
	for dir := path.Join(root, strings.TrimSpace(group)); strings.HasPrefix(dir, root); dir = path.Dir(dir) {
		if limit, ok := readSize(dir+"/memory.max", ""); ok {
			used, _ := readSize(dir+"/memory.stat", "anon ")
			spare = min(spare, limit-min(used, limit))
		}
	}
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil && limit.Cur != unix.RLIM_INFINITY {
		used, _ := readSize("/proc/self/status", "VmSize:")
		spare = min(spare, limit.Cur-min(used<<10, limit.Cur))
	}
	return spare
}

// readSize returns the number that follows a label in one of the kernel's files.
func readSize(file, label string) (size uint64, ok bool) {
	data, _ := os.ReadFile(file)
	_, after, _ := strings.Cut(string(data), label)
	_, err := fmt.Sscan(after, &size)
	return size, err == nil
}
