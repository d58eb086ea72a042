package files

import "io/fs"

// IsFile reports whether something is a file, and not a folder, link, pipe, socket or
// device. Unlike IsRegular it accepts what Go calls irregular on Windows: a file with
// a reparse point, such as one in OneDrive.
func IsFile(info fs.FileInfo) bool { return info.Mode().Type()&^fs.ModeIrregular == 0 }
