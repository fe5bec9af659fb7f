// The labels and the look of a row. A row is [x, y, labels as bits], as in painted_rows.py.
import {line, range, svg} from "../../../drawing/svg.js";

export const KNOWN = [
    {name: "A", bit: 1, colour: "var(--known)"},
    {name: "B", bit: 2, colour: "var(--accent)"},
    {name: "C", bit: 4, colour: "currentColor"},
];
export const UNKNOWN = {name: "Unknown", bit: 8, colour: "var(--unknown)"};

export const isUnknown = row => row[2] >= UNKNOWN.bit;

// Marks at [x, y, labels] in pixels: a slice for each known label, on a diamond if the row is unknown.
export function marks(rows, radius) {
    const slices = new Map(KNOWN.map(label => [label, ""]));
    let diamonds = "";
    for (const row of rows) {
        const [x, y, bits] = row,
            own = KNOWN.filter(label => bits & label.bit);
        const d = radius * (own.length ? 1.6 : 1.25),
            r = isUnknown(row) ? 0.65 * radius : radius;
        if (isUnknown(row)) diamonds += `M${x - d},${y}l${d},${-d}l${d},${d}l${-d},${d}z`;
        const arc = turn => `${x - r * Math.sin(2 * Math.PI * turn)},${y - r * Math.cos(2 * Math.PI * turn)}`;
        own.forEach((label, place) => {
            const [from, middle, to] = [0, 0.5, 1].map(part => arc((place + part) / own.length));
            const slice = `M${x},${y}L${from}A${r},${r} 0 0 0 ${middle}A${r},${r} 0 0 0 ${to}z`;
            slices.set(label, slices.get(label) + slice);
        });
    }
    return svg(
        "g",
        {},
        svg("path", {d: diamonds, fill: UNKNOWN.colour}),
        KNOWN.map(label => svg("path", {d: slices.get(label), fill: label.colour})),
    );
}

const STAR = range(0, 10).map(corner => [(corner * Math.PI) / 5, corner % 2 ? 0.42 : 1]);

export function testMark(x, y, radius) {
    const xs = STAR.map(([turn, share]) => x + share * radius * Math.sin(turn));
    const ys = STAR.map(([turn, share]) => y - share * radius * Math.cos(turn));
    return svg("path", {class: "test-row", d: `${line(xs, ys)}z`});
}
