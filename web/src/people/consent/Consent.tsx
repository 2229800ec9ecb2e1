import "./consent.css";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { isTemporary } from "../../api/fault";
import { useResource } from "../../live/resource";
import { Alert, Button, Group, Loading, ProblemAlert, RetryButton } from "../../ui";
import { Page } from "../Page";
import type { ClientIdentity } from "../schema";
import { t } from "./text";

/** The page on which a person lets an OAuth client act as their agent. The request is the page's own query. */
export function Consent() {
  const query = location.search;
  const consent = useResource("/api/consent", { query: { query } });
  const [answered, setAnswered] = useState(false);
  const [asked, fault] = [consent.data.value, consent.fault.value];

  async function answer(allow: boolean) {
    const { redirect } = await api.post("/api/consent", { body: { query, allow } });
    setAnswered(true);
    location.replace(redirect);
  }

  if (answered) return <Page title={t.returning}>{null}</Page>;
  if (!asked && !fault) return <Loading />;
  if (!asked) {
    return (
      <Page title={t.cannotConnect}>
        <ProblemAlert of={fault} action={fault && isTemporary(fault) && <RetryButton onClick={consent.reload} />} />
      </Page>
    );
  }
  if (asked.problem) {
    return (
      <Page title={t.cannotConnect}>
        <Alert>
          {t.faulty} <span lang="en">{asked.problem}</span>
        </Alert>
        <Button onClick={() => answer(false)}>{t.back(asked.client.redirect_host)}</Button>
      </Page>
    );
  }
  return (
    <Page title={t.connect(asked.client.name)}>
      <Facts client={asked.client} account={asked.account} />
      <p>{t.meaning}</p>
      <Alert tone="warning">{t.caution}</Alert>
      <div class="consent-answers">
        <Button onClick={() => answer(false)}>{t.deny}</Button>
        <Button variant="primary" onClick={() => answer(true)}>
          {t.allow}
        </Button>
      </div>
    </Page>
  );
}

function Facts({ client, account }: { client: ClientIdentity; account: string }) {
  return (
    <Group hint={t.unchecked}>
      <dl class="consent-facts">
        <dt>{t.goesTo}</dt>
        <dd>{client.local ? t.thisDevice(client.redirect_host) : client.redirect_host}</dd>
        {client.publisher && (
          <>
            <dt>{t.publisher}</dt>
            <dd>{client.publisher}</dd>
          </>
        )}
        <dt>{t.account}</dt>
        <dd>{account}</dd>
      </dl>
    </Group>
  );
}
