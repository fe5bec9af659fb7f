// Beside the plane: what rebuilds the test row, each label's residual against its threshold, the vote, a legend.
import {bold, clamp, legend, logScale, range, svg, text} from "../../drawing/svg.js";
import {KNOWN, UNKNOWN, marks} from "./labels.js";

export const PANEL_HEIGHT = 325;
const BAR_STEP = 40, RATIOS = [1 / 50, 50];

export function panel({left, right, top, bottom}, {testRow, parts, ballot}) {
    return [
        svg("g", {class: "rebuilt"},
            text(left, top + 14, "start", bold(null, `Test row (${testRow.join(", ")})`), rebuiltFrom(parts)),
            parts && sum(parts, left, top + 37),
        ),
        ballot && bars(ballot, {left, right, top: top + 66}),
        parts && !ballot && text(left, top + 66, "start", "The vote is hidden."),
        key({left, right, top: bottom - 60}),
    ];
}

export const outcome = ({voters, needed, isFlagged}) => [
    isFlagged ? "Flagged" : "Passed",
    `: ${voters.filter(votesUnknown).length} of ${voters.length} vote unknown, ${needed} needed`,
];

const votesUnknown = ({residual, rho}) => residual / rho > 1;

function rebuiltFrom(parts) {
    if (!parts) return " awaits a fit";
    return ` is rebuilt from ${parts.length || "no"} row${parts.length === 1 ? "" : "s"}`;
}

const sum = (parts, left, y) => parts.map(({row, weight}, place) => [
    text(left + 72 * place + 44, y, "end", `${weight < 0 ? "−" : place ? "+" : "≈"} ${Math.abs(weight).toFixed(2)}`),
    marks([[left + 72 * place + 56, y - 5, row[2]]], 7),
]);

function bars(ballot, {left, right, top}) {
    const scale = logScale(RATIOS, [left, right]), [word, count] = outcome(ballot);
    const bottom = top + BAR_STEP * ballot.voters.length;
    return svg("g", {class: "ballot"},
        ballot.voters.map((voter, place) => {
            const y = top + BAR_STEP * place, {name, bit} = KNOWN[voter.label], isAbove = votesUnknown(voter);
            const [residual, rho] = toldApart(voter.residual, voter.rho);
            const width = scale(clamp(voter.residual / voter.rho, ...RATIOS)) - left;
            return svg("g", {class: "voter"},
                marks([[left + 5, y - 5, bit]], 5),
                text(left + 14, y, "start", bold(null, name), `: r = ${residual} ${isAbove ? ">" : "≤"} ρ = ${rho}`),
                text(right, y, "end", isAbove ? "unknown" : "known"),
                svg("rect", {class: "track", x: left, y: y + 6, width: right - left, height: 13}),
                svg("rect", {x: left, y: y + 6, width, height: 13, fill: isAbove ? UNKNOWN.colour : "var(--neutral)"}),
                svg("line", {class: "rho", x1: scale(1), x2: scale(1), y1: y + 3, y2: y + 22}),
            );
        }),
        svg("g", {class: "axes"},
            text(left, bottom - 4, "start", "residual rₖ, log scale"),
            text(scale(1), bottom - 4, "middle", bold("var(--threshold)", "ρₖ")),
        ),
        svg("g", {class: "outcome", "font-size": 15},
            text(left, bottom + 22, "start", bold(ballot.isFlagged ? UNKNOWN.colour : "var(--known)", word), count),
        ),
    );
}

// Two numbers with as many digits as it takes to see which is larger, up to five.
function toldApart(...pair) {
    const written = digits => pair.map(value => value.toPrecision(digits));
    return range(3, 6).map(written).find(([one, other]) => one !== other) ?? written(3);
}

const tie = kind => (x, y) => svg("line", {class: kind, x1: x - 7, x2: x + 7, y1: y, y2: y, "stroke-width": 2.5});

const KEY = [
    {name: "A and B", symbol: (x, y) => marks([[x, y, KNOWN[0].bit | KNOWN[1].bit]], 5)},
    {name: "unknown, never fitted", symbol: (x, y) => marks([[x, y, UNKNOWN.bit]], 5)},
    {name: "rejected region", symbol: (x, y) => ["rejected", "border"].map(
        kind => svg("rect", {class: kind, x: x - 6, y: y - 6, width: 12, height: 12}),
    )},
    {name: "rebuilds it", symbol: tie("tie")},
    {name: "subtracted", symbol: tie("tie negative")},
    {name: "equally far, by LSMM", symbol: (cx, cy) => (
        svg("ellipse", {class: "margin", cx, cy, rx: 7, ry: 4, stroke: KNOWN[0].colour})
    )},
];

const key = box => svg("g", {class: "key"}, legend(KEY, box, (entry, x, y) => entry.symbol(x, y)).entries);
