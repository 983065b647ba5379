/** Bytes to text. */
import { isUtf8 } from "node:buffer";
import { InputError } from "./tree.ts";

/** The text of a configuration, a state or a plan. The engine deals with a BOM and line ends. */
export function decode(bytes: Buffer, name: string, advice = "Save it as UTF-8."): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  const utf16 = ["fffe", "feff"].includes(bytes.toString("hex", 0, 2));
  const other = bytes.includes(0) ? "holds NUL bytes, so it is not UTF-8 text" : "is not UTF-8 text";
  const kind = utf16 ? "is UTF-16, as Windows PowerShell's > writes" : other;
  throw new InputError(`${name} ${kind}. ${advice}`);
}

/** Any file as a value of `Files`. */
export function encodeFile(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : `\0base64:${bytes.toString("base64")}`;
}
