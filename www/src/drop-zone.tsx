/** Takes files dropped anywhere on the page. */
import { useEffect, useState } from "preact/hooks";
import { tellUndownloaded } from "./on-demand.tsx";
import { droppedFrom } from "./work/dropped.ts";
import type { Workspace } from "./work/workspace.ts";

export function DropZone({ workspace }: { workspace: Workspace }) {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const handle = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the editor would paste a dropped state into the source, which is saved.
      event.stopPropagation();
      event.preventDefault();
      setOver(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type !== "drop") return;
      const dropped = droppedFrom(event.dataTransfer);
      // The importer reports a failure, but may arrive after it.
      dropped.catch(() => {});
      import("./work/import.ts").then(({ importInto }) => importInto(workspace, dropped), tellUndownloaded);
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, handle, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, [workspace]);
  if (!over) return null;
  return (
    <div class="drop-zone">
      <strong>Drop a folder, a state or a JSON plan</strong>
      <span>It is read in this tab. Nothing is uploaded.</span>
    </div>
  );
}
