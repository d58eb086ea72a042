package texts

import (
	"strings"
	"testing"
)

func TestIsSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true: "password PASSWORD Password2 password_hash passwordHash user:1:password password:42 api_token apiKey API_KEY " +
			"x-api-key APIKey $.db.secret dbpassword db_pass client_secret access_tokens aws_secret_access_key pwd " +
			"Authorization private_key credentials",
		false: "name key keys primary_key sort_key tokens token_count password_changed_at tokenType auth:1 author " +
			"passenger bypass pass_rate secretary user:1 : é",
	} {
		for name := range strings.FieldsSeq(names) {
			if IsSecretName(name) != want {
				t.Errorf("IsSecretName(%q) is not %v", name, want)
			}
		}
	}
}

func TestHoldsSecret(t *testing.T) {
	for value, want := range map[string]bool{
		`{"name":"a","password":"x"}`: true, `[{"db": {"apiKey" : 1}}]`: true, `{"body":"{\"token\":\"x\"}"}`: true,
		`{'pwd': 'x`: true, "host=h password=x": true, "a=1&api_key=x": true, "user: a\npassword: x": true,
		`{"kind":"password","n":1}`: false, "token:42": false, "my password is long": false, `{"token_count":3}`: false, "": false,
	} {
		if HoldsSecret(value) != want {
			t.Errorf("HoldsSecret(%q) is not %v", value, want)
		}
	}
}
