// Histograms of known and unknown rows against a threshold, which can be dragged, over bins that can be brushed.
import {percent} from "./figures.js";
import {read} from "./shared.js";
import {asPercent, axes, bold, clamp, line, linearScale, logScale, range, svg, text} from "./svg.js";
import {isDragging, isTap} from "./touch.js";

const COLOURS = {training: "var(--neutral)", known: "var(--known)", unknown: "var(--unknown)"};
const GRIP = 12;

// `groups` holds sorted values by role. The bins are equal on a log scale, and those at the ends are open.
export function logBins(groups, nBins, including) {
    const all = Float64Array.from(Object.values(groups).flatMap(values => [...values])).sort();
    const at = share => Math.max(1e-12, all[Math.round(share * (all.length - 1))]);
    const high = Math.max(at(0.998), ...including),
        low = Math.min(Math.max(at(0.005), high * 1e-6), ...including);
    const step = ((1.44 * high) / low) ** (1 / nBins);
    return binned(
        groups,
        range(0, nBins + 1).map(place => (low / 1.2) * step ** place),
        logScale,
    );
}

export const countBins = (groups, highest) =>
    binned(
        groups,
        range(0, highest + 2).map(count => count - 0.5),
        linearScale,
    );

function binned(groups, edges, makeScale) {
    const filled = Object.entries(groups).filter(([, values]) => values.length);
    const shares = filled.map(([, values]) => {
        const upTo = [0, ...edges.slice(1, -1).map(edge => countUpTo(values, edge)), values.length];
        return upTo.slice(1).map((count, bin) => (count - upTo[bin]) / values.length);
    });
    return {edges, makeScale, groups: filled.map(([role, values], place) => ({role, values, shares: shares[place]}))};
}

function countUpTo(sorted, limit) {
    let [low, high] = [0, sorted.length];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (sorted[middle] <= limit) low = middle + 1;
        else high = middle;
    }
    return low;
}

// Each group's share on one side of the threshold, as coloured words.
export const sharesBeside = (groups, threshold, isAbove, isNamed = true) =>
    groups.map(({role, values}, place) => {
        const below = countUpTo(values, threshold),
            share = (isAbove ? values.length - below : below) / values.length;
        return [place ? " · " : "", bold(COLOURS[role], percent(share) + (isNamed ? ` of ${role}` : ""))];
    });

// A panel has `bins`, `box`, its axes `x` and `y`, and may have a `threshold` and a `brush` ([low, high]).
// This adds its `scale`, for `listen`.
export function histogram(panel) {
    const {
        bins: {edges, groups, makeScale},
        box,
        threshold,
        brush,
    } = panel;
    const x = makeScale([edges[0], edges.at(-1)], [box.left, box.right]);
    panel.scale = x;
    const y = linearScale([0, 1.05 * Math.max(...groups.flatMap(group => group.shares))], [box.bottom, box.top]);
    const outline = shares =>
        line(
            edges.flatMap(edge => [x(edge), x(edge)]),
            [0, ...shares.flatMap(share => [share, share]), 0].map(y),
        );
    const [from, to] = brush ? [brush[0] ?? edges[0], brush[1] ?? edges.at(-1)].map(edge => placeOf(panel, edge)) : [];
    const place = threshold == null ? null : placeOf(panel, threshold);
    return [
        axes(box, {...panel.x, scale: x}, {...panel.y, scale: panel.y.isBare ? null : y, format: asPercent}),
        brush && svg("rect", {class: "brush", x: from, y: box.top, width: to - from, height: box.bottom - box.top}),
        groups.map(({role, shares}) =>
            svg("path", {
                d: outline(shares),
                stroke: COLOURS[role],
                "stroke-width": 2,
                "fill-opacity": 0.35,
                ...(role === "training" ? {fill: "none", "stroke-dasharray": "3 3"} : {fill: COLOURS[role]}),
            }),
        ),
        place !== null && svg("line", {class: "threshold", x1: place, x2: place, y1: box.top, y2: box.bottom}),
    ];
}

const placeOf = ({scale, box}, value) => clamp(scale(value), box.left, box.right);

// One histogram that fills the picture, under the shares on each side. `verb` is what a side does: "votes".
export function largeHistogram(canvas, panel, verb, mark) {
    const isNarrow = canvas.width < 720,
        {groups} = panel.bins;
    const box = {left: 56, right: canvas.width - 8, top: isNarrow ? 84 : 58, bottom: canvas.height - 40};
    panel.box = box;
    panel.y = {title: "Share of the group"};
    const drawn = histogram(panel);
    if (panel.threshold == null) return drawn;
    const place = placeOf(panel, panel.threshold),
        [left, down] = isNarrow ? [0, 30] : [box.left, 0];
    return [
        drawn,
        svg(
            "g",
            {class: "shares", "font-size": isNarrow ? 13 : null},
            text(left, 12, "start", `◀ ${verb} known`),
            text(left, 29, "start", sharesBeside(groups, panel.threshold, false)),
            text(box.right, 12 + down, "end", `${verb} unknown ▶`),
            text(box.right, 29 + down, "end", sharesBeside(groups, panel.threshold, true)),
        ),
        text(clamp(place, box.left + 50, box.right - 50), box.top - 8, "middle", bold("var(--threshold)", mark)),
        panel.valueAt &&
            svg(
                "g",
                {class: "grip", transform: `translate(${place} ${box.top + 16})`},
                svg("rect", {x: -13, y: -10, width: 26, height: 20, rx: 10}),
                svg("path", {d: "M-9,0l6,-5v10zM9,0l-6,-5v10z"}),
            ),
    ];
}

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
    element.onpointercancel = () => {
        if (root.drag?.hasMoved) read(`${setting} slider`).release();
        root.drag = null;
    };
}
