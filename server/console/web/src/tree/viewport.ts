// Panning and zooming of a drawing. The wheel scrolls, and zooms with Ctrl, as a pinch does.
import { event as zoomEvent, select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { type RefObject, useLayoutEffect, useMemo, useState } from "react";
import type { Box } from "./layout";

const MARGIN = 20;
const LEAST_SCALE = 0.02;

export interface Viewport {
  /** The part of the drawing that shows. */
  visible: () => Box;
  /** Shows the whole box if that takes no less than the scale `least`; else its left side, about y = 0. */
  fit: (box: Box, least?: number) => void;
  /** Moves only if it must: a little for a box that is near, and else to put it halfway up. */
  bringIn: (box: Box) => void;
  centre: (x: number, y: number) => void;
  shift: (x: number, y: number) => void;
  zoomBy: (factor: number) => void;
  onMove: (listener: () => void) => () => void;
}

export function useViewport(frame: RefObject<HTMLElement>, sheet: RefObject<HTMLElement>): Viewport {
  const [behaviour] = useState(() =>
    zoom<HTMLElement, unknown>().scaleExtent([LEAST_SCALE, 2]).clickDistance(4),
  );
  const [listeners] = useState(() => new Set<() => void>());

  const viewport = useMemo((): Viewport => {
    const state = () => {
      const element = frame.current ?? document.body;
      const { x, y, k } = zoomTransform(element);
      return { x, y, k, width: element.clientWidth, height: element.clientHeight };
    };
    const moveTo = (x: number, y: number, k: number): void => {
      if (frame.current) behaviour.transform(select(frame.current), zoomIdentity.translate(x, y).scale(k));
    };
    const intrusion = (start: number, length: number, room: number): number =>
      Math.max(MARGIN - start, Math.min(0, room - 2 * MARGIN - start - length));
    return {
      visible() {
        const { x, y, k, width, height } = state();
        return { x: -x / k, y: -y / k, width: width / k, height: height / k };
      },
      fit(box, least = LEAST_SCALE) {
        const { width, height } = state();
        const whole = Math.min((width - 2 * MARGIN) / box.width, (height - 2 * MARGIN) / box.height, 1.1);
        const k = Math.max(whole, least);
        const middle = box.height * k > height ? 0 : box.y + box.height / 2;
        // A tree grows to the right, so it is not pushed far that way.
        const left = Math.max(
          MARGIN,
          Math.min((width - box.width * k) / 2, least > LEAST_SCALE ? 2 * MARGIN : width),
        );
        moveTo(left - box.x * k, height / 2 - middle * k, k);
      },
      bringIn(box) {
        const { x, y, k, width, height } = state();
        const [left, top] = [x + box.x * k, y + box.y * k];
        if (left >= 0 && top >= 0 && left + box.width * k <= width && top + box.height * k <= height) return;
        const down = intrusion(top, box.height * k, height);
        const isFar = Math.abs(down) > height / 4;
        moveTo(
          x + intrusion(left, box.width * k, width),
          isFar ? height / 2 - (box.y + box.height / 2) * k : y + down,
          k,
        );
      },
      centre(x, y) {
        const { k, width, height } = state();
        moveTo(width / 2 - x * k, height / 2 - y * k, k);
      },
      shift(byX, byY) {
        const { x, y, k } = state();
        moveTo(x - byX * k, y - byY * k, k);
      },
      zoomBy(factor) {
        if (frame.current) behaviour.scaleBy(select(frame.current), factor);
      },
      onMove(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    };
  }, [behaviour, frame, listeners]);

  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    behaviour
      .filter(() => {
        const event = zoomEvent as MouseEvent;
        if (event.type === "wheel") return event.ctrlKey || event.metaKey;
        return !event.button && !(event.target as Element).closest("[draggable=true], button");
      })
      .on("zoom", () => {
        const { x, y, k } = zoomTransform(element);
        const transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${k})`;
        sheet.current?.style.setProperty("transform", transform);
        element.dataset.far = String(k < 0.35);
        listeners.forEach((listener) => listener());
      });
    select(element).call(behaviour).on("dblclick.zoom", null);

    const scroll = (event: WheelEvent): void => {
      event.preventDefault();
      if (event.ctrlKey || event.metaKey) return;
      const step = (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20) / zoomTransform(element).k;
      const [x, y] = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
      viewport.shift(x * step, y * step);
    };
    element.addEventListener("wheel", scroll, { passive: false });
    return () => element.removeEventListener("wheel", scroll);
  }, [behaviour, frame, sheet, listeners, viewport]);

  return viewport;
}
