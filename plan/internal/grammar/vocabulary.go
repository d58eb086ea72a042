package grammar

import (
	"strings"
	"sync"
)

// The cues that several files share. A cue that one file uses stands there.

// Around the request.
const (
	preamble cue = "please|pls|plz|kindly|hey|hi|hello|ok|okay|so|now|just|quickly|simply|actually|also|then|,|!|.|-|:|" +
		"can you|could you|would you|will you|can u|can we|could we|can i|could i|may i|would you mind|be so kind as to|" +
		"i want to|i want you to|i need to|i need you to|i would like to|i would like you to|i would love to|i have to|i am trying to|" +
		"we need to|we want to|we should|we would like to|need to|want to|let us|go ahead and|help me|help me to|try to|" +
		"how do i|how can i|how would i|how to|how do we|is it possible to|i wonder|i was wondering|i am curious|do you know|" +
		"can u|could u|can ya|ok so|oh|also can you|i think we should|quick question|quick one|question|time to go|yo|hmm|um|so yeah|alright|right|well|btw|fyi|sorry|thanks|morning|good morning|any idea|any chance you can|any chance you could|" +
		"do we know|anyone know|can someone|just wondering|wondering|curious|out of curiosity|i need to know|i want to know|need to know|remind me|go|we can|you can|we have to|gotta|pls can you|write a command to|draft a command to|give me a command to|a command to|command to|" +
		"write a query to|a query to|query to"
	farewell    cue = ".|?|,|;|...|??|?!|please|pls|plz|, thanks|. thanks|? thanks|, thank you|. thank you|? thank you|, thanks !|. thanks !|? thanks !|please !|for me|for us|if you can|if possible|, ok|instead"
	prohibition cue = "do not|never|without|no need to|rather than|instead of|i do not want to|not"
	forbidden   cue = "delete|deleting|remove|removing|drop|dropping|change|changing|modify|modifying|touch|touching|update|updating|" +
		"pop|popping|overwrite|overwriting|edit|editing|alter|altering|erase|erasing|clear|clearing|write|writing|consume|consuming|" +
		"increment|incrementing|dequeue|dequeuing|rename|renaming|reset|resetting|wipe|flush"
	clauseBreak cue = ",|;|.|!|-|--|—|–|:|(|)|just|only|but|instead"
	pronoun     cue = "it|them|that one|its|their|him|her|his"
)

// Words that name nothing.
const (
	article  cue = "the|a|an"
	readVerb cue = "show|get|read|fetch|display|print|view|see|list|give|tell|find|look up|lookup|look at|look|take a look at|retrieve|return|" +
		"open|inspect|check|dump|load|pull up|pull|bring up|grab|let me see|let me|browse|enumerate|output|peek|peek at|query|select|reveal|" +
		"scan for|look through|open up|describe|examine|ls|search for|search|report|find out|looking for|am looking for"
	yesOrNo      cue = "is|are|does|do|has|have"
	fieldWord    cue = "field|fields|attribute|attributes|property|properties|column|columns"
	scoreWord    cue = "score|scores|scored|scoring|points|point|pts|rating|rated"
	every        cue = "all|every|each|everything|everyone|everybody|entire|whole|full|complete|completely|entirely"
	functionWord cue = article + "|of|for|in|on|at|from|to|into|onto|by|with|without|as|and|or|but|not|no|nor|if|unless|when|whenever|where|" +
		"while|because|then|than|that|this|these|those|which|who|whom|whose|what|why|how|is|are|was|were|be|been|being|do|does|did|has|have|had|" +
		"it|its|they|them|their|he|him|his|she|her|i|me|my|we|us|our|you|your|'s|all|every|each|any|some|both|either|only|just|also|except|" +
		"before|after|until|since|between|under|over|above|below|there|here|please|thanks|should|would|could|up|out|so|too|again|instead|per|#"
	// vague words describe a thing and do not name it.
	vague cue = "everything|everyone|everybody|anything|anyone|anybody|something|someone|somebody|nothing|nobody|whatever|stuff|things|thing|" +
		"duplicates|duplicate|dupes|half|most|many|few|several|more|less|others|other|another|rest|same|last|first|next|previous|latest|newest|" +
		"oldest|highest|lowest|top|bottom|random|today|tomorrow|yesterday|now|expired|stale|unused|old|new|empty|blank|null|twice|double|" +
		"none|myself|ourselves|middle|key|keys|item|items|entry|entries|element|elements|member|members|field|fields|value|values|ttl|expiry|expiration|exist|exists"
	// idLink may stand between a noun and its id.
	idLink cue = "#|id|number|no|no .|num|nr|with id|with the id|with key|with the key|whose id is|named|called|key|with number|with code|code|record|entry|=|:"
	// assigns stands before a value.
	assigns cue = "to|as|=|to be|equal to|to equal|to the value|to value|to the string|to the text|to say|to read|with value|with the value|with a value of|->|=>"
)

// What a collection holds.
const (
	element  cue = "item|element|entry|member|value|record|one|thing|row"
	elements cue = "items|elements|entries|members|values|records|ones|things|rows"
)

// Words that a reading may pass over.
const (
	// chatter adds nothing to any request.
	chatter cue = "really|quick|quickly|real quick|asap|again|too|still|already|anymore|any more|for me|for us|it|them|him|they|he|she|those|these|" +
		"pls|plz|thx|ty|lol|um|uh|hmm|btw|basically|actually|maybe|kinda|here|atm|rn|at the moment|immediately|right away|entirely|completely|" +
		"somewhere|even|also|literally|honestly|probably|definitely|apparently|obviously|somehow|anyway|though|then|ok|okay|yet|else|guy|fellow|stuff|" +
		"but only|as well|ugh|oops|yikes|any chance|from now on|going forward|by hand|in there|over there|manually|properly|for now|for good|once and for all|straight away|a sec|whole|entire|that are|that is|that was|that were|theirs|which are|which|who|are|is|we have|we|got|there|sitting|lying around|hanging around|hanging|leftover|ones|&|'s"
	// software is the programs that people name for the keys which they write.
	software cue = "sidekiq|resque|celery|django|rails|laravel|horizon|symfony|spring|flask|express|bull|bullmq|rq|asynq|hangfire|wordpress|wp|woocommerce|" +
		"magento|drupal|nextcloud|mastodon|discourse|gitlab|sentry|kong|nginx|keycloak|redisson|php|java|python|ruby|valkey|libredb|prod|production"

	// A thing or a person says what kind of row or element is meant, and not which.
	thing   cue = element + "|job|task|message|msg|event|queue|counter|key|hash|set|list|stream|flag|blob|object|document|doc|cache|index|board|limit|bucket|data|setting|payload|config"
	things  cue = elements + "|jobs|tasks|messages|msgs|events|queues|counters|flags|blobs|objects|documents|docs|ids|buckets|hashes|fragments"
	person  cue = "user|customer|account|acct|player|member|client|person|uid"
	persons cue = "users|customers|accounts|players|people|folks|visitors|members"
)

// Comparisons.
const (
	above   cue = "above|over|more than|greater than|higher than|larger than|bigger than|exceeding|exceeds|exceed|>|strictly above|strictly greater than"
	atLeast cue = "at least|no less than|not less than|no fewer than|greater than or equal to|at or above|>=|a minimum of|not below"
	below   cue = "below|under|less than|lower than|smaller than|fewer than|<|strictly below|strictly less than"
	atMost  cue = "at most|no more than|not more than|less than or equal to|at or below|up to|<=|a maximum of|not above"
	orMore  cue = "or more|or higher|or above|or greater|or over|and above|and up|and over|or older|or better"
	orLess  cue = "or less|or lower|or below|or fewer|or under|and below|and under|or younger|or worse"

	howMany    cue = "# of|n of|num of|how many|number of|count|count of|total number of|amount of|tally|headcount|head count"
	highest    cue = "top|highest|best|largest|biggest|greatest|most|max|maximum|leading"
	lowest     cue = "bottom|lowest|weakest|thinnest|slimmest|narrowest|shallowest|emptiest|rarest|faintest|tightest|smallest|least|fewest|min|minimum"
	newest     cue = "latest|newest|most recent|recent|most recently added"
	oldest     cue = "oldest|earliest"
	descending cue = "descending|desc|highest first|highest score first|largest first|biggest first|best first|newest first|latest first|most recent first|highest to lowest|high to low|" +
		"best to worst|newest to oldest|top to bottom|in reverse|reverse|reversed|z to a"
	ascending cue = "ascending|asc|lowest first|lowest score first|smallest first|oldest first|lowest to highest|low to high|oldest to newest|a to z|alphabetically|chronologically"

	startingWith cue = "starting with|start with|starts with|beginning with|begin with|begins with|prefixed with|prefixed by|prefixed|beginning|with prefix|with the prefix"
	endingWith   cue = "ending with|ending in|end with|ends with|end in|ends in|suffixed with|with suffix|with the suffix"
	expiry       cue = "ttl|time to live|time-to-live|expiry|expiration|expiry time|expiration time|expiry date|expiration date|lifetime|timeout|expire time"
	deleteVerb   cue = "delete|remove|drop|erase|del|rm|destroy|discard|purge|evict|unlink|unset|get rid of|throw away|throw out|kill|nuke|trash|forget|invalidate|revoke|release|bust"
	emptyVerb    cue = "clear|clear out|empty|empty out|wipe|wipe out|flush|truncate"
)

// synonyms are groups of words, any of which may stand for a name that is another.
var synonyms = [][]string{
	{"config", "configuration", "setting", "cfg", "conf", "configured"},
	{"session", "sess"}, {"user", "usr"}, {"message", "msg"},
	{"preference", "pref"}, {"cache", "cached"}, {"queue", "queued"},
	{"tag", "tagged"}, {"stat", "statistic"}, {"cart", "basket", "shoppingcart"},
	{"flag", "featureflag", "ff"}, {"feature", "featureflag"},
	{"leaderboard", "lb", "scoreboard"}, {"organization", "org"}, {"document", "doc"},
	{"transaction", "tx", "txn"}, {"account", "acct"}, {"customer", "cust"},
	{"invoice", "inv"}, {"image", "img"}, {"quantity", "qty"},
	{"temperature", "temp"}, {"counter", "ctr", "cnt"}, {"language", "lang"}, {"employee", "emp"}, {"department", "dept"},
	{"repository", "repo"}, {"notification", "notif"},
	{"description", "desc"}, {"environment", "env"}, {"application", "app"}, {"revenue", "total", "amount"}, {"error", "err"},
	{"status", "state"}, {"temporary", "tmp", "temp"}, {"retry", "attempt", "retried", "try"},
	{"failed", "failure", "error", "errored", "failing"}, {"success", "succeeded", "successful"}, {"birth", "born"},
	{"completed", "finished", "done"}, {"error", "exception", "exc"}, {"login", "signin"}, {"size", "byte"}, {"timezone", "tz"}, {"pending", "waiting", "awaiting"}, {"registration", "signup"},
}

// places has the countries and languages that ISO codes stand for.
var places = sync.OnceValue(func() map[string]cue {
	const all = "ar:argentina|arabic,at:austria,au:australia,be:belgium,br:brazil|brazilian,ca:canada|canadian,ch:switzerland|swiss,cn:china,cz:czechia," +
		"de:germany|german,dk:denmark,en:english,es:spain|spanish,fi:finland|finnish,fr:france|french,gb:uk|britain|british|united kingdom,gr:greece," +
		"ie:ireland|irish,in:india|indian,it:italy|italian,ja:japanese,jp:japan|japanese,ko:korean,kr:korea|south korea,mx:mexico,ng:nigeria," +
		"nl:netherlands|dutch,no:norway|norwegian,nz:new zealand,pl:poland|polish,pt:portugal|portuguese,ru:russia|russian,se:sweden|swedish," +
		"sg:singapore,sv:swedish,tr:turkey|turkish,ua:ukraine,us:usa|america|american|united states,za:south africa,zh:chinese"
	byCode := map[string]cue{}
	for entry := range strings.SplitSeq(all, ",") {
		code, names, _ := strings.Cut(entry, ":")
		first, _, _ := strings.Cut(names, "|")
		byCode[code], byCode[first] = cue(names), cue(names)
	}
	return byCode
})
