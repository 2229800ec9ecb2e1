package member

import (
	"slices"

	"github.com/go-json-experiment/json"

	"bellteam/internal/content/text"
	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

// The capabilities: what a guest lets others do to it.
const (
	ReadContext     = "read_context"
	ReceiveMessages = "receive_messages"
	RequestActions  = "request_actions"
)

const (
	codeBriefInvalid = "BRIEF_INVALID"
	maxBriefItems    = 20
)

// Introduce checks what a guest says of itself, and gives the seat that it would have.
func Introduce(account *gp.Account, introduction *gp.Introduction) (*Member, error) {
	m := &Member{
		AccountID: account.GetId(), Label: account.GetLabel(), State: Active,
		Brief: introduction.GetBrief(), Capabilities: []string{ReadContext, ReceiveMessages},
	}
	if given := introduction.GetCapabilities(); given != nil {
		known := []string{ReadContext, ReceiveMessages, RequestActions}
		var granted []string
		if json.Unmarshal(given.GetText(), &granted) != nil || slices.ContainsFunc(granted, func(one string) bool { return !slices.Contains(known, one) }) {
			return nil, fault.Invalid("CAPABILITIES_INVALID", "capabilities must be a list of %s, %s and %s.", known[0], known[1], known[2])
		}
		m.Capabilities = slices.DeleteFunc(known, func(one string) bool { return !slices.Contains(granted, one) })
	}
	return m, CheckBrief(m.Brief)
}

// CheckBrief holds a brief to its limits.
func CheckBrief(brief *gp.Brief) error {
	var rules []text.Rule
	rule := func(key, value string, least, most int) {
		rules = append(rules, text.Rule{Key: "brief." + key, Code: codeBriefInvalid, Value: value, Min: least, Max: most})
	}
	rule("goal", brief.GetGoal(), 1, 500)
	rule("state", brief.GetState(), 1, 2000)
	rule("agent.provider", brief.GetAgent().GetProvider(), 1, 50)
	rule("agent.model", brief.GetAgent().GetModel(), 1, 80)
	rule("agent.client", brief.GetAgent().GetClient(), 1, 80)
	for key, list := range map[string][]string{"constraints": brief.GetConstraints(), "open_questions": brief.GetOpenQuestions()} {
		if len(list) > maxBriefItems {
			return fault.Invalid(codeBriefInvalid, "brief.%s has %d entries; the limit is %d.", key, len(list), maxBriefItems)
		}
		for _, entry := range list {
			rule(key, entry, 0, 300)
		}
	}
	return text.Check(rules...)
}

// BriefFor gives the brief if an account may read it, and otherwise nil.
func (m *Member) BriefFor(accountID string) *gp.Brief {
	if m.Grants(ReadContext) || accountID == m.AccountID {
		return m.Brief
	}
	return nil
}

// WrappedBrief is BriefFor in its envelope.
func (m *Member) WrappedBrief(accountID string) *pb.Untrusted {
	return untrusted.Wrap(m.ID, m.Label, m.BriefFor(accountID))
}
