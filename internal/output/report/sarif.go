package report

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrylint/retrylint/internal/lint"
)

// The parts of SARIF 2.1.0 that are used.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string          `json:"columnKind"`
		Artifacts  []sarifArtifact `json:"artifacts"`
		Results    []sarifResult   `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID                   string    `json:"id"`
		ShortDescription     sarifText `json:"shortDescription"`
		FullDescription      sarifText `json:"fullDescription"`
		Help                 sarifText `json:"help"`
		DefaultConfiguration struct {
			Level lint.Severity `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifArtifact struct {
		Location    sarifURI  `json:"location"`
		Description sarifText `json:"description"`
	}
	sarifURI struct {
		URI string `json:"uri"`
	}
	sarifResult struct {
		RuleID              string            `json:"ruleId"`
		RuleIndex           int               `json:"ruleIndex"`
		Level               lint.Severity     `json:"level"`
		Message             sarifText         `json:"message"`
		Locations           []sarifLocation   `json:"locations"`
		PartialFingerprints map[string]string `json:"partialFingerprints"`
		Fixes               []sarifFix        `json:"fixes,omitempty"`
	}
	sarifFix struct {
		Description     sarifText     `json:"description"`
		ArtifactChanges []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		ArtifactLocation sarifURI           `json:"artifactLocation"`
		Replacements     []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		DeletedRegion   sarifRegion `json:"deletedRegion"`
		InsertedContent sarifText   `json:"insertedContent"`
	}
	sarifLocation struct {
		PhysicalLocation struct {
			ArtifactLocation sarifURI    `json:"artifactLocation"`
			Region           sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// In a message, braces would make a placeholder, and "](" a link. A bracket is escaped only inside a link, so it is parted from the "(".
var sarifEscapes = strings.NewReplacer("](", "] (", "{", "{{", "}", "}}")

// SARIF writes the findings as a SARIF 2.1.0 log.
func SARIF(w io.Writer, files []File, version string) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Artifacts: []sarifArtifact{}, Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "retrylint", Version: version}
	for _, r := range lint.Rules() {
		rule := sarifRule{ID: r.Name, ShortDescription: sarifText{r.What}, FullDescription: sarifText{r.Why}, Help: sarifText{r.Repair}}
		rule.DefaultConfiguration.Level = r.Severity
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, rule)
	}
	names, listed := lint.Names(), map[string]bool{}
	prints := fingerprints{}
	for _, file := range files {
		if !listed[file.Name] { // the spec wants each only once
			listed[file.Name] = true
			description := sarifText{"Checked against " + file.OpenClaw.String() + ". " + scope(files)}
			run.Artifacts = append(run.Artifacts, sarifArtifact{uriOf(file.Name), description})
		}
		for _, f := range file.Findings {
			var at sarifLocation
			at.PhysicalLocation.ArtifactLocation = uriOf(f.File)
			at.PhysicalLocation.Region = sarifRegion{f.Line, f.Column, f.EndLine, f.EndColumn}
			message, identity := sarifText{sarifEscapes.Replace(f.fullText())}, prints.next(f)
			run.Results = append(run.Results, sarifResult{
				RuleID: f.Rule, RuleIndex: slices.Index(names, f.Rule), Level: f.Severity, Message: message, Locations: []sarifLocation{at},
				// GitHub reads only the first of these.
				PartialFingerprints: map[string]string{"primaryLocationLineHash": identity, "retrylintFinding/v1": identity}, Fixes: sarifFixes(f),
			})
		}
	}
	return Encode(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

// fingerprints counts the findings that share a file, a rule and a path.
type fingerprints map[string]int

// next leaves the line out, so that a finding keeps its identity when text above it moves.
func (seen fingerprints) next(f Finding) string {
	identity := uriOf(f.File).URI + " " + f.Rule + " " + f.Path
	seen[identity]++
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%x:%d", sum[:8], seen[identity])
}

func sarifFixes(f Finding) []sarifFix {
	if len(f.Edits) == 0 {
		return nil
	}
	fix := sarifFix{Description: sarifText{sarifEscapes.Replace("The " + f.Fix + " fix " + f.fixDoes + ".")}}
	for i, e := range f.Edits {
		if i == 0 || e.File != f.Edits[i-1].File {
			fix.ArtifactChanges = append(fix.ArtifactChanges, sarifChange{ArtifactLocation: uriOf(e.File)})
		}
		change := &fix.ArtifactChanges[len(fix.ArtifactChanges)-1]
		change.Replacements = append(change.Replacements, sarifReplacement{sarifRegion{e.Line, e.Column, e.EndLine, e.EndColumn},
			sarifText{e.Text}})
	}
	return []sarifFix{fix}
}

func uriOf(name string) sarifURI {
	u := url.URL{Path: filepath.ToSlash(filepath.Clean(name))}
	if filepath.IsAbs(name) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return sarifURI{u.String()}
}
