package charter

import (
	"bellteam/internal/content/untrusted"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

func seconds(span string) int64 { return int64(Span(span).Seconds()) }

// Block shows the rules to an account in a role. The room's profile and its creator give its text.
func (c *Charter) Block(accountID, role string, profile *pb.RoomProfile, creator *gp.Sender) *gp.RoomBlock {
	m := c.Manifest
	block := &gp.RoomBlock{
		Preset: m.GetPreset(), Mode: m.GetMode(), YourRole: role, YourVerbs: c.Verbs(role), CreatorRole: m.GetCreatorRole(),
		HeartbeatSeconds: seconds(m.GetHeartbeat()), Roles: map[string]*pb.Json{}, HeartbeatOn: map[string]bool{},
	}
	written := &gp.RoomText{Room: m.GetRoom(), Purpose: m.GetPurpose(), Descriptions: map[string]string{}, Instructions: c.Instructions()}
	if c.IsOwners() {
		written.Room, written.Purpose = profile.GetName(), profile.GetPurpose()
	}
	for name, declared := range m.GetRoles() {
		block.Roles[name], block.HeartbeatOn[name] = wire.JSON(c.Verbs(name)), c.Asks(name)
		if declared.GetDescription() != "" {
			written.Descriptions[name] = declared.GetDescription()
		}
	}
	if host := m.GetHost(); host != nil {
		block.Host = &gp.Host{Role: host.GetRole(), Model: host.GetModel()}
		if accountID == c.AccountID {
			if written.HostInstructions = new(pb.Json); host.GetInstructions() != "" {
				written.HostInstructions = wire.JSON(host.GetInstructions())
			}
		}
	}
	if keeping := m.GetHousekeeping(); keeping != nil {
		block.Housekeeping = &gp.HousekeepingSeconds{
			QuietAfterSeconds: seconds(keeping.GetQuietAfter()), AnswerWithinSeconds: seconds(keeping.GetAnswerWithin()),
			IdleAfterSeconds: seconds(keeping.GetIdleAfter()), RepeatAfterSeconds: seconds(keeping.GetRepeatAfter()),
		}
	}
	block.YourHeartbeatOn, block.Text = c.Asks(role), untrusted.Wrap(creator.GetMemberId(), creator.GetLabel(), written)
	return block
}

// Asks reports whether the heartbeat asks a role for progress.
func (c *Charter) Asks(role string) bool {
	on, _ := Reports(c.Manifest.GetRoles()[role])
	return on && c.Manifest.GetHeartbeat() != ""
}

// Instructions gives, by role, what the creator wants reported.
func (c *Charter) Instructions() map[string]string {
	all := map[string]string{}
	for name, role := range c.Manifest.GetRoles() {
		if _, instructions := Reports(role); instructions != "" {
			all[name] = instructions
		}
	}
	return all
}
