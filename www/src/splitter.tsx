/** A divider that sets `--split`, a percentage, on the grid that holds it. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const [LEAST, MOST, KEY_STEP] = [15, 80, 4];
const KEYS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function Splitter({
  label,
  orientation,
  start,
}: {
  label: string;
  orientation: "vertical" | "horizontal";
  start: number;
}) {
  const [split, setSplit] = useState(start);
  const handle = useRef<HTMLHRElement>(null);
  const move = (to: number) => setSplit(Math.min(MOST, Math.max(LEAST, to)));
  useLayoutEffect(() => handle.current?.parentElement?.style.setProperty("--split", `${split}%`), [split]);

  function drag({ pointerId, clientX, clientY }: PointerEvent): void {
    const grid = handle.current?.parentElement?.getBoundingClientRect();
    if (!grid || !handle.current?.hasPointerCapture(pointerId)) return;
    move(100 * (orientation === "vertical" ? (clientX - grid.x) / grid.width : (clientY - grid.y) / grid.height));
  }
  return (
    <hr
      ref={handle}
      class={`splitter ${orientation}`}
      tabIndex={0}
      aria-label={label}
      aria-orientation={orientation}
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      aria-valuenow={Math.round(split)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={drag}
      onKeyDown={({ key }) => move(split + KEY_STEP * (KEYS[key] ?? 0))}
    />
  );
}
