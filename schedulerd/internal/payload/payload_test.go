package payload_test

import (
	"net/url"
	"testing"
	"unicode/utf8"

	"bellteam/internal/fault"
	"bellteam/internal/test/expect"
	"bellteam/schedulerd/internal/payload"
)

const form = "application/x-www-form-urlencoded"

func TestTheSignatureIsGitHubs(t *testing.T) {
	// RFC 4231, test case 2.
	const digits = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
	body := []byte("what do ya want for nothing?")
	for header, want := range map[string]bool{"sha256=" + digits: true, digits: false, "sha256=" + digits[:62]: false, "sha256=": false, "": false} {
		expect.Equal(t, header, payload.Headers{"x-hub-signature-256": header}.Signs(body, "Jefe"), want)
	}
	expect.Equal(t, "another secret", payload.Headers{"x-hub-signature-256": "sha256=" + digits}.Signs(body, "jefe"), false)
}

func TestAnyBodyBecomesText(t *testing.T) {
	const parts = "--b\r\nContent-Disposition: form-data; name=\"door\"\r\n\r\nopen\r\n" +
		"--b\r\nContent-Disposition: form-data; name=\"photo\"; filename=\"a.jpg\"\r\n\r\n\xff\xd8\r\n--b--\r\n"
	for name, c := range map[string]struct{ kind, body, want string }{
		"JSON":                {"application/json", "{\r\n \"id\": 12345678901234567890\r\n}\r\n", `{"id":12345678901234567890}`},
		"JSON with a BOM":     {"application/json", "\ufeff{\"a\": 1}", `{"a":1}`},
		"JSON in UTF-16":      {"", "\xff\xfe[\x001\x00]\x00", `[1]`},
		"JSON as curl has it": {form, `{"a": "b=c"}`, `{"a":"b=c"}`},
		"broken JSON":         {"application/json", `{"a":`, `{"a":`},
		"a form":              {form + "; charset=utf-8", "b=%3C1%3E&a=x+y&a=z\n", `{"a":["x y","z"],"b":"<1>"}`},
		"GitHub's form":       {form, "payload=" + url.QueryEscape(`{"action": "opened"}`), `{"action":"opened"}`},
		"a form with a file":  {"multipart/form-data; boundary=b", parts, `{"door":"open","photo":"(the file a.jpg, which is not kept)"}`},
		"text as curl has it": {form, "disk use = 91", "disk use = 91"},
		"text with CRLF":      {"text/plain", "一\r\n二", "一\n二"},
		"what is no text":     {"application/octet-stream", "a\x00\x1b\xff", "a\ufffd\ufffd\ufffd"},
		"nothing":             {"", "", ""},
	} {
		expect.Equal(t, name, payload.Read(payload.Headers{"content-type": c.kind}, []byte(c.body)).Text, c.want)
	}
}

func TestAConditionLooksAtFieldsAndHeaders(t *testing.T) {
	event := payload.Read(payload.Headers{"x-github-event": "pull_request"}, []byte(`{"action":"opened", "ref":"refs/heads/fix/a", "note":"",
		"pr":{"id":12345678901234567890, "draft":false, "by":null, "labels":[{"name":"bug"}, {"name":"needs review"}]}, "light.hall":{"state":"on"}}`))
	for line, want := range map[string]bool{
		"action = opened":                      true,
		"action==OPENED":                       true,
		`action = "closed" | 'opened'`:         true,
		"action = open":                        false,
		"action = o.ened":                      false,
		"action != closed | opened":            false,
		"ref = refs/heads/*":                   true,
		`note = ""`:                            true,
		"pr = *":                               true,
		"pr.id = 12345678901234567890":         true,
		"pr.draft = false":                     true,
		"pr.by = *":                            false,
		"pr.labels.name = needs review":        true,
		"pr.labels.name != bug":                false,
		"light.hall.state = on":                true,
		"absent = *":                           false,
		"absent != x":                          true,
		"action.deeper = opened":               false,
		"Header:X-GitHub-Event = pull_request": true,
		"header:X-Other = *":                   false,
	} {
		condition, err := payload.ParseCondition(line)
		expect.NoError(t, err)
		expect.Equal(t, line, event.Meets(condition), want)
	}
	condition, err := payload.ParseCondition("text = *error*")
	expect.NoError(t, err)
	expect.Equal(t, "a text", payload.Read(nil, []byte("one\nERROR: two\n")).Meets(condition), true)

	for _, line := range []string{"action", "action =", "action ==", "= opened", "count >= 3", "a b = c", "action = a || b", "a =~ b"} {
		if _, err := payload.ParseCondition(line); !fault.Is(err, "HOOK_FILTER_INVALID") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func FuzzAnyBodyIsReadAndFiltered(f *testing.F) {
	f.Add(form, "a=%ff&b=1", "a = *")
	f.Add("multipart/form-data; boundary=b", "--b\r\n", "a.b != 1 | 2")
	f.Fuzz(func(t *testing.T, kind, body, line string) {
		read := payload.Read(payload.Headers{"content-type": kind}, []byte(body))
		if !utf8.ValidString(read.Text) {
			t.Errorf("%q is no UTF-8", read.Text)
		}
		if condition, err := payload.ParseCondition(line); err == nil {
			read.Meets(condition)
		}
	})
}
