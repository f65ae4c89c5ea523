package evidence

import (
	"strings"
	"testing"
)

func TestLongValuesAreCutToWhereTheyDiffer(t *testing.T) {
	long := strings.Repeat("北", 100)
	for _, c := range [][4]string{
		{`"a"`, `"b"`, `"a"`, `"b"`},
		{"", long, "(absent)", long[:72*3] + "…"},
		{long + "a1" + long, long + "a2", "…" + long[:8*3] + "a1" + long[:62*3] + "…", "…" + long[:8*3] + "a2"},
		{long, long + "x", "…" + long[:8*3], "…" + long[:8*3] + "x"},
	} {
		if a, b := WhereTheyDiffer(c[0], c[1]); a != c[2] || b != c[3] {
			t.Errorf("got %s and %s, want %s and %s", a, b, c[2], c[3])
		}
	}
}
