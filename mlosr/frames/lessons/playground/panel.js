// Beside the plane: what rebuilds the test row, each label's residual against ρₖ, the vote, and a legend.
import {bold, clamp, legend, logScale, range, svg, text} from "../../../drawing/svg.js";
import {KNOWN, marks, testMark, UNKNOWN} from "./labels.js";

export const PANEL_HEIGHT = 345;
const BAR_STEP = 46,
    BAR_HEIGHT = 16,
    PART_STEP = 84,
    RATIOS = [1 / 50, 50];

export function panel({left, right, top, bottom}, {testRow, parts, ballot}) {
    const rebuilt = parts && ` is rebuilt from ${parts.length || "no"} row${parts.length === 1 ? "" : "s"}`;
    return svg(
        "g",
        {"font-size": 16},
        testMark(left + 9, top + 11, 8),
        text(left + 22, top + 16, "start", bold(null, `Test row (${testRow.join(", ")})`), rebuilt),
        parts && sum(parts, left, top + 41),
        ballot && bars(ballot, {left, right, top: top + 76}),
        key({left, right, top: bottom - 54}),
    );
}

export const outcome = ({voters, needed, isFlagged}) => [
    isFlagged ? "Flagged" : "Passed",
    `: ${voters.filter(votesUnknown).length} of ${voters.length} say unknown, ${needed} needed`,
];

const votesUnknown = ({residual, rho}) => residual / rho > 1;

const sum = (parts, left, y) =>
    parts.map(({row, weight}, place) => {
        const sign = weight < 0 ? "−" : place ? "+" : "≈",
            x = left + PART_STEP * place;
        const words = `${sign} ${Math.abs(weight).toFixed(2)}`;
        return [text(x, y, "start", words), marks([[x + 53, y - 5, row[2]]], 8)];
    });

function bars(ballot, {left, right, top}) {
    const scale = logScale(RATIOS, [left, right]),
        [word, count] = outcome(ballot);
    const bottom = top + BAR_STEP * ballot.voters.length;
    const colour = ballot.isFlagged ? UNKNOWN.colour : "var(--known)";
    return svg(
        "g",
        {class: "ballot"},
        ballot.voters.map((voter, place) => bar(voter, scale, {left, right, y: top + BAR_STEP * place})),
        svg("g", {class: "axes"}, text(left, bottom - 8, "start", "residual rₖ, log scale")),
        text(scale(1), bottom - 8, "middle", bold("var(--threshold)", "ρₖ")),
        svg("g", {class: "outcome"}, text(left, bottom + 22, "start", bold(colour, word), count)),
    );
}

function bar(voter, scale, {left, right, y}) {
    const {name, bit} = KNOWN[voter.label],
        isAbove = votesUnknown(voter);
    const [residual, rho] = toldApart(voter.residual, voter.rho);
    const strip = {x: left, y: y + 7, height: BAR_HEIGHT};
    const end = scale(clamp(voter.residual / voter.rho, ...RATIOS));
    return svg(
        "g",
        {class: "voter"},
        marks([[left + 6, y - 5, bit]], 6),
        text(left + 16, y, "start", bold(null, name), `: r = ${residual} ${isAbove ? ">" : "≤"} ρ = ${rho}`),
        text(right, y, "end", isAbove ? "unknown" : "known"),
        svg("rect", {...strip, class: "track", width: right - left}),
        svg("rect", {...strip, width: end - left, fill: isAbove ? UNKNOWN.colour : "var(--neutral)"}),
        svg("line", {class: "rho", x1: scale(1), x2: scale(1), y1: y + 4, y2: y + 10 + BAR_HEIGHT}),
    );
}

// Two numbers with as many digits as it takes to see which is larger, up to five.
function toldApart(...pair) {
    const written = digits => pair.map(value => value.toPrecision(digits));
    return (
        range(3, 6)
            .map(written)
            .find(([one, other]) => one !== other) ?? written(3)
    );
}

const tie = kind => (x, y) => svg("path", {class: kind, d: `M${x - 7},${y}h14`, "stroke-width": 2.5});

const KEY = [
    {name: "A and B", symbol: (x, y) => marks([[x, y, KNOWN[0].bit | KNOWN[1].bit]], 5)},
    {name: "unknown, never fitted", symbol: (x, y) => marks([[x, y, UNKNOWN.bit]], 5)},
    {
        name: "rejected region",
        symbol: (x, y) =>
            ["rejected", "border"].map(kind => svg("rect", {class: kind, x: x - 6, y: y - 6, width: 12, height: 12})),
    },
    {name: "rebuilds it", symbol: tie("tie")},
    {name: "subtracted", symbol: tie("tie negative")},
    {
        name: "LSMM's metric",
        symbol: (cx, cy) => svg("ellipse", {class: "margin", cx, cy, rx: 7, ry: 4, stroke: KNOWN[0].colour}),
    },
];

const key = box => svg("g", {class: "key"}, legend(KEY, box, (entry, x, y) => entry.symbol(x, y)).entries);
