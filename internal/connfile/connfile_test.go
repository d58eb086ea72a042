package connfile

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"keyplan/internal/settings"
	"keyplan/providers/providertest"
)

func sample(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	providertest.Must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func zipped(t *testing.T, name, content string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	file, err := archive.Create(name)
	providertest.Must(t, err)
	_, err = file.Write([]byte(content))
	providertest.Must(t, err)
	providertest.Must(t, archive.Close())
	return out.String()
}

// spelled reads a file, and returns a line for each connection.
func spelled(t *testing.T, content string) (lines []string) {
	t.Helper()
	file, err := Read(strings.NewReader(content))
	providertest.Must(t, err)
	for _, c := range file.Connections {
		for _, embedded := range c.Embedded {
			*embedded.Path = fmt.Sprint(len(embedded.Content), " bytes")
		}
		profile, _ := json.Marshal(c.Profile)
		secrets, _ := json.Marshal(c.Config.Secrets)
		lines = append(lines, strings.ReplaceAll(fmt.Sprintf("%s %s %t", profile, secrets, c.Unusable), `"`, ""))
	}
	return lines
}

var expected = map[string][]string{
	"redisinsight.json": {
		"{name:Zürich cache,config:{engine:,host:cache.example.com,port:6380,user:app,database:2,tls:{ca_file:59 bytes,server_name:cache.internal},ssh:{host:jump.example.com:2222,user:ops,key_file:12 bytes}}} {password:insight-secret,ssh:insight-phrase} false",
		"{name:127.0.0.1:26379,config:{engine:,host:127.0.0.1,port:26379,user:app,sentinel:{master:main}}} {password:master-secret,sentinel:sentinel-secret} false",
	},
	"connections.yaml": {
		"{name:local,colour:amber,separator:/,config:{engine:,host:127.0.0.1,port:6379,database:3}} {password:007} false",
		"{name:Zürich orders,group:Shop,colour:red,config:{engine:,host:sentinel.example.com,port:26379,user:app,tls:{ca_file:/etc/ssl/shop.pem},ssh:{host:jump.example.com,user:ops,key_file:/home/ops/.ssh/id_ed25519},sentinel:{master:main}}} {password:master-secret,ssh:tiny-phrase,sentinel:sentinel-secret} false",
		"{name:socket,group:Shop,config:{engine:,socket:/run/redis.sock}} {} false",
		"{name:behind a proxy,group:Shop,config:{engine:,host:10.0.0.5,port:6379}} {} true",
	},
	"connections.ano": {
		"{name:Zürich queue,group:Shop,colour:blue,config:{engine:,host:queue.example.com,port:6380,user:app,tls:{ca_file:/etc/ssl/shop.pem},ssh:{host:jump.example.com,user:ops},read_only:true}} {password:another-secret,ssh:ssh-secret} false",
		"{name:127.0.0.1@26379,config:{engine:,host:127.0.0.1,port:26379,user:app,sentinel:{master:main}}} {password:master-secret,sentinel:sentinel-secret} false",
	},
	"keyplan-v1.json": {
		"{name:live,group:Shop,colour:red,production:true,config:{engine:redis,host:cache.example.com,port:6380,database:2,tls:{},read_only:true}} {} false",
	},
}

func TestEachProgramsFileReadsAlikeHoweverItWasSaved(t *testing.T) {
	for name, want := range expected {
		clean := sample(t, name)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		forms := []string{clean, "\ufeff" + strings.ReplaceAll("\n"+clean+"\n\n", "\n", "\r\n"), wide}
		if name == "connections.yaml" {
			forms = append(forms, zipped(t, name, clean))
		}
		for i, form := range forms {
			if got := spelled(t, form); !reflect.DeepEqual(got, want) {
				t.Errorf("%s in form %d:\n%s\nwant\n%s", name, i, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		}
	}
}

func TestAnotherManagersEarlierExportIsAPlainList(t *testing.T) {
	got := spelled(t, base64.StdEncoding.EncodeToString([]byte(`[{"host":"a","port":7000,"auth":"p","name":"n"}]`)))
	if want := "{name:n,config:{engine:,host:a,port:7000}} {password:p} false"; len(got) != 1 || got[0] != want {
		t.Errorf("got %q", got)
	}
}

func TestWriteLeavesOutAllThatLeadsToAPassword(t *testing.T) {
	file, err := Read(strings.NewReader(sample(t, "keyplan-v1.json")))
	providertest.Must(t, err)
	profile := file.Connections[0].Profile
	profile.HasSecrets, profile.Account, profile.Identity = true, "connection:live", []string{"run:1"}
	profile.Config.Secrets.Password = "hunter2"
	var out strings.Builder
	providertest.Must(t, Write(&out, []settings.Profile{profile}))
	if out.String() != sample(t, "keyplan-v1.json") {
		t.Errorf("wrote\n%s", out.String())
	}
}

func TestBadFilesNameTheCauseAndQuoteNothing(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{" \n", "empty"},
		{"[]", "no connection"},
		{"name,host\na,hunter2", "not an export"},
		{`{"version": 1}`, "not an export"},
		{"[\n{\"host\": \"a\",\n\"password\": \"hunter2", "cut short at line 3"},
		{`[{"host": "a", "port": "hunter2"}]`, "not a number"},
		{`[{"host": "a", "tls": "hunter2"}]`, "wrong kind"},
		{`{"keyplan_connections": 2, "connections": 5}`, "newer Keyplan"},
		{"- name: a\n  port: hunter2\n", "line 2"},
		{sample(t, "connections.ano")[:101], "base64"},
		{zipped(t, "other.txt", "x"), "without Tiny RDM's"},
		{zipped(t, "connections.yaml", "- name: a")[:40], "damaged"},
		{zipped(t, "connections.yaml", strings.Repeat(" ", MaxBytes+1)), "limit"},
	} {
		_, err := Read(strings.NewReader(c.content))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q gives %v, want %q", c.content, err, c.want)
		}
	}
}
