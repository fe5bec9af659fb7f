// What a pointer and the keyboard do on histograms.
import {placeOf} from "./histogram.js";
import {read} from "./shared.js";
import {clamp} from "./svg.js";
import {isDragging, isTap} from "./touch.js";

const GRIP = 12;

// Dragging a panel's line moves the slider `setting` to the panel's `valueAt(threshold)`. Dragging elsewhere
// brushes bins: `onBrush(panel, [low, high], isDone)` is told of them, with null for an open end.
export function listen(root, canvas, panels, setting, onBrush) {
    const {element} = canvas;
    const under = event => {
        const [x, y] = canvas.at(event);
        const panel = panels.find(
            ({box}) => x > box.left - GRIP && x < box.right + GRIP && y > box.top - 24 && y < box.bottom,
        );
        const isLine = panel?.valueAt && Math.abs(x - placeOf(panel, panel.threshold)) < GRIP;
        return isLine || (panel && onBrush) ? {id: panel.id, from: x, isLine, pressed: event} : null;
    };
    const follow = (event, isDone) => {
        const panel = panels.find(one => one.id === root.drag.id),
            {edges} = panel.bins;
        const valueAt = x => panel.scale.invert(clamp(x, panel.box.left, panel.box.right));
        const [x] = canvas.at(event);
        if (root.drag.isLine) {
            root.drag.hasMoved ||= x !== root.drag.from;
            if (root.drag.hasMoved) read(`${setting} slider`).move(panel.valueAt(valueAt(x)));
            if (root.drag.hasMoved && isDone) read(`${setting} slider`).release();
        } else {
            const inner = edges.slice(1, -1);
            const [low, high] = [Math.min(x, root.drag.from), Math.max(x, root.drag.from)].map(valueAt);
            const span = [inner.findLast(edge => edge < low) ?? null, inner.find(edge => edge >= high) ?? null];
            onBrush(panel, span, isDone);
        }
        if (isDone) root.drag = null;
    };
    element.onpointerdown = event => {
        root.drag = under(event);
        element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = event => {
        const target = root.drag ?? under(event);
        element.style.cursor = target ? (target.isLine ? "ew-resize" : "crosshair") : null;
        if (root.drag && isDragging(root.drag, event)) follow(event, false);
    };
    element.onpointerup = event => {
        const {drag} = root;
        if (drag && (isDragging(drag, event) || (!drag.isLine && isTap(drag.pressed, event)))) follow(event, true);
        root.drag = null;
    };
    if (onBrush) listenToKeys(root, element, panels, onBrush);
    element.onpointercancel = () => {
        if (root.drag?.hasMoved) read(`${setting} slider`).release();
        root.drag = null;
    };
}

// Left and right move the brush by a bin, or with Shift stretch it. Up and down change the panel.
function listenToKeys(root, element, panels, onBrush) {
    element.tabIndex = 0;
    element.onkeydown = event => {
        const across = {ArrowLeft: -1, ArrowRight: 1}[event.key] ?? 0,
            down = (panels.length > 1 && {ArrowUp: -1, ArrowDown: 1}[event.key]) || 0;
        if (!across && !down) return;
        event.preventDefault();
        const place = clamp((root.cursor?.place ?? 0) + down, 0, panels.length - 1);
        const inner = panels[place].bins.edges.slice(1, -1);
        const bin = clamp(root.cursor ? root.cursor.bin + across : inner.length >> 1, 0, inner.length);
        const anchor = event.shiftKey && !down ? (root.cursor?.anchor ?? bin) : bin;
        root.cursor = {place, bin, anchor};
        const span = [inner[Math.min(bin, anchor) - 1] ?? null, inner[Math.max(bin, anchor)] ?? null];
        onBrush(panels[place], span, false);
        root.keyed = [panels[place], span];
    };
    element.onkeyup = () => {
        const {keyed} = root;
        root.keyed = null;
        if (keyed) onBrush(...keyed, true);
    };
}
