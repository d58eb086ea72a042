package command

import (
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

func TestCompose(t *testing.T) {
	one, two := []string{"a"}, []string{"a", "b c"}
	for want, intent := range map[string]providers.Intent{
		`SCAN 0 MATCH job\[1\]:* COUNT 50`:            {Op: providers.OpScan, Prefix: "job[1]:"},
		"SCAN 0 MATCH user:*:cart COUNT 50 TYPE list": {Op: providers.OpScan, Prefix: "user:", Suffix: ":cart", Type: inventory.TypeList},
		"DBSIZE":                                {Op: providers.OpCountKeys},
		`MGET k a "b c"`:                        {Op: providers.OpRead, Others: two},
		"XRANGE k - +":                          {Op: providers.OpRead, Type: inventory.TypeStream},
		`HMGET k a "b c"`:                       {Op: providers.OpReadMembers, Type: inventory.TypeHash, Members: two},
		`JSON.GET k '$["a"]'`:                   {Op: providers.OpReadMembers, Type: inventory.TypeJSON, Members: one},
		"ZREVRANGE k 0 4 WITHSCORES":            {Op: providers.OpFirst, Type: inventory.TypeZSet, N: 5, Reverse: true},
		"LRANGE k -3 -1":                        {Op: providers.OpFirst, Type: inventory.TypeList, N: 3, Reverse: true},
		"LRANGE k 0 -1":                         {Op: providers.OpFirst, Type: inventory.TypeList},
		"XREVRANGE k + - COUNT 2":               {Op: providers.OpFirst, Type: inventory.TypeStream, N: 2, Reverse: true},
		"ZREVRANGEBYSCORE k +inf (5 WITHSCORES": {Op: providers.OpBetween, Type: inventory.TypeZSet, From: providers.Bound{Value: "5", Exclusive: true}, Reverse: true},
		"ZREVRANK k a":                          {Op: providers.OpRank, Type: inventory.TypeZSet, Members: one, Reverse: true},
		"ZINTER 2 k a WITHSCORES":               {Op: providers.OpIntersect, Type: inventory.TypeZSet, Others: one},
		"SET k a":                               {Op: providers.OpSet, Values: one},
		"SET k a KEEPTTL":                       {Op: providers.OpSet, Type: inventory.TypeString, Values: one},
		"SET k a PX 1500":                       {Op: providers.OpSet, Values: one, TTL: 1500 * time.Millisecond},
		"ZADD k 7 a":                            {Op: providers.OpSetMembers, Type: inventory.TypeZSet, Members: one, Values: []string{"7"}},
		"RPUSH k a":                             {Op: providers.OpAdd, Type: inventory.TypeList, Members: one, Reverse: true},
		"INCR k":                                {Op: providers.OpIncrement, Values: []string{"1"}},
		"INCRBY k 5":                            {Op: providers.OpIncrement, Values: []string{"+5"}},
		"HINCRBYFLOAT k a -0.5":                 {Op: providers.OpIncrement, Type: inventory.TypeHash, Members: one, Values: []string{"-0.5"}},
		"ZPOPMAX k 2":                           {Op: providers.OpPop, Type: inventory.TypeZSet, N: 2, Reverse: true},
		"EXPIRE k 600":                          {Op: providers.OpExpire, TTL: 10 * time.Minute},
		"PEXPIRE k 1":                           {Op: providers.OpExpire, TTL: time.Microsecond},
	} {
		intent.Key = "k"
		if got, err := NewDialect().Compose(intent); got != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}

func TestCompose_Declines(t *testing.T) {
	for name, intent := range map[string]providers.Intent{
		"a rank in a set":          {Op: providers.OpRank, Type: inventory.TypeSet, Members: []string{"a"}},
		"a length of unknown type": {Op: providers.OpLength},
		"a string over a hash":     {Op: providers.OpSet, Type: inventory.TypeHash, Values: []string{"a"}},
		"a field of a string":      {Op: providers.OpIncrement, Type: inventory.TypeString, Members: []string{"f"}, Values: []string{"1"}},
		"several hashes":           {Op: providers.OpRead, Type: inventory.TypeHash, Others: []string{"b"}},
		"an expiry that deletes":   {Op: providers.OpExpire},
		"a TTL that would be lost": {Op: providers.OpSetMembers, Type: inventory.TypeHash, Members: []string{"f"}, Values: []string{"v"}, TTL: time.Hour},
		"a count of a prefix":      {Op: providers.OpCountKeys, Prefix: "user:"},
		"the values of a prefix":   {Op: providers.OpScan, Prefix: "user:", Columns: []string{"value"}},
		"a range of keys":          {Op: providers.OpKeyRange},
		"rows":                     {Op: providers.OpSelect},
		"two elements from a list": {Op: providers.OpRemove, Type: inventory.TypeList, Members: []string{"a", "b"}},
		"a key that would be lost": {Op: providers.OpPersist, Others: []string{"b"}},
	} {
		if text, err := NewDialect().Compose(intent); providers.CodeOf(err) != providers.CodeUnsupported {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}
