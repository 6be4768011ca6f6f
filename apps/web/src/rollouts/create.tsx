import { useQuery } from "@tanstack/react-query";
import type { Inputs } from "@torpor/client/router";
import { seconds } from "@torpor/core/time";
import { useRouter } from "next/navigation";
import { type ChangeEvent, type FormEvent, type ReactNode, useId, useState } from "react";
import { act } from "../live/act.ts";
import { api, trpc } from "../live/connection.ts";
import { useRole } from "../live/session.ts";
import { useSettled } from "../live/settled.ts";
import { useParameter } from "../live/url-state.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Checkbox, CONTROL, Field, TextField } from "../ui/fields.tsx";
import { Page } from "../ui/page.tsx";
import { parseLabels } from "../words/labels.ts";
import { rolloutHref } from "./badge.tsx";
import { Preview } from "./preview.tsx";

type Draft = Record<"select" | "set" | "stages", string>;

const split = (text: string, separator: string): string[] =>
  text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);

const planOf = ({ select, set, stages }: Draft): Inputs["rollouts"]["preview"] => ({
  select: parseLabels(select),
  set: split(set, "\n"),
  stages: split(stages, ","),
});

export function NewRollout(): ReactNode {
  const router = useRouter();
  const admin = useRole("admin");
  const agent = useParameter("agent");
  const [starting, setStarting] = useState(false);
  const [draft, setDraft] = useState<Draft>({
    select: agent && `agent=${agent}`,
    set: "lifecycle.residency=on-demand",
    stages: "1, 25%, 100%",
  });
  const bind = (field: keyof Draft): { value: string; onChange: (event: ChangeEvent<{ value: string }>) => void } => ({
    value: draft[field],
    onChange: ({ target }) => setDraft((before) => ({ ...before, [field]: target.value })),
  });
  const settled = useSettled(JSON.stringify(draft), 250);
  const current = settled === JSON.stringify(draft);
  const preview = useQuery({
    queryKey: ["rollout preview", settled],
    queryFn: async () => api.rollouts.preview.query(planOf(JSON.parse(settled))),
    enabled: JSON.parse(settled).select.trim() !== "",
    gcTime: 0,
  });

  const start = async (event: FormEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const criteria = {
      minCycles: Number(form.get("cycles")),
      wakeBudgetMs: Math.round(seconds(Number(form.get("budget")))),
    };
    setStarting(true);
    const started = await act("Could not start the rollout", async () => {
      const { id } = await api.rollouts.start.mutate({
        ...planOf(draft),
        ...criteria,
        manual: form.has("manual"),
        exercise: form.has("exercise"),
      });
      router.push(rolloutHref(id));
    });
    setStarting(started);
  };

  return (
    <Page title="New rollout" lead="Nothing changes until it is started, and no turn is ever interrupted.">
      <div className="grid grid-cols-1 items-start gap-3 lg:grid-cols-[26rem_minmax(0,1fr)]">
        <Card>
          <form onSubmit={start} className="space-y-4">
            <SelectorField {...bind("select")} />
            <Field label="Settings" hint="One a line, such as lifecycle.idle_timeout_seconds=600.">
              {(control) => (
                <textarea
                  {...control}
                  {...bind("set")}
                  rows={3}
                  spellCheck={false}
                  className={`${CONTROL} block h-auto! py-2 font-mono sm:text-xs!`}
                />
              )}
            </Field>
            <TextField label="Stages" hint="Numbers of instances or shares, ending in 100%." {...bind("stages")} />
            <div className="grid grid-cols-2 gap-3">
              <TextField label="Cycles in each stage" name="cycles" type="number" min={0} defaultValue={3} required />
              <TextField
                label="Wake p95 budget, seconds"
                name="budget"
                type="number"
                min={0.001}
                step="any"
                defaultValue={10}
                required
              />
            </div>
            <div className="space-y-1.5">
              <Checkbox name="exercise">Exercise the cohort with wakes when traffic is thin</Checkbox>
              <Checkbox name="manual">Advance by hand, once the gates have passed</Checkbox>
            </div>
            {admin ? (
              // What is started is what was previewed.
              <Button
                type="submit"
                look="primary"
                disabled={!current || !preview.isSuccess || starting}
                className="w-full"
              >
                Start rollout
              </Button>
            ) : (
              <p className="text-muted">Only an admin can start it.</p>
            )}
          </form>
        </Card>
        <Preview query={preview} />
      </div>
    </Page>
  );
}

function SelectorField(control: {
  value: string;
  onChange: (event: ChangeEvent<HTMLInputElement>) => void;
}): ReactNode {
  const list = useId();
  const agents = useQuery(trpc.agents.list.queryOptions()).data ?? [];
  const labels = agents.flatMap(({ spec }) => Object.entries(spec.labels).map((pair) => pair.join("=")));
  return (
    <div>
      <TextField label="Agents" hint="By label, such as team=infra, or agent=NAME." list={list} required {...control} />
      <datalist id={list}>
        {[...new Set([...labels, ...agents.map(({ name }) => `agent=${name}`)])].map((selector) => (
          <option key={selector} value={selector} />
        ))}
      </datalist>
    </div>
  );
}
