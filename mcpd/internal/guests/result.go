package guests

import (
	"bytes"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
)

// success gives the result twice: as structured content, and as text for a model.
func success(result []byte) *mcp.CallToolResult {
	indented := jsontext.Value(result).Clone()
	_ = indented.Indent(jsontext.WithIndent("  ")) // wire writes valid JSON.
	text := string(indented)
	if bytes.Contains(result, []byte(`"trust":"untrusted"`)) {
		text = untrusted.Text(indented)
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, StructuredContent: json.RawMessage(result)}
}

func failure(refusal *fault.Error) *mcp.CallToolResult {
	result := &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "Error: " + refusal.Message}}}
	if refusal.RetryAfter > 0 {
		result.StructuredContent = map[string]any{"error": "rate_limited", "retry_after": refusal.RetryAfter}
	}
	return result
}
