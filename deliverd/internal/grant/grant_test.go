package grant_test

import (
	"errors"
	"os"
	"testing"

	"bellteam/deliverd/internal/grant"
	"bellteam/deliverd/internal/schema"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

func TestABotThatIsDeletedForGoodLeavesItsSecretsToTheirOtherReaders(t *testing.T) {
	ctx, root := t.Context(), layout.Root(t.TempDir())
	log, err := changelog.Open(ctx, root.Path("deliverd.db"), schema.Migrations, func(bool) {})
	expect.NoError(t, err)
	defer log.Close()
	secrets, secret := grant.Secrets{Root: root}, grant.SecretOf(&pb.Card{Id: "1", ToolId: "mail", BotId: "mio"})

	expect.NoError(t, log.Write(ctx, func(tx *changelog.Tx) error {
		saved := secrets.Save(ctx, tx, secret, []byte("s3cr3t"))
		_, added := secrets.SetReader(ctx, tx, "1", "ren", true)
		return errors.Join(saved, added,
			grant.SetChat(ctx, tx, "mio", "ren", true), grant.SetChat(ctx, tx, "ren", "mio", true),
			grant.ForgetBot(ctx, tx, root, "mio"),
			tx.Exec(ctx, `INSERT INTO bots (id, permissions) VALUES ('mio', 'ask'); DELETE FROM bots`))
	}))

	if value, err := os.ReadFile(root.Path(secret.Path())); string(value) != "s3cr3t" {
		t.Errorf("the secret's path gives %q, %v", value, err)
	}
	if _, err := os.Stat(root.Given("mio")); err == nil {
		t.Error("a new bot with that id would find what the old one was given")
	}
	for botID, want := range map[string]int{"mio": 0, "ren": 1} {
		read, secretsErr := grant.SecretsOf(ctx, log, botID)
		chats, chatsErr := grant.Chats(ctx, log, botID)
		if err := errors.Join(secretsErr, chatsErr); err != nil || len(read) != want || len(chats) > 0 {
			t.Errorf("%s has the secrets %v and the chats %v (%v)", botID, read, chats, err)
		}
	}
}
