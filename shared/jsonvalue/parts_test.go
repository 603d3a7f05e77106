package jsonvalue

import "testing"

func TestDecodeParts(t *testing.T) {
	const text = `{"a":{"b":[1.50,{"c":2}],"d":"x"},"e":{"f":{"g":{"h":{"i":{"j":3,"k":4}}}}},"\u00fc.*":5}`
	for want, paths := range map[string][]Path{
		`{"a":{"b":[1.50,{"c":2}],"d":null},"e":null,"ü.*":null}`:                              {{"a", "b", "c"}},
		`{"a":{"b":[1.50,{"c":2}],"d":"x"},"e":null,"ü.*":5}`:                                  {{"a", "d"}, {"a"}, {"ü.*"}, {"absent"}},
		`{"a":null,"e":{"f":{"g":{"h":{"i":{"j":3,"k":4}}}}},"ü.*":null}`:                      {{"e", "f", "g", "h", "i"}},
		`{"a":{"b":[1.50,{"c":2}],"d":"x"},"e":{"f":{"g":{"h":{"i":{"j":3,"k":4}}}}},"ü.*":5}`: {{"a"}, {}},
	} {
		tree, err := DecodeParts([]byte(text), paths)
		if got, _ := Marshal(tree); err != nil || string(got) != want {
			t.Errorf("%q: got %s and %v, want %s", paths, got, err, want)
		}
	}
}
