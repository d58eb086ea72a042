package browse_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"keyplan/providers/decode"
)

func TestAGeoSetShowsItsCoordinates(t *testing.T) {
	_, db := start(t, "GEOADD stores 13.361389 38.115556 Palermo", "ZADD rank 12 ann",
		fmt.Sprintf("ZADD events %d e1", time.Now().UnixMicro()), "GEOADD geo:ny -74.006 40.7128 ny")
	wantLines(t, rowsOf(t, readValue(t, db, "stores").Page), "Palermo|3479099956230698|13.361389|38.115556")
	wantLines(t, readValue(t, db, "geo:ny").Page.Columns, "member", "score", "longitude", "latitude")
	for _, name := range []string{"rank", "events"} {
		wantLines(t, readValue(t, db, name).Page.Columns, "member", "score")
	}
}

func TestCountsAreTheServers(t *testing.T) {
	server, _ := start(t)
	for _, size := range []int{0, 3, 500, 50000} {
		add := []string{"PFADD", "seen"}
		for i := range size {
			add = append(add, strconv.Itoa(i))
		}
		server.Do(add...)
		value := server.Do("GET", "seen").Text
		if want := fmt.Sprintf(`{"count":%d,`, server.Do("PFCOUNT", "seen").Int()); !strings.HasPrefix(decode.Text(value), want) {
			t.Errorf("%d elements give %s, want %s", size, decode.Text(value), want)
		}
	}
	server.Run("SETBIT b 3 1", "SETBIT b 17 1")
	wantLines(t, []string{decode.As(server.Do("GET", "b").Text, decode.Choice{Format: decode.Bitmap}).Text},
		`{"set_bits":2,"bits":24,"offsets":[3,17]}`)
}

func TestArraysAndVectorSetsArePaged(t *testing.T) {
	server, db := start(t)
	if len(server.Do("COMMAND", "INFO", "ARSCAN").At(0).Items) == 0 {
		t.Skip("this server has no arrays")
	}
	for i := range 250 {
		server.Run(fmt.Sprintf("ARSET a %d v%d", i*1000, i), fmt.Sprintf(`VADD v VALUES 2 1 %d e%03d NOQUANT SETATTR '{"n":1}'`, i, i))
	}
	server.Run("ARSET a 18446744073709551614 last")
	array, vectors := rowsOf(t, readValue(t, db, "a").Page), rowsOf(t, readValue(t, db, "v").Page)
	if len(array) != 251 || len(vectors) != 250 {
		t.Fatalf("%d and %d rows", len(array), len(vectors))
	}
	wantLines(t, []string{array[249], array[250], vectors[0]}, "249000|v249", "18446744073709551614|last", `e000|{"n":1}|[1,0]`)
}
