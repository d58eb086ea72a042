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
	server, db := onRedis(t, repeat("600", `'HSET','cart:'..i,'\172\237\0\5t\0\5owner','Ann'`), "HSET cart:none a 1")
	java := decode.JavaName
	server.Do("HSET", java("cart:1"), java("owner"), java("Mina"))
	server.Do("XADD", "log", "1-1", java("owner"), java("Bo"))
	db.want("SELECT owner, count(*) FROM keys('*cart:*') GROUP BY 1", "Ann|600", "Mina|1", "NULL|1")
	db.want("SELECT * FROM keys('cart:7')", "cart:7|Ann|NULL")
	db.want("SELECT owner, value FROM elements('log')", `Bo|{"owner":"Bo"}`)
}

func TestSearchingLooksInsideValues(t *testing.T) {
	server, db := onRedis(t)
	server.Do("MSET", "zlib", written(t, "python", "zlib"), "escaped", `{"a":{"b":"{\"c\":\"Zo\\u00eb\"}"}}`,
		"long", written(t, "java", "long"), "bytes", "a\xfe", "twice", written(t, "php", "twice"))
	server.Do("HSET", "session", "user", written(t, "java", "user"))
	for condition, want := range map[string]string{
		"contains(value, 'NANANANANANA')": "zlib", "contains(value, 'zoË')": "escaped session",
		"contains(value, x'61ff')": "", "contains(value, x'61fe')": "bytes",
		"decoded(value) > 5": "long", "_token = 'abc'": "twice",
	} {
		db.want("SELECT key FROM keys('*') WHERE "+condition, strings.Fields(want)...)
	}
}

func TestAChosenFormatGivesFields(t *testing.T) {
	server, db := onRedis(t)
	order := written(t, "protobuf", "order")
	server.Do("MSET", "order:1", order, "other:1", order)
	server.Do("HSET", "order:2", "last", order)
	server.Do("RPUSH", "order:3", order)
	db.options.FormatOf = func(key string) (choice decode.Choice) {
		if strings.HasPrefix(key, "order:") {
			return decode.Choice{Format: decode.Protobuf, Schema: "../decode/testdata/order.proto", Message: "Order"}
		}
		return choice
	}
	db.want(`SELECT key, customer, "$.last.total" FROM keys('o*:[12]')`,
		"order:1|Jürgen|NULL", "order:2|NULL|59.9", "other:1|NULL|NULL")
	db.want("SELECT state FROM (SELECT * FROM elements('order:3'))", "PAID")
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
