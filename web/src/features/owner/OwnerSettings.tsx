import "./owner.css";
import { Plus, X } from "lucide-preact";
import { api } from "../../api/client";
import type { Link, Owner } from "../../api/schema";
import { useResource } from "../../live/resource";
import {
  Button,
  common,
  Form,
  Group,
  IconButton,
  Loaded,
  saveMerging,
  TextField,
  toast,
  useFields,
  withoutAvatar,
  type Bound,
} from "../../ui";
import { AvatarField } from "../images/AvatarField";
import { owner, ownerFace } from "./store";
import { t } from "./text";

const MOST_LINKS = 20;

export function OwnerSettings() {
  const rules = useResource("/api/user-rules", { changes: ["user-rules"] });
  return (
    <Loaded from={owner}>
      {({ owner: saved }) => (
        <Loaded from={rules}>
          {({ text }) => saved && <OwnerForm saved={{ ...saved, rules: text }} reloadRules={rules.reload} />}
        </Loaded>
      )}
    </Loaded>
  );
}

function OwnerForm({ saved, reloadRules }: { saved: Owner & { rules: string }; reloadRules: () => Promise<void> }) {
  const { edits, base, bind, reset } = useFields({ ...saved, avatar: ownerFace.value.src ?? "" });

  async function save() {
    const { rules, ...profile } = edits;
    if (profile.links) profile.links = profile.links.filter(({ label, url }) => label || url);
    const { rules: text, ...read } = base;
    if (Object.keys(profile).length > 0) {
      await saveMerging((overrule) =>
        api.patch("/api/owner", { body: { ...profile, base: withoutAvatar(read), overrule } }),
      );
    }
    if (rules !== undefined) {
      await saveMerging((overrule) => api.put("/api/user-rules", { body: { text: rules, base: { text }, overrule } }));
    }
    await Promise.all([owner.reload(), reloadRules()]);
    reset();
    toast(common.saved);
  }

  return (
    <Form onSubmit={save}>
      <AvatarField face={ownerFace.value} {...bind("avatar")} />
      <Group hint={t.hint}>
        <div class="field-pair">
          <TextField label={common.name} required {...bind("name")} />
          <TextField label={t.timezone} suggestions={Intl.supportedValuesOf("timeZone")} {...bind("timezone")} />
        </div>
        <TextField label={t.profile} rows={3} {...bind("profile")} />
      </Group>
      <Group title={t.links}>
        <div class="field-pair">
          <TextField label={t.xUrl} type="url" placeholder="https://x.com/…" {...bind("xUrl")} />
          <TextField label={t.githubUrl} type="url" placeholder="https://github.com/…" {...bind("githubUrl")} />
        </div>
        <Links {...bind("links")} />
      </Group>
      <Group title={t.rules}>
        <TextField label={t.rulesLabel} hint={t.rulesHint} placeholder={t.rulesExample} rows={6} {...bind("rules")} />
      </Group>
    </Form>
  );
}

function Links({ value: links, onChange }: Bound<Link[]>) {
  return (
    <>
      {links.map((link, index) => {
        const edit = (change: Partial<Link>) => onChange(links.with(index, { ...link, ...change }));
        return (
          <div class="owner-link">
            <div class="field-pair">
              <TextField label={t.linkLabel(index + 1)} value={link.label} onChange={(label) => edit({ label })} />
              <TextField label={t.linkUrl(index + 1)} type="url" value={link.url} onChange={(url) => edit({ url })} />
            </div>
            <IconButton icon={X} label={t.removeLink(index + 1)} onClick={() => onChange(links.toSpliced(index, 1))} />
          </div>
        );
      })}
      {links.length < MOST_LINKS && (
        <div>
          <Button small icon={Plus} onClick={() => onChange([...links, { label: "", url: "" }])}>
            {t.addLink}
          </Button>
        </div>
      )}
    </>
  );
}
