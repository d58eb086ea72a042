package command

import (
	"testing"
	"time"

	p "keyplan/providers"
)

func TestCompose(t *testing.T) {
	one, two := []string{"a"}, []string{"a", "b c"}
	for want, intent := range map[string]p.Intent{
		`SCAN 0 MATCH job\[1\]:* COUNT 50`:            {Op: p.OpScan, Prefix: "job[1]:"},
		"SCAN 0 MATCH user:*:cart COUNT 50 TYPE list": {Op: p.OpScan, Prefix: "user:", Suffix: ":cart", Type: p.TypeList},
		"DBSIZE":                                {Op: p.OpCountKeys},
		`MGET k a "b c"`:                        {Op: p.OpRead, Others: two},
		"XRANGE k - +":                          {Op: p.OpRead, Type: p.TypeStream},
		`HMGET k a "b c"`:                       {Op: p.OpReadMembers, Type: p.TypeHash, Members: two},
		`JSON.GET k '$["a"]'`:                   {Op: p.OpReadMembers, Type: p.TypeJSON, Members: one},
		"ZREVRANGE k 0 4 WITHSCORES":            {Op: p.OpFirst, Type: p.TypeZSet, N: 5, Reverse: true},
		"LRANGE k -3 -1":                        {Op: p.OpFirst, Type: p.TypeList, N: 3, Reverse: true},
		"LRANGE k 0 -1":                         {Op: p.OpFirst, Type: p.TypeList},
		"XREVRANGE k + - COUNT 2":               {Op: p.OpFirst, Type: p.TypeStream, N: 2, Reverse: true},
		"ZREVRANGEBYSCORE k +inf (5 WITHSCORES": {Op: p.OpBetween, Type: p.TypeZSet, From: p.Bound{Value: "5", Exclusive: true}, Reverse: true},
		"ZREVRANK k a":                          {Op: p.OpRank, Type: p.TypeZSet, Members: one, Reverse: true},
		"ZINTER 2 k a WITHSCORES":               {Op: p.OpIntersect, Type: p.TypeZSet, Others: one},
		"SET k a":                               {Op: p.OpSet, Values: one},
		"SET k a KEEPTTL":                       {Op: p.OpSet, Type: p.TypeString, Values: one},
		"SET k a PX 1500":                       {Op: p.OpSet, Values: one, TTL: 1500 * time.Millisecond},
		"ZADD k 7 a":                            {Op: p.OpSetMembers, Type: p.TypeZSet, Members: one, Values: []string{"7"}},
		"RPUSH k a":                             {Op: p.OpAdd, Type: p.TypeList, Members: one, Reverse: true},
		"INCR k":                                {Op: p.OpIncrement, Values: []string{"1"}},
		"INCRBY k 5":                            {Op: p.OpIncrement, Values: []string{"+5"}},
		"HINCRBYFLOAT k a -0.5":                 {Op: p.OpIncrement, Type: p.TypeHash, Members: one, Values: []string{"-0.5"}},
		"ZPOPMAX k 2":                           {Op: p.OpPop, Type: p.TypeZSet, N: 2, Reverse: true},
		"EXPIRE k 600":                          {Op: p.OpExpire, TTL: 10 * time.Minute},
		"PEXPIRE k 1":                           {Op: p.OpExpire, TTL: time.Microsecond},
	} {
		intent.Key = "k"
		if got, err := NewDialect().Compose(intent); got != want {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
	}
}

func TestCompose_Declines(t *testing.T) {
	for name, intent := range map[string]p.Intent{
		"a rank in a set":          {Op: p.OpRank, Type: p.TypeSet, Members: []string{"a"}},
		"a length of unknown type": {Op: p.OpLength},
		"a string over a hash":     {Op: p.OpSet, Type: p.TypeHash, Values: []string{"a"}},
		"a field of a string":      {Op: p.OpIncrement, Type: p.TypeString, Members: []string{"f"}, Values: []string{"1"}},
		"several hashes":           {Op: p.OpRead, Type: p.TypeHash, Others: []string{"b"}},
		"an expiry that deletes":   {Op: p.OpExpire},
		"a TTL that would be lost": {Op: p.OpSetMembers, Type: p.TypeHash, Members: []string{"f"}, Values: []string{"v"}, TTL: time.Hour},
		"a count of a prefix":      {Op: p.OpCountKeys, Prefix: "user:"},
		"the values of a prefix":   {Op: p.OpScan, Prefix: "user:", Columns: []string{"value"}},
		"a range of keys":          {Op: p.OpKeyRange},
		"rows":                     {Op: p.OpSelect},
		"two elements from a list": {Op: p.OpRemove, Type: p.TypeList, Members: []string{"a", "b"}},
		"a key that would be lost": {Op: p.OpPersist, Others: []string{"b"}},
	} {
		if text, err := NewDialect().Compose(intent); p.CodeOf(err) != p.CodeUnsupported {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}
