// The tools, and what a touch of the brush does to the rows.
import {html, range, svg} from "../../../drawing/svg.js";
import {KNOWN, marks, UNKNOWN} from "./labels.js";

export const MOVE = {name: "Move", hint: "Drag the star, or click it and use the arrow keys."};
const ERASE = {name: "Erase", hint: "Drag over rows to remove them."};
const BRUSHES = [...KNOWN, UNKNOWN].map(label => ({...label, hint: "Drag to add rows, or to give rows this label."}));

export const BRUSH_RADIUS = 3;
const SPACING = 2.2;

export const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

// The rows after a touch at a place. Those under the brush gain its label, and a new one fills a gap.
export function touched(rows, tool, place, {size, maxRows}) {
    const isUnder = row => distance(row, place) <= BRUSH_RADIUS;
    if (tool === ERASE) return rows.filter(row => !isUnder(row));
    const painted = rows.map(row => (isUnder(row) ? [row[0], row[1], row[2] | tool.bit] : row));
    const gaps = range(0, size)
        .flatMap(x => range(0, size).map(y => [x, y]))
        .filter(gap => isUnder(gap) && rows.every(row => distance(row, gap) >= SPACING));
    if (gaps.length && rows.length < maxRows) {
        painted.push([...gaps[Math.floor(Math.random() * gaps.length)], tool.bit]);
    }
    return painted;
}

// The buttons. `show` marks the tool in use, and says what it does.
export function toolbar({choose, clear, reset}) {
    const icon = bit => svg("svg", {viewBox: "-7 -7 14 14", "aria-hidden": true}, marks([[0, 0, bit]], 5.5));
    const buttons = new Map(
        [MOVE, ...BRUSHES, ERASE].map(tool => [
            tool,
            html("button", {onclick: () => choose(tool)}, tool.bit && icon(tool.bit), tool.name),
        ]),
    );
    const hint = html("p");
    return {
        element: html(
            "div",
            {class: "tools", role: "group", "aria-label": "Tools"},
            [...buttons.values()],
            html("button", {onclick: clear}, "Clear"),
            html("button", {onclick: reset}, "Back to the preset"),
            hint,
        ),
        show(tool, isFull, canPaint) {
            for (const [own, button] of buttons) button.setAttribute("aria-pressed", own === tool);
            hint.textContent = isFull && tool.bit ? "The plane is full. Erase rows to add more." : tool.hint;
            if (canPaint) return;
            hint.append(" Painting needs the app: mlosr app.");
            hint.parentElement.replaceChildren(hint);
        },
    };
}
