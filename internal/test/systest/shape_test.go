package systest

import "testing"

func TestShapesTellRightFromWrong(t *testing.T) {
	value := JSON{tb: t, Raw: []byte(`{"at":"2026-10-05T01:00:00.000Z","short":"2026-10-05T01:00:00Z","n":1,"none":null,"list":["ab"]}`)}
	for shape, want := range map[string]bool{
		`{"at":"<time>","n":"<number>","none":null,"list":["a*"],"other":"<absent>"}`: true,

		`{"short":"<time>"}`:  false,
		`{"n":"1"}`:           false,
		`{"n":"*"}`:           false,
		`{"none":"<absent>"}`: false,
		`{"none":[]}`:         false,
		`{"other":null}`:      false,
		`{"other":"<any>"}`:   false,
		`{"list":[]}`:         false,
		`{"list":["a"]}`:      false,
		`{"list":{}}`:         false,
	} {
		if err := value.Fits(shape); (err == nil) != want {
			t.Errorf("%s: got %v, want it to fit: %v", shape, err, want)
		}
	}
}
