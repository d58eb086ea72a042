package keyquery_test

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"
	"time"

	"keyplan/internal/bench"
	"keyplan/providers/decode"
	"keyplan/providers/providertest"
)

// written returns a value that a real program wrote.
func written(t testing.TB, writer, name string) string {
	lines, err := os.ReadFile("../decode/testdata/" + writer + ".txt")
	providertest.Must(t, err)
	_, rest, _ := strings.Cut("\n"+string(lines), "\n"+name+" ")
	encoded, _, _ := strings.Cut(rest, "\n")
	value, err := base64.StdEncoding.DecodeString(encoded)
	providertest.Must(t, err)
	return string(value)
}

func TestSerialisedFieldNamesMatch(t *testing.T) {
	server, db := onRedis(t)
	java := func(text string) string { return "\xac\xed\x00\x05t\x00" + string(rune(len(text))) + text }
	server.Do("HSET", java("cart:1"), java("owner"), java("Mina"))
	rows, _, err := db.try("SELECT owner FROM keys('*cart:*') WHERE owner = 'Mina'")
	if err != nil || len(rows) != 1 {
		t.Errorf("%v, %v", rows, err)
	}
}

func BenchmarkDecodedValues(b *testing.B) {
	server, db := onRedis(b)
	timed := func(value string) time.Duration {
		server.Do("EVAL", `for i=1,100000 do redis.call('SET','v:'..i,ARGV[1]) end`, "0", value)
		return bench.Median(5, func() {
			_, _, err := db.try("SELECT ratio, count(*) FROM keys('v:*') GROUP BY 1")
			providertest.Must(b, err)
		})
	}
	for _, value := range []string{written(b, "python", "pickle4"), written(b, "java", "user")} {
		decoded := decode.Auto(value)
		bench.Ratio("Key query on 100,000 "+decoded.Chain.String()+" values", timed(value), "the same as JSON",
			timed(decoded.Text), "at most 2x")
	}
}
