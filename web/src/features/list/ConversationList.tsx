import "./list.css";
import { Plus, Search, Settings } from "lucide-preact";
import { useState } from "preact/hooks";
import { navigate } from "../../app/router";
import { Avatar, Button, Empty, IconButton, Loaded, PaneHeader } from "../../ui";
import { InboxLink } from "../cards/InboxLink";
import { PauseButton } from "../control/Pause";
import { conversationUrl } from "../conversation/conversation";
import { Notices } from "../notices/Notices";
import { ownerFace } from "../owner/store";
import { SearchButton } from "../search/Search";
import { byLastAction, matches, type ListSection } from "./entry";
import { Entries, moveFocus } from "./Entries";
import { listSections } from "./sections";
import { t } from "./text";

const shownOf = (section: ListSection, filter: string) =>
  byLastAction(section.entries.value?.filter((entry) => matches(entry, filter)) ?? []);

export function ConversationList() {
  const [filter, setFilter] = useState("");
  const first = listSections.flatMap((section) => shownOf(section, filter))[0];

  function onFilterKey({ key }: KeyboardEvent) {
    if (key === "Enter" && first) navigate(conversationUrl(first.conversation));
    if (key === "Enter" || key === "Escape") setFilter("");
  }

  return (
    <div class="pane list" onKeyDown={moveFocus}>
      <PaneHeader>
        <a class="list-owner" href="/settings" aria-label={t.settings} title={t.settings}>
          <Avatar face={ownerFace.value} size={36} />
          <Settings size={16} aria-hidden />
        </a>
        <h1 class="pane-title">BellTeam</h1>
        <SearchButton />
        <PauseButton />
      </PaneHeader>
      <label class="list-filter">
        <Search size={16} aria-hidden />
        <input
          type="search"
          value={filter}
          aria-label={t.filter}
          placeholder={t.filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={onFilterKey}
        />
      </label>
      <div class="pane-body">
        <Notices />
        <InboxLink />
        {listSections.map((section) => (
          <Section section={section} filter={filter} />
        ))}
        {filter && !first && (
          <p class="list-no-match" role="status">
            {t.noMatch(filter)}
          </p>
        )}
      </div>
    </div>
  );
}

function Section({ section, filter }: { section: ListSection; filter: string }) {
  const { title, source, create, empty, hint } = section;
  const shown = shownOf(section, filter);
  if (filter && shown.length === 0) return null;

  const rows = () =>
    shown.length > 0 ? (
      <Entries entries={shown} unfolded={!!filter} />
    ) : hint ? (
      <p class="list-hint muted small">{hint()}</p>
    ) : (
      empty && (
        <Empty icon={empty.icon} title={empty.title()} text={empty.text()}>
          <Button class="phone-only" variant="primary" icon={Plus} href={create.href}>
            {create.label()}
          </Button>
        </Empty>
      )
    );

  return (
    <section class="list-section" aria-label={title()}>
      <div class="list-heading">
        <h2>{title()}</h2>
        <IconButton icon={Plus} label={create.label()} href={create.href} />
      </div>
      <Loaded from={source}>{rows}</Loaded>
    </section>
  );
}
