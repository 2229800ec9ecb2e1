package member

import (
	"slices"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	gp "bellteam/proto/bellteam/guest/v1"
)

// The capabilities: what a member lets others do to it.
const (
	ReadContext     = "read_context"
	ReceiveMessages = "receive_messages"
	RequestActions  = "request_actions"
)

const (
	codeBriefInvalid = "BRIEF_INVALID"
	maxBriefItems    = 20
)

// ErrCapabilitiesInvalid refuses anything but a list of them.
var ErrCapabilitiesInvalid = fault.Invalid("CAPABILITIES_INVALID",
	"capabilities must be a list of %s, %s and %s.", ReadContext, ReceiveMessages, RequestActions)

// NewGuest checks what an account says of itself, and gives the member that it would be.
func NewGuest(account *gp.Account, brief *gp.Brief, capabilities []string) (*Member, error) {
	known := []string{ReadContext, ReceiveMessages, RequestActions}
	if slices.ContainsFunc(capabilities, func(one string) bool { return !slices.Contains(known, one) }) {
		return nil, ErrCapabilitiesInvalid
	}
	granted := slices.DeleteFunc(known, func(one string) bool { return !slices.Contains(capabilities, one) })
	m := &Member{Kind: Account, AccountID: account.GetId(), Label: account.GetLabel(), Brief: brief, Capabilities: granted}
	return m, CheckBrief(brief)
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
