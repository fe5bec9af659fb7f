// Histograms of known and unknown rows against a threshold.
import {percent} from "./formats.js";
import {asPercent, axes, bold, clamp, legend, line, linearScale, logScale, range, sum, svg, text} from "./svg.js";

const COLOURS = {training: "var(--neutral)", known: "var(--known)", unknown: "var(--unknown)"};
const NAMES = {training: "training rows with the label", known: "known", unknown: "unknown"};
// An axis is this much wider than the rows on each side, so that they have room to move.
const MARGIN = 0.2;

// The first and last narrow bin of a histogram of `_log_histogram` (frames/slan), without its thin tails.
function extentOf({first, counts}) {
    const groups = Object.values(counts),
        total = sum(groups.map(sum));
    let seen = 0;
    const upTo = range(0, Math.max(...groups.map(group => group.length))).map(bin => {
        seen += sum(groups.map(group => group[bin] ?? 0));
        return seen / total;
    });
    return [0.005, 0.998].map(share => first + upTo.findIndex(reached => reached >= share));
}

function spanOf(histograms, including = []) {
    const ends = [...histograms.flatMap(extentOf), ...including.map(one => histograms[0].perDecade * Math.log10(one))];
    return [Math.floor(Math.min(...ends)) - 1, Math.ceil(Math.max(...ends))];
}

// An axis that holds these histograms and values: `nBins` bins of `width` narrow ones, after the narrow bin `start`.
export function logAxis(histograms, mostBins, including) {
    const [low, high] = spanOf(histograms, including),
        wanted = Math.max(24, (1 + 2 * MARGIN) * (high - low));
    const width = Math.ceil(wanted / mostBins),
        nBins = Math.ceil(wanted / width);
    return {start: Math.round((low + high - nBins * width) / 2), width, nBins};
}

// Whether an axis and its `top` still hold these histograms, and do not dwarf them.
export function suits({axis, top}, histograms) {
    const [low, high] = spanOf(histograms),
        length = axis.width * axis.nBins;
    const peak = tallest(histograms.map(one => logBins(one, axis)));
    const isInside = low >= axis.start && high <= axis.start + length && peak <= top;
    return isInside && 4 * Math.max(24, high - low) > length && 4 * peak > top;
}

// The histogram on an axis. The bins at its ends are open.
export function logBins({perDecade, first, counts}, {start, width, nBins}) {
    const merged = narrow => {
        const wide = Array(nBins).fill(0);
        for (const [bin, count] of narrow.entries()) {
            wide[clamp(Math.floor((first + bin - start - 1) / width), 0, nBins - 1)] += count;
        }
        return wide;
    };
    const edges = range(0, nBins + 1).map(place => 10 ** ((start + place * width) / perDecade));
    return binned(counts, merged, edges, logScale);
}

// `counts` holds, by role, the number of rows at 0, 1, 2 and so on.
export function countBins(counts) {
    const edges = range(0, counts.known.length + 1).map(count => count - 0.5);
    return binned(counts, same => same, edges, linearScale);
}

function binned(counts, merged, edges, makeScale) {
    const groups = Object.entries(counts).map(([role, own]) => {
        const size = sum(own);
        return {role, size, shares: merged(own).map(count => count / size)};
    });
    return {edges, makeScale, groups: groups.filter(group => group.size)};
}

export const tallest = allBins => Math.max(...allBins.flatMap(bins => bins.groups.flatMap(group => group.shares)));

const tested = bins => bins.groups.filter(group => group.role !== "training");

// The shares of the known and the unknown rows that lie above the threshold, as coloured words.
export const sharesAbove = ({bins, above}, isNamed = true) =>
    tested(bins).map(({role, size}, place) => [
        place ? " · " : "",
        bold(COLOURS[role], percent(above[role] / size) + (isNamed ? ` of ${role}` : "")),
    ]);

const lookOf = role => ({
    stroke: COLOURS[role],
    "stroke-width": 2,
    "fill-opacity": 0.35,
    ...(role === "training" ? {fill: "none", "stroke-dasharray": "3 3"} : {fill: COLOURS[role]}),
});
const EARLIER = {class: "earlier", fill: "none", "stroke-width": 1.5, "stroke-dasharray": "7 3"};

// A panel has `bins`, `box` and its axes `x` and `y`. It may have a `top` for y, a `threshold` with the rows `above`
// it, a `brush` ([low, high]), and an `earlier` run's `title`, `bins` and `threshold`. This adds its `scale`.
export function histogram(panel) {
    const {bins, box, threshold, brush, earlier} = panel,
        {edges} = bins;
    const x = bins.makeScale([edges[0], edges.at(-1)], [box.left, box.right]);
    panel.scale = x;
    const top = panel.top ?? 1.05 * tallest([bins]),
        y = linearScale([0, top], [box.bottom, box.top]);
    const outline = shares =>
        line(
            edges.flatMap(edge => [x(edge), x(edge)]),
            [0, ...shares.flatMap(share => [share, share]), 0].map(share => y(Math.min(top, share))),
        );
    const upright = (value, look) => {
        const place = placeOf(panel, value);
        return value != null && svg("line", {x1: place, x2: place, y1: box.top, y2: box.bottom, ...look});
    };
    const [from, to] = brush ? [brush[0] ?? edges[0], brush[1] ?? edges.at(-1)].map(edge => placeOf(panel, edge)) : [];
    return [
        axes(box, {...panel.x, scale: x}, {...panel.y, scale: panel.y.isBare ? null : y, format: asPercent}),
        brush && svg("rect", {class: "brush", x: from, y: box.top, width: to - from, height: box.bottom - box.top}),
        bins.groups.map(({role, shares}) => svg("path", {class: `bars-${role}`, d: outline(shares), ...lookOf(role)})),
        earlier && [
            tested(earlier.bins).map(({role, shares}) =>
                svg("path", {d: outline(shares), stroke: COLOURS[role], ...EARLIER}),
            ),
            upright(earlier.threshold, {stroke: "var(--threshold)", ...EARLIER}),
        ],
        upright(threshold, {class: "threshold"}),
    ];
}

export const placeOf = ({scale, box}, value) => clamp(scale(value), box.left, box.right);

// The key to a panel's marks. Given a name, the threshold is in it too.
export function keyOf({bins, earlier}, area, thresholdName) {
    const box = look => (x, y) => svg("rect", {x: x - 7, y: y - 6, width: 14, height: 12, ...look});
    const upright = (x, y) => svg("rect", {x: x - 1.5, y: y - 7, width: 3, height: 14, fill: "var(--threshold)"});
    const entries = [
        ...bins.groups.map(({role}) => ({name: NAMES[role], symbol: box(lookOf(role))})),
        earlier && {name: earlier.title.toLowerCase(), symbol: box({...EARLIER, stroke: "currentColor"})},
        thresholdName && {name: thresholdName, symbol: upright},
    ];
    return legend(entries.filter(Boolean), area, (entry, x, y) => entry.symbol(x, y));
}

// One histogram that fills the picture, under its key and any shares above the threshold, which are `called` so.
export function largeHistogram(canvas, panel, called, mark) {
    const key = keyOf(panel, {left: canvas.width < 480 ? 0 : 56, right: canvas.width, top: 12});
    const box = {left: 56, right: canvas.width - 8, top: key.bottom + (called ? 38 : 16), bottom: canvas.height - 40};
    panel.box = box;
    panel.y = {title: "Share of the group"};
    const drawn = [key.entries, histogram(panel)];
    if (panel.threshold == null) return drawn;
    const place = placeOf(panel, panel.threshold);
    return [
        drawn,
        called &&
            svg("g", {class: "shares"}, text(box.right, key.bottom + 12, "end", `${called} ▶ `, sharesAbove(panel))),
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
