// One row's two opinions of its labels, and every label's vote on it at the slider's live τ.

import {rowVotes} from "../../../drawing/row_votes.js";
import {read} from "../../../drawing/shared.js";
import {bars, divide, drawing, key, plotIn, whole, withheld} from "./panels.js";

const TAU = "learn.tau";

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
    const [rho, including] = [vote.rhoAt(read(TAU)), [...vote.rhoAt(0), ...vote.rhoAt(1)]];
    return rowVotes(area, {labels: vote.labels, residuals: vote.residualsOf(position), rho, including});
}
