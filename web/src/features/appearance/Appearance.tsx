import { languageChoice } from "../../lib/i18n";
import { ChoiceField, Group, SwitchField } from "../../ui";
import { enterSends } from "../composer/sendKey";
import { t } from "./text";
import { themeChoice } from "./theme";

export function Appearance() {
  return (
    <Group hint={t.hint}>
      <ChoiceField
        label={t.theme}
        value={themeChoice.value}
        onChange={(theme) => (themeChoice.value = theme)}
        options={(["auto", "light", "dark"] as const).map((value) => ({ value, label: t[value] }))}
      />
      <ChoiceField
        label={t.language}
        value={languageChoice.value}
        onChange={(language) => (languageChoice.value = language)}
        options={[
          { value: "auto", label: t.auto },
          { value: "en", label: <span lang="en">English</span> },
          { value: "ja", label: <span lang="ja">日本語</span> },
        ]}
      />
      <SwitchField
        label={t.enterSends}
        hint={t.enterSendsHint}
        value={enterSends.value}
        onChange={(on) => (enterSends.value = on)}
      />
    </Group>
  );
}
