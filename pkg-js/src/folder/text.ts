/** Bytes to text, and to the values of `Files`. */
import { InputError } from "./tree.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function utf8(bytes: Uint8Array): string | undefined {
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** Whether it is a file of a checkout that git-crypt has not unlocked. */
export const isEncrypted = (bytes: Uint8Array): boolean => utf8(bytes.subarray(0, 10)) === "\0GITCRYPT\0";

/** The text of a state, a plan or a file of settings. The engine deals with a BOM and line ends. */
export function decode(bytes: Uint8Array, name: string, advice = "Save it as UTF-8."): string {
  const text = bytes.includes(0) ? undefined : utf8(bytes);
  if (text !== undefined) return text;
  if (isEncrypted(bytes)) throw new InputError(`${name} is encrypted. Run "git-crypt unlock".`);
  const utf16 = bytes.subarray(0, 2).includes(0xff) && bytes.subarray(0, 2).includes(0xfe);
  const other = bytes.includes(0) ? "holds NUL bytes, so it is not UTF-8 text" : "is not UTF-8 text";
  const kind = utf16 ? "is UTF-16, as Windows PowerShell's > writes" : other;
  throw new InputError(`${name} ${kind}. ${advice}`);
}

/** A configuration or variables file as a value of `Files`. Its comments need not be UTF-8, which the engine checks. */
export const encodeSource = (bytes: Uint8Array, name: string): string =>
  bytes.includes(0) ? decode(bytes, name) : encodeFile(bytes);

/** Any file as a value of `Files`. */
export function encodeFile(bytes: Uint8Array): string {
  return (bytes[0] === 0 ? undefined : utf8(bytes)) ?? `\0base64:${base64(bytes)}`;
}

/** A file that exists and was not read. */
export const UNREAD = "\0unread";

/** A file or a folder that is absent, and that a pipeline would build or download. */
export const STAND_IN = "\0stand-in";

/** A module's folder that is a link to `target`, which is a path from the root module. */
export const linkTo = (target: string): string => `\0link:${target}`;

/** Whether a value of `Files` is the file's own text. */
export const isText = (value: string): boolean => !value.startsWith("\0");

function base64(bytes: Uint8Array): string {
  // A multiple of three, so that only the last piece is padded.
  const PIECE = 3 << 12;
  let text = "";
  for (let at = 0; at < bytes.length; at += PIECE) text += btoa(String.fromCharCode(...bytes.subarray(at, at + PIECE)));
  return text;
}
