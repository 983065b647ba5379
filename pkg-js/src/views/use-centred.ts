/** For a list that scrolls sideways: brings its current item to the middle when `inputs` change. */
import { useEffect, useRef } from "preact/hooks";

export function useCentred<List extends HTMLElement>(inputs: unknown[]) {
  const list = useRef<List>(null);
  useEffect(() => {
    const item = list.current?.querySelector<HTMLElement>("[aria-current]");
    if (list.current && item)
      list.current.scrollLeft = item.offsetLeft - (list.current.clientWidth - item.offsetWidth) / 2;
  }, inputs);
  return list;
}
