package tune

import (
	"fmt"

	"github.com/retrylint/retrylint/internal/item"
	"github.com/retrylint/retrylint/internal/text/human"
	"github.com/retrylint/retrylint/internal/whatif"
)

// longReply says where the settings that do for a short reply fail a long one, and what would do for that.
func (t *Tuning) longReply(tuned *whatif.Case) item.List {
	long := tuned.Long()
	if long == nil {
		return nil
	}
	var met, failed []string
	for i := range t.Goals {
		g := &t.Goals[i]
		if g.After == nil {
			continue
		}
		b, _ := long.BoundsOf(g.Script) // it makes about as many requests as the short one
		if met, g.Long = append(met, g.Script), &b; b.CanFail || b.CanPark {
			failed = append(failed, g.Script)
		}
	}
	if failed == nil {
		return nil
	}
	text := "that is for a short reply: a long, streamed one can still lose a part to " + human.Few(failed, 2, "other outage")
	repair := "no setting was found that prevents that"
	if remedy, _ := long.Search(whatif.Search{Scripts: met, Budget: whatif.FullBudget / 4}); remedy != nil {
		repair = fmt.Sprintf("with %s it gets through too; to tune for it, add --chunks %d --streams-for %ds",
			remedy, whatif.LongReply.Chunks, whatif.LongReply.StreamsMs/1000)
	}
	return item.List{{Kind: item.Risk, Severity: item.Warning, Text: text + "; " + repair}}
}
