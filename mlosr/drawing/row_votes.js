// One row's residual for each label, against that label's threshold.
import {watch} from "./shared.js";
import {axes, clamp, legend, line, linearScale, logScale, picture, shortened, svg, text} from "./svg.js";

const LETTER = 6.2,
    LONGEST_NAME = 14;

const dot = (role, r) => (cx, cy) => svg("circle", {class: `votes-${role}`, cx, cy, r, fill: `var(--${role})`});
const dash = (x, y, reach = 7) =>
    svg("path", {d: line([x - reach, x + reach], [y, y]), stroke: "var(--threshold)", "stroke-width": 3});

export default function ({root, data}) {
    root.style.height = data.labels.length > 12 ? "23rem" : "18rem";
    watch(root, [], () => {
        const canvas = picture(root, data.description);
        canvas.show(rowVotes({left: 0, right: canvas.width, top: 0, bottom: canvas.height}, data));
    });
}

// The axis also spans the values in `including`, so that it can hold still while the thresholds move.
export function rowVotes(area, {labels, residuals, rho, including = []}) {
    const entries = [
        {name: "rₖ, votes known", symbol: dot("known", 7)},
        {name: "votes unknown", symbol: dot("unknown", 7)},
        {name: "ρₖ", symbol: dash},
    ];
    const key = legend(entries, {...area, left: area.left + 4, top: area.top + 14}, (one, x, y) => one.symbol(x, y));
    const [left, right] = [area.left + 56, area.right - 8],
        step = (right - left) / labels.length;
    const names = labels.map(name => shortened(name, LONGEST_NAME)),
        width = LETTER * Math.max(...names.map(name => name.length));
    const drop = width > step ? 0.7 * width : 0,
        box = {left, right, top: key.bottom, bottom: area.bottom - 40 - drop};
    const all = [...residuals, ...rho, ...including],
        x = linearScale([-0.5, labels.length - 0.5], [left, right]),
        y = logScale([Math.min(...all) / 2, Math.max(...all) * 2], [box.bottom, box.top]);
    const nameOf = (name, k) =>
        k % Math.ceil(16 / step) === 0 &&
        svg(
            "g",
            {transform: `translate(${x(k)} ${box.bottom + 15}) rotate(${drop ? -45 : 0})`},
            text(0, 0, drop ? "end" : "middle", name),
        );
    const marks = residuals.map((residual, k) => [
        dash(x(k), y(rho[k]), Math.min(16, 0.45 * step)),
        dot(residual > rho[k] ? "unknown" : "known", clamp(step / 3, 2, 7))(x(k), y(residual)),
    ]);
    return [
        key.entries,
        axes(box, {}, {title: "Residual (log scale)", scale: y}),
        svg(
            "g",
            {class: "axes"},
            names.map(nameOf),
            text((left + right) / 2, area.bottom - 5, "middle", "Known label"),
        ),
        svg("g", {class: "votes"}, marks),
    ];
}
