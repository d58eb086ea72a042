package link_test

import (
	"strconv"
	"testing"

	"keyplan/internal/bench"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// BenchmarkBulkPath gives the reason for the one path that goes around go-redis.
func BenchmarkBulkPath(b *testing.B) {
	server := redistest.Start(b, "--enable-debug-command", "local")
	server.Do("DEBUG", "POPULATE", "300000")
	type sender func(c *link.Conn, commands ...link.Command) ([]link.Reply, error)
	scan := func(send sender, read bool) func() {
		return func() {
			c, err := redistest.Dial(b, server.Config()).Take(b.Context(), server.Address(), 0)
			must(b, err)
			for cursor := ""; cursor != "0"; {
				position, _ := strconv.Atoi(cursor)
				page, err := send(c, link.Command{Args: []string{"SCAN", strconv.Itoa(position), "COUNT", "4000"}, Wide: true})
				must(b, err)
				cursor = page[0].At(0).Text
				if !read {
					continue
				}
				var reads []link.Command
				for _, key := range page[0].At(1).Items {
					reads = append(reads, link.Keyed("GET", key.Text), link.Keyed("PTTL", key.Text))
				}
				_, err = send(c, reads...)
				must(b, err)
			}
		}
	}
	bulk := func(c *link.Conn, commands ...link.Command) ([]link.Reply, error) {
		return c.Do(b.Context(), commands...)
	}
	for what, read := range map[string]bool{"Redis scan": false, "Redis scan and read": true} {
		bench.Ratio(what+" through go-redis", bench.Median(5, scan((*link.Conn).DoThroughLibrary, read)),
			"the bulk path", bench.Median(5, scan(bulk, read)), "over 1.2x, or the bulk path goes")
	}
}
