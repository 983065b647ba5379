/** A labelled text box whose value counts once it is entered or left. */
import { useLayoutEffect, useState } from "preact/hooks";

interface Props {
  label: string;
  value: string;
  placeholder?: string;
  /** The id of a `<datalist>`. */
  list?: string;
  hidden?: boolean;
  readOnly?: boolean;
  commit: (typed: string) => void;
}

export function Field({ label, value, hidden, commit, list, placeholder, readOnly }: Props) {
  const [draft, setDraft] = useState(value);
  // Before the paint, since a later reset could wipe what has been typed by then.
  useLayoutEffect(() => setDraft(value), [value]);
  return (
    <label class="field">
      <span title={label}>{label}</span>
      <input
        type="text"
        list={list}
        placeholder={placeholder}
        readOnly={readOnly}
        class={hidden ? "masked" : undefined}
        value={draft}
        spellcheck={false}
        autocomplete="off"
        autocapitalize="off"
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
        onChange={({ currentTarget }) => commit(currentTarget.value.trim())}
      />
    </label>
  );
}
