/** The left pane: the files, the buttons that add, rename and delete them, and the editor. */
import { batch } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Editor } from "../../pkg-js/src/views/editor/editor.tsx";
import { FileTabs } from "../../pkg-js/src/views/file-tabs.tsx";
import { layOver } from "../../pkg-js/src/views/model/scenario.ts";
import type { Session } from "../../pkg-js/src/views/model/session.ts";
import { Problems } from "../../pkg-js/src/views/problems.tsx";
import { Icon } from "./icon.tsx";
import type { Workspace } from "./work/workspace.ts";

export function Source({ workspace }: { workspace: Workspace }) {
  const { session } = workspace;
  /** The file being renamed, or an empty string for a new one. */
  const [naming, setNaming] = useState<string>();
  const add = useRef<HTMLButtonElement>(null);

  const remove = () =>
    workspace.undoably(() => {
      const path = session.file.value;
      const files = layOver(session.step.value.files, { [path]: null });
      session.editStep({ files: Object.keys(files).length > 0 ? files : { "main.tf": "" } });
      return `Deleted \`${path}\`.`;
    });
  const finish = () => {
    setNaming(undefined);
    add.current?.focus();
  };
  return (
    <section class="source" aria-label="Source">
      <div class="bar">
        <FileTabs session={session} />
        <button
          type="button"
          class="button plain square"
          ref={add}
          aria-label="Add a file"
          title="Add a file"
          onClick={() => setNaming("")}
        >
          <Icon name="plus" />
        </button>
        <button
          type="button"
          class="button plain square far"
          aria-label="Rename this file"
          title="Rename this file"
          onClick={() => setNaming(session.file.value)}
        >
          <Icon name="pencil" />
        </button>
        <button
          type="button"
          class="button plain square"
          aria-label="Delete this file"
          title="Delete this file"
          onClick={remove}
        >
          <Icon name="trash" />
        </button>
      </div>
      {naming !== undefined && <PathForm key={naming} session={session} from={naming} finish={finish} />}
      <Editor session={session} editable={true} />
      <Problems session={session} />
    </section>
  );
}

function faultIn(path: string, taken: string[]): string | undefined {
  if (!/^(\.\.\/)*([^/]+\/)*[^/]+$/.test(path) || /(^|\/)\.\.?(\/|$)/.test(path.replace(/^(\.\.\/)*/, "")))
    return "Give a path such as network.tf or modules/app/main.tf.";
  if (/\.tfstate(\.|$)/.test(path)) return "A state is not kept among the files. Use Open to plan against one.";
  return taken.includes(path) ? "There is already a file of that name." : undefined;
}

function PathForm({ session, from, finish }: { session: Session; from: string; finish: () => void }) {
  const [fault, setFault] = useState<string>();
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);

  function submit(event: Event): void {
    event.preventDefault();
    const path = (field.current?.value ?? "").trim().replaceAll("\\", "/").replace(/^\.\//, "");
    const { files } = session.step.value;
    const found = path === from && from ? undefined : faultIn(path, Object.keys(files));
    setFault(found);
    if (found) return;
    batch(() => {
      session.editStep({ files: layOver(files, { [from]: null, [path]: (from && files[from]) || "" }) });
      session.openFile(path);
    });
    finish();
  }
  return (
    <form class="path-form" onSubmit={submit} onKeyDown={({ key }) => key === "Escape" && finish()}>
      <input
        ref={field}
        aria-label="File path"
        defaultValue={from}
        placeholder="modules/app/main.tf"
        spellcheck={false}
        autocapitalize="off"
      />
      <button type="submit" class="button">
        {from ? "Rename" : "Add"}
      </button>
      <button type="button" class="button plain" onClick={finish}>
        Cancel
      </button>
      {fault && (
        <p class="fault" role="alert">
          {fault}
        </p>
      )}
    </form>
  );
}
