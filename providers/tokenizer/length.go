package tokenizer

// CommandLength returns the length of the command, comment or empty line that starts a
// clean buffer, without its line end.
func CommandLength(buffer string) int {
	end := lineEnd(buffer)
	if end > 0 && buffer[0] != '#' {
		_, end = readCommand(buffer)
	}
	return end
}
