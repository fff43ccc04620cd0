package safetext_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/retrylint/retrylint/internal/text/safetext"
)

func TestNamesThatPrintAlikeStayApart(t *testing.T) {
	const secret = "SupportBot2026Prod"
	a, b := safetext.KeyName(secret), safetext.KeyName(secret+"2")
	if a == b || a.String() != b.String() || a.Real() != secret {
		t.Errorf("%q and %q should differ, and print alike", a.Real(), b.Real())
	}
	encoded, err := json.Marshal(map[safetext.Name][]safetext.Name{a: {safetext.ModelName("p/" + secret)}})
	if printed := fmt.Sprintf("%s %v %+v %#v %q %s", a, a, a, a, a, encoded); err != nil || strings.Contains(printed, secret) {
		t.Errorf("printed %s, %v", printed, err)
	}
}
