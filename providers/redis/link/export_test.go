package link

// DoThroughLibrary is [Conn.Do] without the bulk path, for the benchmark that compares the two.
func (c *Conn) DoThroughLibrary(commands ...Command) ([]Reply, error) {
	d := &decoder{commands: commands, replies: make([]Reply, 0, len(commands)), scratch: c.scratch}
	err := c.send(d)
	return d.replies, err
}
