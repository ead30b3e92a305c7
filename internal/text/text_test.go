package text

import "testing"

func TestDecode(t *testing.T) {
	for name, c := range map[string]struct{ data, want string }{
		"empty":              {"", ""},
		"one byte":           {"a", "a"},
		"line endings":       {"a\r\nb\rc\n", "a\r\nb\rc\n"},
		"invalid UTF-8":      {"a\xffb", "a\xffb"},
		"UTF-8 with a mark":  {"\ufeffé", "é"},
		"only a mark":        {"\xff\xfe", ""},
		"UTF-16 LE":          {"\xff\xfea\x00\xe9\x00", "aé"},
		"UTF-16 BE":          {"\xfe\xff\x00a\x00\xe9", "aé"},
		"UTF-16 cut short":   {"\xff\xfea\x00b", "a\ufffd"},
		"UTF-16 and no mark": {"a\x00b\x00", "a\x00b\x00"},
	} {
		if got := string(Decode([]byte(c.data))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestShorten(t *testing.T) {
	for limit, want := range []string{"…", "a…", "a…", "aé…", "aéb", "aéb"} {
		if got := Shorten("aéb", limit); got != want {
			t.Errorf("limit %d: got %q, want %q", limit, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range []string{"0 apps", "1 app", "2 apps"} {
		if got := Count(n, "app"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
