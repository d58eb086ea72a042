package masking

import (
	"strings"
	"sync"

	"keyplan/plan/internal/words"
)

// commonWords are what programmers call the parts of keys and records. They say
// nothing about a person or a firm, so given names and brands do not belong here.
const commonWords = `access account acl action active activity addr address admin age agent album alert alias all
allowed amount analytics android annual answer api app application appointment approved archive archived area article
artist asset assigned assignee attachment attempt attr attribute auction audio audit auth author auto available avatar
average avg backlog backup badge balance ban bank banned banner barcode base basket batch best beta bid billing bin bio
birth birthday bitrate blacklist blob block blocked blocklist blog board body bonus book booking bookmark bot branch
brand browser bucket budget buffer build business buyer byte cache cached calendar call campaign cancelled capacity
caption card carrier cart catalog category cfg challenge change channel chapter charge chart chat check checkout
checkpoint checksum child city claim class click client closed cluster code coin collection color column comment
company complete completed conf config configuration confirmed connection contact content context contract conversation
cookie cost count counter country coupon course cover cpu created creator credential credit critical cron csrf ctx
currency current cursor customer daily dashboard data date day db dead deadline debug default delay delayed deleted
delivered delivery department deploy desc description desktop destination detail dev device digest dir direction
directory disabled discount disk display distance dlq dob doc document domain done download draft driver due duration
edge edit editor email embedding employee enabled end ended endpoint enrolled enrollment entity entry env environment
episode error eta etag event exp experiment expiration expire expired expiry export external fact fail failed failure
family favorite feature featured fee feed feedback field file filename filter finished first flag flight folder follow
followed follower following font footer form format forum fragment free frequency friend full game gateway gender
general genre geo global goal grade graph group guest guild hash header health heartbeat height hidden high history hit
home homepage host hostname hot hour hourly html http icon id identity idle idx image img import inactive inbox index
info ingredient input instance integration interest internal interval inventory invitation invite invoice ios ip isbn
issue issued item job joined json jwt key keyword kind label lang language last lat latency latest latitude layout
leader leaderboard lease ledger legacy length lesson level license like liked limit line link list listing live lng
load local locale location lock locked log login logo logout lon longitude lookup low loyalty mail mailbox main
maintenance manager manifest map match maximum medium member membership memory mention menu merchant message meta
metadata method metric mime minimum minute mobile mode model moderator modified module month monthly motd movie msg
muted name namespace network new news newsletter next nick nickname node nonce normal note notice notification number
oauth object offer offline offset old online open option order org organization origin otp outbox output owner package
page paid param parent participant partition partner password path patient paused payload payment pending percent
period permission person phone photo picture pin pinned pipeline place plan platform player playlist point policy poll
pool popular port position post postal postcode pref preference prefix premium presence preview previous price pricing
primary priority privacy private processed processing prod product production profile progress project promo promotion
property provider public published publisher purchase push qty quantity query question queue queued quota quote rank
ranking rate ratelimit rating raw reaction read ready reason receipt received recent recipe recipient recommendation
record redirect ref reference referrer refresh refund region registered registration release remaining reminder replica
reply repo report repository request required reservation reserved reset resource response result retry revenue review
revision revoked reward role room route row rule run running salary sale sample saved scan schedule scheduled schema
scope score screen search season seat second secret section security seen segment seller sender sensor sent seq
sequence serial series server service sess session set setting severity shard share shared shift shipment shipped
shipping shop signature signup site size skill sku slot slug sms snapshot socket song sort sorted source speed staff
stage staging start started stat state static statistic status step stock stop storage store story stream street
student subject subscribed subscriber subscription subtotal success summary supplier support surname sync system table
tag target task tax teacher team temp temperature template tenant term test text theme thread threshold throttle
thumbnail ticket tier time timeline timeout timer timestamp timezone title tmp today todo tok token top topic total
trace track tracking transaction transfer translation trending trial trigger trip ts ttl tx txn type tz uid unique unit
unread update updated upload uptime uri url usage used user username uuid val valid value variant vector vehicle vendor
verification verified verify version video view viewed viewer visibility visible visit visitor volume vote waiting
waitlist wallet warehouse warning watch watchlist weather web webhook website week weekly weight whitelist widget width
window wishlist worker workflow workspace year yearly zip zone`

// joiningWords are common only beside others: max_size, but not max.
const joiningWords = `at by can for from has in is max min no num of off on out per to up`

// ownerWords are followed in a key by who or what it belongs to.
const ownerWords = `account admin agent author buyer by client company contact customer doctor driver employee family
follower friend group guest guild host login manager member merchant name nick org organization owner partner patient
person player profile project seller site staff student supplier team teacher tenant u user username vendor workspace`

type lexicon struct {
	common, joining, owner words.Set
}

var vocabulary = sync.OnceValue(func() lexicon {
	set := func(list string) words.Set {
		stems := words.Set{}
		for word := range strings.FieldsSeq(list) {
			stems[words.Stem(word)] = true
		}
		return stems
	}
	return lexicon{common: set(commonWords), joining: set(joiningWords), owner: set(ownerWords)}
})

// IsCommon reports whether a lower-case word is one that schemas often have. It may be numbered: address2, v1.
func IsCommon(word string) bool {
	letters := strings.TrimRight(word, "0123456789")
	return vocabulary().common[words.Stem(letters)] || (letters == "v" && letters != word)
}

func namesAnOwner(name string) bool {
	parts := words.Split(name)
	return len(parts) > 0 && vocabulary().owner[words.Stem(parts[len(parts)-1])]
}
