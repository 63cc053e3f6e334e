import { type ReactNode, useMemo, useState } from "react";
import type { ModelChoice, ModelOption } from "../../base/models.ts";
import { count } from "../../base/text/format.ts";
import { type Hint, useHints } from "../kit/panel.tsx";
import { SaveOffer } from "./save-offer.tsx";
import { SearchList } from "./search-list.tsx";

export interface ModelPickerProps {
  /** Whose model it is, such as "Oracle". */
  subject: string;
  models: readonly ModelOption[];
  current?: ModelChoice;
  saved?: ModelChoice;
  /** For a choice that has no session-only form: Enter saves too. */
  alwaysSave?: boolean;
  /** For a first choice: a last screen asks whether to save it. */
  offerSave?: boolean;
  /** For one job that sets its own thinking level: the first screen decides, and nothing is saved. */
  modelOnly?: boolean;
  /** Called with nothing when the user cancels on any screen. */
  onDone: (result?: ModelChoice & { save: boolean }) => void;
}

/** Two searchable screens: a model, then one of its thinking levels. */
export function ModelPicker({
  subject,
  models,
  current,
  saved,
  alwaysSave,
  offerSave,
  modelOnly,
  onDone,
}: ModelPickerProps): ReactNode {
  const hint = useHints();
  const [picked, setPicked] = useState<{ model: ModelOption; save: boolean; level?: string }>();
  const modelItems = useMemo(
    () => models.map((model) => ({ ...model, keywords: `${model.id} ${model.name}` })),
    [models],
  );
  const levelItems = useMemo(() => (picked?.model.levels ?? []).map((id) => ({ id, keywords: id })), [picked]);
  const hints = (confirm: string, save?: string): Hint[] => [
    hint.move("move"),
    hint.confirm(confirm),
    ...(save ? [["ctrl+s", save] as const] : []),
    hint.cancel("cancel"),
  ];

  if (!picked) {
    const detail = ({ contextWindow, price, name }: ModelOption): string =>
      contextWindow === undefined || !price
        ? name
        : `${count(contextWindow)} ctx ${`$${+price.input.toFixed(3)}/$${+price.output.toFixed(3)}`.padStart(11)} per M`;
    return (
      <SearchList
        key="model"
        title={`${subject} model`}
        items={modelItems}
        initial={(current ?? saved)?.model}
        current={current?.model}
        saved={saved?.model}
        hints={modelOnly ? hints("choose") : hints("next", alwaysSave ? undefined : "next + save")}
        detail={detail}
        onPick={(model, save) =>
          modelOnly
            ? onDone({ model: model.id, level: "off", save: false })
            : setPicked({ model, save: save || alwaysSave === true })
        }
        onCancel={() => onDone()}
      />
    );
  }

  const { model, level: pickedLevel } = picked;
  if (pickedLevel !== undefined) {
    return (
      <SaveOffer
        title={`${subject} · ${model.id}`}
        onDone={(save) => onDone(save === undefined ? undefined : { model: model.id, level: pickedLevel, save })}
      />
    );
  }
  const levelOn = (choice: ModelChoice | undefined): string | undefined =>
    choice?.model === model.id ? choice.level : undefined;
  return (
    <SearchList
      key="level"
      title={`${subject} thinking · ${model.id}`}
      items={levelItems}
      initial={[levelOn(current), levelOn(saved), current?.level, "high"].find((level) =>
        model.levels.includes(level ?? ""),
      )}
      current={levelOn(current)}
      saved={levelOn(saved)}
      hints={picked.save ? hints("save") : hints(offerSave ? "next" : "this session", "save")}
      detail={() => ""}
      onPick={({ id }, save) =>
        offerSave && !save && !picked.save
          ? setPicked({ ...picked, level: id })
          : onDone({ model: model.id, level: id, save: save || picked.save })
      }
      onCancel={() => onDone()}
    />
  );
}
