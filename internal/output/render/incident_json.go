package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/retrylint/retrylint/internal/explain"
	"github.com/retrylint/retrylint/internal/output/report"
)

// IncidentList writes a report as JSON. Its incidents come first, one on a line and as they are found, so that none need be kept.
type IncidentList struct {
	// Out keeps its first error, for whoever flushes it.
	Out     *bufio.Writer
	started bool
}

const incidentListStart = "{\n  \"incidents\": ["

// Add writes one incident.
func (l *IncidentList) Add(incident explain.Incident) {
	text, _ := json.Marshal(&incident) // it has nothing that JSON cannot hold
	before := ","
	if !l.started {
		before, l.started = incidentListStart, true
	}
	fmt.Fprintf(l.Out, "%s\n    %s", before, text)
}

// Close writes the rest of the report.
func (l *IncidentList) Close(r *explain.Report) error {
	var rest bytes.Buffer
	err, before := report.Encode(&rest, r), "\n  "
	if !l.started {
		before = incidentListStart
	}
	fmt.Fprintf(l.Out, "%s],%s", before, bytes.TrimPrefix(rest.Bytes(), []byte("{")))
	return err
}
