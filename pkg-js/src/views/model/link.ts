/** Share links: `#v1=` and a stored scenario, compressed with zlib (whose checksum shows damage), in base64url. */
import type { Scenario } from "./scenario.ts";
import { damaged, FormatError, fromStored, toStored } from "./stored.ts";

const MOST_MEGABYTES = 8;
const MOST_BYTES = MOST_MEGABYTES << 20;
/** Input is inflated in pieces this long, so a small link cannot expand far past the limit before it is refused. */
const PIECE_BYTES = 1024;

const tooLarge = () => new FormatError(`It holds more than ${MOST_MEGABYTES} MB.`);

export const isLink = (fragment: string): boolean => /^#v\d+=/.test(fragment);

export async function toFragment(scenario: Scenario): Promise<string> {
  const json = toStored(scenario);
  const plain = new Blob([json]);
  // A link that would be refused is never handed out.
  if (plain.size > MOST_BYTES) throw tooLarge();
  fromStored(json);
  const packed = await new Response(plain.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return `#v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Rejects only with a `FormatError`. */
export async function fromFragment(fragment: string): Promise<Scenario> {
  if (!fragment.startsWith("#v1="))
    throw isLink(fragment) ? new FormatError("It was made by a newer knownafter.") : damaged();
  if (fragment.length > 2 * MOST_BYTES) throw tooLarge();
  const json = await inflate(fragment.slice("#v1=".length)).catch((error) => {
    throw error instanceof FormatError ? error : damaged();
  });
  return fromStored(json);
}

async function inflate(base64url: string): Promise<string> {
  const binary = atob(base64url.replaceAll("-", "+").replaceAll("_", "/"));
  let offset = 0;
  let size = 0;
  const pieces = new ReadableStream<BufferSource>({
    pull(controller) {
      if (offset >= binary.length) return controller.close();
      controller.enqueue(Uint8Array.from(binary.slice(offset, offset + PIECE_BYTES), (byte) => byte.charCodeAt(0)));
      offset += PIECE_BYTES;
    },
  });
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BYTES) throw tooLarge();
      controller.enqueue(chunk);
    },
  });
  return new Response(pieces.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
}
