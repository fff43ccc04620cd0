package explain

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retrylint/retrylint/internal/dev/testkit"
	"github.com/retrylint/retrylint/internal/logs"
)

const decision = "model fallback decision: decision=candidate_"

func TestOfTwoWarningsTheOngoingComesFirst(t *testing.T) {
	r := explainText(t, "", "", "2026-01-01T10:00:00Z [telegram] getUpdates conflict\n"+
		"2026-01-01T11:00:00Z [feishu] dispatch complete (queuedFinal=false, replies=0)")
	if len(r.Causes) != 2 || r.Causes[0].Cause != logs.NoReply {
		t.Errorf("%+v", r.Causes)
	}
}

func TestNoFallbackIsAdvisedWhereThereIsOne(t *testing.T) {
	for next, want := range map[string]string{"none": addFallback, "openai/g": ""} {
		if got := explainText(t, "", "", decision+"failed candidate=a/m reason=overloaded next="+next).Causes[0]; got.Command != want {
			t.Errorf("next=%s: %+v", next, got)
		}
	}
}

func TestAFallbackThatCameSoonEnoughNeedsNoSetting(t *testing.T) {
	const failure = "embedded run agent end: runId=a isError=true model=m provider=anthropic error=x rawError=529\n"
	const retry = "transient same-model retry 1/4 for anthropic/m reason=overloaded: delayMs=900\n"
	log := strings.Repeat(failure+retry, 4) + failure +
		decision + "failed candidate=anthropic/m next=openai/g\n" + decision + "succeeded candidate=openai/g"
	if got := explainText(t, "", "2026.9.6", log).Recent[0]; !got.Reproduces || got.Next != nil {
		t.Errorf("%+v", got)
	}
}

func TestAStatusThatMeantSomethingElseIsNotReplayed(t *testing.T) {
	got := explainText(t, "", "2026.9.6", decision+"failed candidate=openai/g next=none detail=400 Model Not Exist").Recent[0]
	if got.Cause != logs.UnknownModel || got.Command != "" {
		t.Errorf("%+v", got)
	}
}

func TestTheDirectoryWithTheNewestLogIsRead(t *testing.T) {
	stale, fresh := t.TempDir(), t.TempDir()
	testkit.Lay(t, stale, map[string]string{"openclaw-2026-09-01.log": "2026-09-01T10:00:00Z [a] b"})
	testkit.Lay(t, fresh, map[string]string{"openclaw-2026-09-06.log": "2026-09-06T10:00:00Z [a] b"})
	if got, _, err := Locate(load(t, ""), []string{stale, fresh}, time.Time{}); len(got) != 1 || filepath.Dir(got[0]) != fresh {
		t.Errorf("got %v, %v", got, err)
	}
}
