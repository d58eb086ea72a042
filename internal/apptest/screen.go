package apptest

import (
	"bufio"
	"encoding/binary"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Screen is an X server without a monitor.
type Screen struct {
	// Display is the value for DISPLAY.
	Display string
	dir     string
	server  *exec.Cmd
}

// StartScreen starts Xvfb on a free display.
func StartScreen() (*Screen, error) {
	dir, err := os.MkdirTemp("", "keyplan-screen-")
	if err != nil {
		return nil, err
	}
	server := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-fbdir", dir, "-nolisten", "tcp",
		"-noreset")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return nil, err
	}
	number, err := bufio.NewReader(out).ReadString('\n')
	return &Screen{Display: ":" + strings.TrimSpace(number), dir: dir, server: server}, err
}

// Stop ends the server.
func (s *Screen) Stop() {
	_ = s.server.Process.Signal(os.Interrupt) // it may have ended already
	_ = s.server.Wait()
	_ = os.RemoveAll(s.dir)
}

// Count counts the pixels of an area that fit.
func (s *Screen) Count(area image.Rectangle, fits func(r, g, b uint8) bool) (int, error) {
	file, err := os.Open(filepath.Join(s.dir, "Xvfb_screen0"))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	// The file is in XWD format: a header of 32-bit fields, a colour table, then rows of BGRX.
	var header [20]uint32
	if err := binary.Read(file, binary.BigEndian, &header); err != nil {
		return 0, err
	}
	start, stride := int(header[0]+12*header[19]), int(header[12])
	rows := make([]byte, area.Dy()*stride)
	if _, err := file.ReadAt(rows, int64(start+area.Min.Y*stride)); err != nil {
		return 0, err
	}
	count := 0
	for y := range area.Dy() {
		for x := area.Min.X; x < area.Max.X; x++ {
			if pixel := rows[y*stride+4*x:]; fits(pixel[2], pixel[1], pixel[0]) {
				count++
			}
		}
	}
	return count, nil
}
