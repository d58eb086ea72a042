package mongodb

import (
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/providers/providertest"
)

func TestUUIDsAndEarlyDatesShowAsTheyAreTyped(t *testing.T) {
	for _, typed := range []string{
		`{"$uuid":"3b241101-e2bb-4255-8caf-4136c566a962"}`, `{"$date":"1969-07-20T20:17:40.5Z"}`,
		`{"born":[{"$date":"1815-12-10T00:00:00Z"}]}`, `{"$date":{"$numberLong":"-99999999999999"}}`,
	} {
		var document bson.Raw
		providertest.Must(t, bson.UnmarshalExtJSON([]byte(`{"v":`+typed+`}`), false, &document))
		if got := cellOf(document.Lookup("v")).Text; got != typed {
			t.Errorf("%s shows as %s", typed, got)
		}
	}
}
