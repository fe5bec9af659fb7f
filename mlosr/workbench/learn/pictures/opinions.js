// One row's two opinions of its labels, and every label's vote on it at the slider's live τ.
import {read} from "../../../drawing/shared.js";
import {line, logScale, svg} from "../../../drawing/svg.js";
import {bars, divide, drawing, key, namedAxes, plotIn, whole, withheld} from "./panels.js";

const TAU = "learn.tau";

const dot = role => (cx, cy) => svg("circle", {class: `votes-${role}`, cx, cy, r: 7, fill: `var(--${role})`});
const dash = (x, y, reach = 7) =>
    svg("path", {d: line([x - reach, x + reach], [y, y]), stroke: "var(--threshold)", "stroke-width": 3});

export default drawing(
    (canvas, data) => {
        const [left, right] = divide(whole(canvas), 2),
            vote = read("vote");
        return [opinions(left, data), vote && votes(right, vote, data)];
    },
    ["vote", TAU],
);

function opinions(area, {others, z, f}) {
    const series = [
        {name: "z, from the classifier", values: z, colour: "var(--neutral)"},
        {name: "fₖ, from the graph", values: f, colour: "var(--accent)"},
    ];
    const reach = 1.1 * Math.max(1, ...[...z, ...f].map(Math.abs)),
        {entries, bottom} = key(series, area);
    return [
        entries,
        bars(plotIn(area, bottom - area.top), {
            names: others,
            series,
            limits: [-reach, reach],
            xTitle: "The labels other than k",
            yTitle: "Score",
        }),
    ];
}

function votes(area, vote, {position, isShown}) {
    if (!isShown) return withheld(area);
    const [rho, residuals] = [vote.rhoAt(read(TAU)), vote.residualsOf(position)];
    const roles = residuals.map((residual, label) => (residual > rho[label] ? "unknown" : "known"));

    const {entries, bottom} = key(
        [
            {name: "rₖ, votes known", symbol: dot("known")},
            {name: "votes unknown", symbol: dot("unknown")},
            {name: "ρₖ", symbol: dash},
        ],
        area,
    );
    const box = plotIn(area, bottom - area.top),
        all = [...residuals, ...vote.rhoAt(0), ...vote.rhoAt(1)];
    const y = logScale([Math.min(...all) / 2, Math.max(...all) * 2], [box.bottom, box.top]);
    const {x, frame} = namedAxes(box, vote.labels, "Known label", {title: "Residual (log)", scale: y});
    return [
        entries,
        frame,
        svg(
            "g",
            {class: "votes"},
            residuals.map((residual, label) => [
                dash(x(label), y(rho[label]), 16),
                dot(roles[label])(x(label), y(residual)),
            ]),
        ),
    ];
}
