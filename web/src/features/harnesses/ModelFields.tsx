import { useState } from "preact/hooks";
import { useResource } from "../../live/resource";
import { ProblemAlert, RetryButton, SelectField, TextField, type Bound } from "../../ui";
import { t } from "./text";

/** No model's id has a space. */
const OTHER = " other";

/** A model, and an effort where one is bound, from the CLI's live list. The form does not wait for that list. */
export function ModelFields({ harness, model, effort }: { harness: string; model: Bound; effort?: Bound }) {
  const asked = useResource("/api/models", { query: { harness } });
  const [typing, setTyping] = useState(false);
  const list = asked.data.value?.models[harness];
  const failure = asked.fault.value ?? list?.error;
  const loading = !list && !failure;

  const listed = (id: string) => list?.models.find((one) => one.id === id);
  const effortsOf = (id: string) => listed(id)?.efforts ?? list?.efforts ?? [];
  const unlisted = model.value !== "" && !listed(model.value);
  const other = typing || (unlisted && !loading);

  const models = [
    { value: "", label: t.cliDefault },
    ...(list?.models ?? []).map(({ id, displayName }) => ({ value: id, label: displayName ?? id })),
    ...(unlisted && !other ? [{ value: model.value, label: model.value }] : []),
    { value: OTHER, label: t.other },
  ];
  const efforts = [...new Set(["", ...effortsOf(model.value), effort?.value ?? ""])].map((value) => ({
    value,
    label: value || t.cliDefault,
  }));

  function choose(id: string) {
    setTyping(id === OTHER);
    if (id === OTHER) return;
    model.onChange(id);
    if (list && !failure && effort?.value && !effortsOf(id).includes(effort.value)) effort.onChange("");
  }

  function type(id: string) {
    setTyping(true);
    model.onChange(id);
  }

  return (
    <>
      <div class="field-pair">
        <SelectField
          label={t.model}
          hint={loading ? t.asking : undefined}
          options={models}
          value={other ? OTHER : model.value}
          onChange={choose}
        />
        {effort && <SelectField label={t.effort} options={efforts} {...effort} />}
      </div>
      {other && <TextField label={t.modelId} value={model.value} onChange={type} />}
      {failure && (
        <div class="field">
          <ProblemAlert tone="warning" action={<RetryButton onClick={asked.reload} />} of={failure} />
        </div>
      )}
    </>
  );
}
