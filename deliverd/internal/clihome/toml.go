package clihome

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"bellteam/internal/store/userfile"
)

const serversTable = "mcp_servers"

// setTOMLServers cuts out the servers that have to change and writes them anew at the end. All other
// lines stay as they are.
func setTOMLServers(path, text string, wanted map[string]object) (string, error) {
	var settings object
	if err := toml.Unmarshal([]byte(text), &settings); err != nil {
		line := 1
		if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = broken.Position()
		}
		return "", &userfile.ParseError{Path: path, Line: line, Reason: strings.TrimPrefix(err.Error(), "toml: ")}
	}
	present, _ := settings[serversTable].(object)
	edited := text
	for _, change := range serverChanges(present, wanted) {
		edited = withoutKey(edited, serversTable, change.name)
		if change.entry == nil {
			continue
		}
		table, err := toml.Marshal(object{serversTable: object{change.name: change.entry}})
		if err != nil {
			return "", err
		}
		edited = strings.TrimLeft(strings.TrimRight(edited, "\n")+"\n\n", "\n") + strings.TrimPrefix(string(table), "["+serversTable+"]\n")
	}
	if toml.Unmarshal([]byte(edited), new(object)) != nil {
		line := lineAt(text, max(0, strings.Index(text, serversTable)))
		return "", &userfile.ParseError{Path: path, Line: line, Reason: "each server has to be a table of its own, as in [" + serversTable + ".NAME]"}
	}
	return edited, nil
}

// withoutKey drops the tables and values at and below a key of a valid document, and keeps the comments between them.
func withoutKey(text string, doomed ...string) string {
	var kept strings.Builder
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(text))
	var table []string
	from, keeping := 0, true
	for parser.NextExpression() {
		expression := parser.Expression()
		var key []string
		offset := expression.Raw.Offset
		if expression.Kind != unstable.Comment {
			for parts := expression.Key(); parts.Next(); {
				key, offset = append(key, string(parts.Node().Data)), parts.Node().Raw.Offset
			}
			if expression.Kind == unstable.KeyValue {
				key = slices.Concat(table, key)
			} else {
				table = key
			}
		}
		lineStart := strings.LastIndexByte(text[:offset], '\n') + 1
		if keeping {
			kept.WriteString(text[from:lineStart])
		}
		from, keeping = lineStart, !slices.Equal(key[:min(len(key), len(doomed))], doomed)
	}
	if keeping {
		kept.WriteString(text[from:])
	}
	return kept.String()
}
