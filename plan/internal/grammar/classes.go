package grammar

import (
	"strings"
	"sync"
)

// Verbs that change something.
const (
	// signOut ends sessions, and so also links to that name.
	signOut    cue = "log out|logout|sign out|log off|force logout"
	removeVerb cue = deleteVerb + "|" + emptyVerb + "|" + signOut + "|clean up|clean out|clean|cleanup|tidy up|prune|blow away|zap|ditch|toss|bin|scrap|axe|throw|chuck|get rid|sweep|kick|boot|drain|scrub|yeet|expunge|obliterate|dump out|torch"
	changeVerb cue = "set|change|update|mark|make|switch|move|turn|flag|flip|put|upgrade|downgrade|promote|demote|fix|correct|rename|assign|reassign|transfer|hand|toggle|edit|modify|overwrite|replace|write|stash|save|store|record|reset|point"
	gainVerb   cue = "give|add|grant|award|credit|top up|bump|increase|increment|raise|refund|restock|incr|push|lpush|rpush|prepend|append|enqueue|insert|create"
	lossVerb   cue = "take|take away|deduct|subtract|decrease|decrement|dock|reduce|lower|charge|decr|knock|debit"
	keepVerb   cue = "trim|cap|keep|shrink|cut|shorten|chop"
	writeVerb  cue = removeVerb + "|" + changeVerb + "|" + gainVerb + "|" + lossVerb + "|enable|disable|unlock|lift|expire|extend|persist|trim|pop|copy|cap"
)

const (
	negation cue = "not|no|never|non|without|except|except for|excluding|exclude|other than|apart from|aside from|besides|but not|!=|<>|missing|lacking|lack|lacks|" +
		"no longer|nobody|no one|nothing|none|outside|outside of|neither|nor|unless|out of|leaving out|leave out|not counting|ignoring|minus|yet to|zero|empty|blank|null"
	// spares denies only after the request, as in "delete them but keep the paid ones".
	spares   cue = "leave|keep|spare|ignore|skip|but|off|false|disabled"
	expiring cue = "expire|expires|expiring|expired|time out|timing out|age out|auto-expire"
	forever  cue = "persistent|permanent|permanently|non-expiring|immortal|forever|indefinitely|persist"
	perCue   cue = "per|by|each|for every|across|vs|versus"
	sortCue  cue = "sorted|sort|ordered|order by|ranked|in order|" + descending + "|" + ascending
)

// classes are the kinds of word that mean the same in any database. A word that no example had
// is weighed by its class. The longest phrase decides, and among equals the first class.
var classes = []struct {
	name string
	cue  cue
}{
	{"article", article}, {"own", "my|our|your|'s"}, {"pointer", "this|that|these|those"},
	{"pronoun", "it|its|them|they|their|theirs|he|him|his|she|her|one|ones"}, {"speaker", "i|me|we|us|you|u"},
	{"per", perCue}, {"at", "of|for|in|on|at|from|to|into|onto|with|as|about|inside|within|among|via|through|during|against|#|up|out|off|back|down|away"},
	{"is", "is|are|was|were|be|been|being|am|do|does|did|has|have|had|got|will|would|could"}, {"should", modal},
	{"what", "what|which|who|whom|whose|where|when|why|how"}, {"and", "and|&|plus|also|then|too"}, {"or", "or|either"},
	{"but", "but|only|just|still|already|even|yet"}, {"since", "because|since|so|if|whether|until|while|before|after|though"},
	{"count", howMany}, {"much", "how much"}, {"long", "how long"}, {"average", "average|avg|mean|typical|averaged"},
	{"sum", "sum|sum up|summed|add up|added up|adds up|total|totals|combined|altogether|total up|overall|together|come to"},
	{"spread", "breakdown|distribution|histogram|split|counts|break down|broken down|grouped|group by|spread|how often|and so on|etc"},
	{"distinct", "distinct|unique|different|uniques"}, {"high", highest + "|who leads|winning"},
	{"low", lowest + "|worst"}, {"new", newest}, {"old", oldest},
	{"first", "first|next|head|front|soonest"}, {"last", "last|tail|end|final"}, {"sort", sortCue},
	{"compare", above + "|" + atLeast + "|" + below + "|" + atMost + "|" + orMore + "|" + orLess + "|than|between|more|less|fewer"},
	{"not", negation}, {"ttl", expiry + "|ttls|" + expiring}, {"forever", forever},
	{"show", readVerb + "|give me|give us|get me|need|want|know"},
	{"remove", removeVerb}, {"change", changeVerb}, {"gain", gainVerb}, {"lose", lossVerb}, {"keep", keepVerb},
	{"all", every + "|any|anything|anyone|anybody|whoever|everywhere"},
	{"keys", "keys|keys match|keyspace|namespace|prefix|matching"},
	{"thing", element + "|key|hash|set|sorted set|zset|string|object|document|field|id"},
	{"things", elements + "|hashes|sets|sorted sets|zsets|lists|strings|objects|documents|fields|ids"},
	{"data", "data|details|detail|contents|content|info|information"},
	{"person", person}, {"persons", persons}, {"server", "redis|server|instance|database|db|box"},
	{"chat", chatter + "|top level|sort of|if you do not mind|please|thanks|thank you|now|right now|currently|current|exist|exists|so far|exactly|hey|hi|can someone|like|kindly"},
	{"software", software}, {"vague", vague},
}

// classesByWord has the classes with a phrase that starts with a word.
var classesByWord = sync.OnceValue(func() map[string][]classPhrase {
	byWord := map[string][]classPhrase{}
	for _, class := range classes {
		for phrase := range strings.SplitSeq(string(class.cue), "|") {
			words := strings.Fields(phrase)
			byWord[words[0]] = append(byWord[words[0]], classPhrase{class.name, words})
		}
	}
	return byWord
})

type classPhrase struct {
	class string
	words []string
}

// classAt returns the class of the longest phrase that starts at i, and its length.
func (s *sentence) classAt(i int) (class string, size int) {
	for _, phrase := range classesByWord()[s.word(i)] {
		n := 0
		for n < len(phrase.words) && s.word(i+n) == phrase.words[n] {
			n++
		}
		if n == len(phrase.words) && n > size {
			class, size = phrase.class, n
		}
	}
	return class, size
}
