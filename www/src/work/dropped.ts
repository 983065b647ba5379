/** Turns what was dropped or picked into files by path, without reading any of them yet. */
export type Picked = Map<string, () => Promise<File>>;

const MOST_ENTRIES = 50_000;
const NEVER_OPENED = /(^|\/)(\.git|node_modules|\.terraform\/providers)$/;

export function pickedFrom(files: Iterable<File>): Picked {
  return new Map([...files].map((file) => [file.webkitRelativePath || file.name, async () => file]));
}

/** Must be called during the drop event, after which the browser empties `transfer`. */
export async function droppedFrom(transfer: DataTransfer): Promise<Picked> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return pickedFrom(transfer.files);
  const picked: Picked = new Map();
  for (const entry of entries) {
    if (entries.length > MOST_ENTRIES) throw new Error(`The folder holds more than ${MOST_ENTRIES} files.`);
    if (entry.isFile) {
      picked.set(
        entry.fullPath.slice(1),
        () => new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      );
    } else if (!NEVER_OPENED.test(entry.fullPath)) {
      const reader = (entry as FileSystemDirectoryEntry).createReader();
      const more = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
      for (let batch = await more(); batch.length > 0; batch = await more()) entries.push(...batch);
    }
  }
  return picked;
}
