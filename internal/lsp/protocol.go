package lsp

// The parts of the Language Server Protocol 3.17 that the server uses.

type position struct {
	Line      uint32 `json:"line"`
	Character uint32 `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type initializeParams struct {
	Capabilities struct {
		General struct {
			PositionEncodings []encoding `json:"positionEncodings"`
		} `json:"general"`
		TextDocument struct {
			Hover struct {
				ContentFormat []markupKind `json:"contentFormat"`
			} `json:"hover"`
			CodeAction struct {
				LiteralSupport *struct{} `json:"codeActionLiteralSupport"`
			} `json:"codeAction"`
		} `json:"textDocument"`
		Workspace struct {
			ApplyEdit bool `json:"applyEdit"`
		} `json:"workspace"`
	} `json:"capabilities"`
}

type initializeResult struct {
	Capabilities capabilities `json:"capabilities"`
	ServerInfo   serverInfo   `json:"serverInfo"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type capabilities struct {
	PositionEncoding encoding `json:"positionEncoding"`
	TextDocumentSync struct {
		OpenClose bool `json:"openClose"`
		Change    int  `json:"change"`
		Save      bool `json:"save"`
	} `json:"textDocumentSync"`
	CompletionProvider struct {
		TriggerCharacters []string `json:"triggerCharacters"`
	} `json:"completionProvider"`
	CodeActionProvider     bool `json:"codeActionProvider"`
	ExecuteCommandProvider struct {
		Commands []string `json:"commands"`
	} `json:"executeCommandProvider,omitzero"`
	HoverProvider bool `json:"hoverProvider"`
}

// documentParams are those of every message about a document. Each sets the fields that it needs.
type documentParams struct {
	TextDocument struct {
		URI     string  `json:"uri"`
		Version int32   `json:"version"`
		Text    *string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Range *textRange `json:"range"`
		Text  *string    `json:"text"`
	} `json:"contentChanges"`
	Position *position  `json:"position"`
	Range    *textRange `json:"range"`
	Context  struct {
		Only []string `json:"only"`
	} `json:"context"`
}

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code,omitempty"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

type publishParams struct {
	URI         string       `json:"uri"`
	Version     *int32       `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type codeAction struct {
	Title       string        `json:"title"`
	Kind        string        `json:"kind"`
	Diagnostics []diagnostic  `json:"diagnostics"`
	IsPreferred bool          `json:"isPreferred"`
	Edit        workspaceEdit `json:"edit"`
}

type workspaceEdit struct {
	Changes map[string][]textEdit `json:"changes"`
}

// command is a fix for an editor that takes no codeAction, and what that editor sends back to have it made.
type command struct {
	Title     string          `json:"title"`
	Command   string          `json:"command"`
	Arguments []workspaceEdit `json:"arguments"`
}

type applyEditParams struct {
	Edit workspaceEdit `json:"edit"`
}

type completionItem struct {
	Label      string   `json:"label"`
	Kind       int      `json:"kind"`
	Detail     string   `json:"detail,omitempty"`
	FilterText string   `json:"filterText"`
	TextEdit   textEdit `json:"textEdit"`
}

type markupKind string

const (
	plainText markupKind = "plaintext"
	markdown  markupKind = "markdown"
)

type hover struct {
	Contents struct {
		Kind  markupKind `json:"kind"`
		Value string     `json:"value"`
	} `json:"contents"`
	Range textRange `json:"range"`
}

type logParams struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

const (
	syncWholeText = 1
	quickFix      = "quickfix"
	fixCommand    = "retrylint.fix"

	severityError       = 1 // also the type of a logged error
	severityWarning     = 2
	severityInformation = 3

	propertyItem = 10
	enumItem     = 20
)
